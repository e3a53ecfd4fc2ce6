"""Reading and writing users' files."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from solver.errors import InputError


def file_status(path: Path) -> os.stat_result:
    """The size and time of a file, or an InputError that says why there is no file to read."""
    try:
        if path.is_file():
            return path.stat()
        cause = "this is a folder, not a file." if path.is_dir() else "there is no such file."
    except OSError as error:
        cause = f"the file cannot be read: {error.strerror}."
    raise InputError(cause, source=path)


def read_text(path: Path, max_bytes: int, errors: str = "strict") -> str:
    """The text of a UTF-8 file, or an InputError that says why there is none."""
    if file_status(path).st_size > max_bytes:
        raise InputError(f"the file is over the limit of {max_bytes // 10**6} MB.", source=path)
    try:
        return path.read_text(encoding="utf-8-sig", errors=errors)
    except UnicodeDecodeError:
        raise InputError("the file is not UTF-8 text. Save it as UTF-8.", source=path) from None
    except OSError as error:
        raise InputError(f"the file cannot be read: {error.strerror}.", source=path) from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a scratch path to write to, which replaces `path` only once it is complete."""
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


def write_text(path: Path, text: str) -> None:
    """Write a file whole, or leave the old one as it was."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
