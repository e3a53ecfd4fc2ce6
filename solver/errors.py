"""What is wrong with an input, and where."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path


@dataclass(frozen=True)
class Problem:
    """One fault in a model, located so that an editor can point at it."""

    message: str  # a whole sentence that names the object, the place and the cause
    table: str | None = None  # "ground", "faults", "boundaries", "materials", "strokes", ...
    index: int | None = None  # the object's place in that table, from 0
    position: tuple[float, float] | None = None  # in the model's length unit


class InputError(ValueError):
    """The user's input is wrong. The text is fit to show as it is."""

    def __init__(self, *problems: Problem | str, source: Path | None = None) -> None:
        self.problems = tuple(Problem(p) if isinstance(p, str) else p for p in problems)
        self.source = source
        super().__init__(*self.problems)

    @property
    def cause(self) -> str:
        """The first problem, without the file's name."""
        return self.problems[0].message

    def __str__(self) -> str:
        shown = [problem.message for problem in self.problems[:10]]
        if len(self.problems) > len(shown):
            shown.append(f"... and {len(self.problems) - len(shown)} more.")
        text = "\n".join(shown)
        return f"{self.source}: {text}" if self.source else text


class Question(InputError):
    """A file does not settle something, and a wrong guess would go unnoticed.

    `option` is the keyword that answers it, `key` its entry if it has several.
    """

    def __init__(
        self, text: str, source: Path, option: str, key: str = "", answers: Sequence[str] = ()
    ) -> None:
        super().__init__(text, source=source)
        self.option, self.key, self.answers = option, key, tuple(answers)


def did_you_mean(word: str, known: Iterable[str], likeness: float = 0.7) -> str:
    """A sentence to append that names the nearest known word, or "" if none is so much like it."""
    spelling = {each.lower(): each for each in known}
    close = get_close_matches(word.lower(), spelling, 1, likeness)
    return f' Did you mean "{spelling[close[0]]}"?' if close else ""
