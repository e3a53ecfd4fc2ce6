"""Writing an exported file, without harm to the user's own."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from solver.errors import InputError
from solver.files import among, reported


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
