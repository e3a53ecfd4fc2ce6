"""Writing an exported file, without harm to the user's own."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from solver.errors import InputError
from solver.files import replacing

Destination = str | PathLike[str]


@contextmanager
def reported(path: Path) -> Iterator[None]:
    """Turn a failure to write at `path` into a message for the user."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror or error}.", source=path) from None


@contextmanager
def writing(path: Destination) -> Iterator[Path]:
    """A scratch file that takes the place of `path` once it is whole."""
    with reported(Path(path)), replacing(Path(path)) as scratch:
        yield scratch


def write_bytes(content: bytes, path: Destination) -> None:
    with writing(path) as scratch:
        scratch.write_bytes(content)


def among(path: Path, others: Iterable[Path]) -> bool:
    """Whether `path` is one of these files, under any name."""
    with reported(path):
        return path.exists() and any(other.exists() and path.samefile(other) for other in others)


def prepare_folder(folder: Path, names: Iterable[str] = (), inputs: Iterable[Path] = ()) -> None:
    """Make a folder for files of these names. Raises InputError if one would replace an input."""
    inputs = list(inputs)
    for name in names:
        if among(folder / name, inputs):
            cause = "this is an input, and the results would replace it. Choose another folder."
            raise InputError(cause, source=folder / name)
    with reported(folder):
        if folder.exists() and not folder.is_dir():
            raise InputError("this is a file, and the results need a folder.", source=folder)
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
