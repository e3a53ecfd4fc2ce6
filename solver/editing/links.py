"""The files that a model links to."""

import filecmp
import shutil
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from pathlib import Path

from solver.files import replacing
from solver.model import Model
from solver.model.links import relinked


def gather_links(model: Model, folder: Path, sources: Iterable[Path]) -> Model:
    """Copy into a folder the linked files that lie under `sources`, and link to the copies."""
    roots = [source.resolve() for source in sources]

    def gathered(path: Path) -> Path:
        if not path.is_file() or not any(path.is_relative_to(root) for root in roots):
            return path
        target = free_path(folder / path.name, lambda taken: filecmp.cmp(taken, path, False))
        if not target.exists():
            with replacing(target) as scratch:
                shutil.copyfile(path, scratch)
        return target

    return relinked(model, gathered)


def free_path(wish: Path, reusable: Callable[[Path], bool] = lambda _: False) -> Path:
    """The first of the numbered paths at which nothing would be overwritten."""
    return next(path for path in numbered(wish) if not path.exists() or reusable(path))


def numbered(wish: Path) -> Iterator[Path]:
    """NAME.EXT, NAME-2.EXT, ..."""
    return (wish.with_stem(f"{wish.stem}-{n}") if n > 1 else wish for n in count(1))
