"""One run of a batch: whether it is needed, doing it, and how it went."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import solver
from solver.errors import InputError
from solver.export import Outputs, ResultsFolder
from solver.export.bundle import essentials
from solver.export.summary import read_summary, shortfall
from solver.files import digest
from solver.geometry import build
from solver.model import Model
from solver.solving import solve


@dataclass(frozen=True)
class Outcome:
    name: str  # the run's folder within the batch's
    file: Path | None  # the model's
    values: Mapping[str, float]  # those of the sweep
    status: str  # "solved", "not converged", "wrong input" or "failed"
    summary: Mapping[str, Any] = field(default_factory=dict)  # summary.json, if it has results
    message: str = ""
    reused: bool = False  # the results are an earlier batch's


@dataclass(frozen=True)
class Run:
    name: str
    file: Path | None
    values: Mapping[str, float]
    model: Model | None  # None if the input is wrong
    error: str = ""

    def prepare(self, root: Path, outputs: Outputs, force: bool) -> "Outcome | Task":
        """The outcome, if it is known without solving; else the work to be done."""
        if self.model is None:
            return self.stopped(InputError(self.error))
        folder, mark = (root / self.name).absolute(), fingerprint(self.model, outputs)
        earlier = {} if force else read_summary(folder)
        if earlier.get("fingerprint") == mark and all(
            (folder / name).is_file() for name in earlier["files"]
        ):
            return replace(self.finished(earlier), reused=True)
        return Task(self, self.model, folder, outputs, mark)

    def finished(self, summary: Mapping[str, Any]) -> Outcome:
        cause = shortfall(summary)
        status = "not converged" if cause else "solved"
        return Outcome(self.name, self.file, self.values, status, summary, cause)

    def stopped(self, error: BaseException) -> Outcome:
        if isinstance(error, InputError):
            return Outcome(self.name, self.file, self.values, "wrong input", message=str(error))
        cause = f"{type(error).__name__}: {error}".splitlines()[0][:500]
        return Outcome(self.name, self.file, self.values, "failed", message=cause)


@dataclass(frozen=True)
class Task:
    run: Run
    model: Model
    folder: Path
    outputs: Outputs
    fingerprint: str


def solve_into(model: Model, folder: Path, outputs: Outputs, mark: str) -> dict[str, Any]:
    """What a worker does. Returns the summary."""
    results = ResultsFolder(folder, build(model), outputs)
    solution = solve(model)
    # Profiles cover different ranges of x, so the overlay needs each one's far field as well.
    margins = 5 * 1.3 ** np.arange(1, 13)
    x = np.sort([solution.section_span(margin) for margin in margins], axis=None)
    far = solution.at_time(solution.times[-1], outputs.kind).at(x)  # the time that is drawn
    far_field = {name: getattr(far, name) for name in ("x", "u", *model.motions)}
    return results.write(solution, summary={"fingerprint": mark, "far_field": far_field})


def fingerprint(model: Model, outputs: Outputs) -> str:
    """A digest of all that the results depend on. A linked file counts by its content."""
    content = json.dumps(
        [code_version(), essentials(model).model_dump(), vars(outputs)], default=_stand_in
    )
    return hashlib.sha256(content.encode()).hexdigest()


@cache
def code_version() -> str:
    """The version, and a digest of the solver's source, which also changes between releases."""
    sources = sorted(Path(solver.__file__).parent.rglob("*.py"), key=Path.as_posix)
    text = "".join(path.read_text("utf-8") for path in sources)
    return f"{solver.__version__}+{hashlib.sha256(text.encode()).hexdigest()[:12]}"


def _stand_in(value: Any) -> Any:
    if not isinstance(value, Path):
        return np.asarray(value).tolist()
    try:
        return digest(value)
    except InputError:
        return None  # the worker says what is wrong with it
