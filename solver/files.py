"""Reading and writing users' files."""

import hashlib
import io
import os
import shutil
import stat
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from solver.errors import InputError, did_you_mean

Destination = str | os.PathLike[str]


def file_status(path: Path) -> os.stat_result:
    """The size and time of a file, or an InputError that says why there is no file to read."""
    with reported(path, "read"):
        if path.is_file():
            return path.stat()
        if path.is_dir():
            raise InputError("this is a folder, not a file.", source=path)
        hint = did_you_mean(path.name, (each.name for each in path.parent.glob("*.*")), 0.65)
    raise InputError(f"there is no such file.{hint}", source=path)


def file_version(path: Path) -> tuple[int, int]:
    """What changes when a file does. A cache of its content takes this as a part of the key."""
    status = file_status(path)
    return status.st_mtime_ns, status.st_size


def read_bytes(path: Path, max_bytes: int) -> bytes:
    """The content of a file, or an InputError that says why there is none."""
    if file_status(path).st_size > max_bytes:
        raise InputError(f"the file is over the limit of {max_bytes // 10**6} MB.", source=path)
    with reported(path, "read"):
        return path.read_bytes()


def read_text(path: Path, max_bytes: int) -> str:
    """The text of a UTF-8 file, with any kind of line ends."""
    try:
        return io.TextIOWrapper(io.BytesIO(read_bytes(path, max_bytes)), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise InputError("the file is not UTF-8 text. Save it as UTF-8.", source=path) from None


def check_replaceable(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Raise InputError if `path` is a read-only file, or one of the `inputs` of the work."""
    if among(path, inputs):
        raise InputError("the model reads this file. Choose another name.", source=path)
    # Renaming over a file needs no right to write it, and an administrator has every right.
    if path.is_file() and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise InputError("the file is read-only. Choose another name.", source=path)


def prepare_file(path: Path, endings: Sequence[str], inputs: Iterable[Path] = ()) -> None:
    """Make a file's folder, or raise InputError, before the work whose result it is to hold.

    The ending keeps a mistyped command from replacing a model by a table, or a table by a model.
    """
    if path.suffix.lower() not in endings:
        raise InputError(f"the name must end in {' or '.join(endings)}.", source=path)
    check_replaceable(path, inputs)
    with reported(path):
        make_writable_folder(path.parent)


def make_writable_folder(folder: Path) -> None:
    """Raises OSError unless a file can then be written in it."""
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()


@contextmanager
def replacing(path: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Give a scratch path to write to, which replaces `path` only once it is complete."""
    check_replaceable(path, inputs)
    path = path.resolve()
    scratch = path.with_name(f".{uuid.uuid4().hex[:8]}{path.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if path.exists():
            shutil.copymode(path, scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str, inputs: Iterable[Path] = ()) -> None:
    """Write a file whole, or leave the old one as it was."""
    with replacing(path, inputs) as scratch:
        scratch.write_text(text, encoding="utf-8")


@contextmanager
def reported(path: Path, done: str = "written") -> Iterator[None]:
    """Turn the system's failure with a file into a message for the user."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot be {done}: {error.strerror or error}.", source=path) from None


@contextmanager
def writing(path: Destination, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """A scratch file that takes the place of `path` once it is whole."""
    with reported(Path(path)), replacing(Path(path), inputs) as scratch:
        yield scratch


def write_bytes(content: bytes, path: Destination, inputs: Iterable[Path] = ()) -> None:
    with writing(path, inputs) as scratch:
        scratch.write_bytes(content)


def among(path: Path, others: Iterable[Path]) -> bool:
    """Whether `path` is one of these files, under any name."""
    with reported(path):
        return path.exists() and any(other.exists() and path.samefile(other) for other in others)


def digest(path: Path) -> str:
    """Of a file's content. It is read again only if it changes."""
    status = file_status(path)
    return _digest(path, status.st_ctime_ns, status.st_mtime_ns)


@lru_cache(maxsize=256)
def _digest(path: Path, *_version: int) -> str:
    with reported(path, "read"), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
