"""The files that ship with Crust Studio: example models, icons and the coast."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

# A checkout, an editable install, a wheel and a desktop bundle all keep them beside this module.
_FOLDER = Path(__file__).resolve().parent

ICON = _FOLDER / "icons" / "crust-studio.png"
COAST = _FOLDER / "maps" / "land.npz"


@dataclass(frozen=True)
class Example:
    path: Path  # inside the installation, so a changed example is saved somewhere else
    title: str
    from_paper: bool

    @property
    def key(self) -> str:
        return self.path.stem


def examples() -> list[Example]:
    """The example models: the realistic ones, then the paper's. The first suits a first look."""
    found = [
        Example(path, tomllib.loads(path.read_text("utf-8"))["name"], "paper-" in path.stem)
        for path in (_FOLDER / "examples").glob("*.toml")
    ]
    return sorted(found, key=lambda e: (e.from_paper, e.key != "basin", e.key))


def example(key: str) -> Path:
    """The file of one example, such as "basin" or "paper-1a"."""
    path = _FOLDER / "examples" / f"{key}.toml"
    if not path.is_file():
        raise KeyError(f"no example is named {key!r}; there are {[e.key for e in examples()]}")
    return path
