"""A folder that holds one run, whole. Its summary lists the files that are the run's."""

import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from solver.editing.links import free_path
from solver.errors import InputError
from solver.export.summary import SUMMARY, read_summary
from solver.files import among, check_replaceable, digest, make_writable_folder, reported

PROFILE = "surface.csv"
_PROFILE_START = b"x,y,u,strain_xz,"
_LOCK, _DRAFT = ".results.lock", ".results-draft"
# A summary may come from anyone, so it can claim only the names that a run writes.
_RESULT = re.compile(
    r"(surface|points|field|verify|curves|fault-stress|residuals|slip|misfit|loss|posterior"
    r"|parameters)\.csv"
    r"|(figure|fit|loss|corner)\.(png|pdf|svg)"
    r"|animation\.gif|fitted\.toml|solved(-\d+)?\.toml|weights(-\d+)?\.safetensors"
)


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
        make_writable_folder(folder)


class RunFolder:
    """A new run replaces the last one whole, or not at all, and touches no other file."""

    def __init__(self, path: Path, names: Sequence[str], inputs: Sequence[Path]) -> None:
        """Raises InputError unless files of these names can be written here."""
        self.path, self._inputs = path, inputs
        prepare_folder(path, [*names, SUMMARY], inputs)
        with self._locked():
            self._check([*names, SUMMARY])

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """An empty folder for the new run, whose files then take the place of the last run's."""
        draft = self.path / _DRAFT / "new"
        with self._locked():
            shutil.rmtree(draft.parent, ignore_errors=True)  # that of a run which was killed
            try:
                draft.mkdir(parents=True)
                yield draft
                self._exchange(draft, draft.parent)
            except InputError as error:
                if error.source and error.source.is_relative_to(draft):
                    error.source = self.path / error.source.relative_to(draft)
                raise
            finally:
                shutil.rmtree(draft.parent, ignore_errors=True)

    def free_name(self, wish: str) -> str:
        """The name, or NAME-2 and so on if a file that has to stay has it."""
        return free_path(self.path / wish, self._replaceable).name

    def inventory(self, draft: Path) -> dict[str, Any]:
        """Keys for the summary, by which the next run knows this one's files.

        Those of the last run that this one read are kept. A model has a digest, since a user who
        edits it makes it their own.
        """
        kept = [path for path in self._last_run() if among(path, self._inputs)]
        models = (path for path in (*kept, *draft.iterdir()) if path.suffix == ".toml")
        return {
            "kept_files": [path.name for path in kept],
            "sha256": {path.name: digest(path) for path in models},
        }

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Another run waits here. The lock's file goes while it is held, as filelock allows."""
        with reported(self.path), FileLock(self.path / _LOCK):
            try:
                yield
            finally:
                with suppress(OSError):
                    (self.path / _LOCK).unlink()

    def _last_run(self) -> list[Path]:
        """Its files, but for a model that has been edited since, or may have been."""
        summary = read_summary(self.path)
        files = filter(Path.is_file, (self.path / name for name in _listed(summary)))
        digests = found if isinstance(found := summary.get("sha256"), dict) else {}
        return [p for p in files if p.suffix != ".toml" or digests.get(p.name) == digest(p)]

    def _replaceable(self, path: Path) -> bool:
        """Whether an earlier run wrote a file, and this one does not read it."""
        if among(path, self._inputs) or not path.is_file():
            return False
        summary = read_summary(self.path)
        if not summary:  # a run that was cut short is known by its profile
            with suppress(OSError), (self.path / PROFILE).open("rb") as profile:
                return profile.read(len(_PROFILE_START)) == _PROFILE_START
            return False
        if "sha256" not in summary:  # from before there were digests
            return path.name in (SUMMARY, *_listed(summary))
        return path.name == SUMMARY or path in self._last_run()

    def _check(self, names: Iterable[str]) -> list[Path]:
        """The files that a run of these names replaces. Raises InputError if one has to stay."""
        taken = [path for name in names if (path := self.path / name).exists()]
        for path in taken:
            if not self._replaceable(path):
                cause = "this is not as an earlier run left it, and the results would replace it."
                raise InputError(f"{cause} Move it, or choose another folder.", source=path)
        old = [path for path in {*taken, *self._last_run()} if not among(path, self._inputs)]
        for path in old:
            check_replaceable(path)
        return old

    def _exchange(self, draft: Path, aside: Path) -> None:
        """Only renaming is left, which needs no room on the disk. If it fails, it is undone."""
        names = [path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file()]
        old = [path.name for path in self._check(names)]
        for name in set(old).intersection(names):
            shutil.copymode(self.path / name, draft / name)

        def order(name: str) -> tuple[bool, bool]:
            """The summary marks a whole run, and the profile a part of one."""
            return name == SUMMARY, name != PROFILE

        moves = [(self.path / name, aside / name) for name in sorted(old, key=order, reverse=True)]
        moves += [(draft / name, self.path / name) for name in sorted(names, key=order)]
        with ExitStack() as undo:
            for source, target in moves:
                target.parent.mkdir(exist_ok=True)
                source.rename(target)
                undo.callback(target.rename, source)
            undo.pop_all()


def _listed(summary: dict[str, Any]) -> list[str]:
    lists = (summary.get(key) for key in ("files", "fit_files", "kept_files"))
    names = (str(name) for each in lists if isinstance(each, list) for name in each)
    return list(dict.fromkeys(filter(_RESULT.fullmatch, names)))
