"""The status bar: what is under the cursor, and how the solve stands."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QSizePolicy, QStatusBar, QWidget

from solver import quantities
from solver.editing.outlines import relief_of
from solver.geometry import Section
from solver.model import Model
from solver.model.methods import METHODS
from solver.plots.field import lattice
from solver.solution import Solution
from studio import widgets
from studio.canvas.field import FieldLayer
from studio.tasks import Tasks
from studio.worker import Cancel, Worker
from studio.workspace import Workspace


class _TaskBar(QWidget):
    """It shows only while something runs."""

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self._tasks, self._label = tasks, widgets.ElidedLabel()
        bar = QProgressBar(minimum=0, maximum=0)
        bar.setFixedSize(90, 12)
        stop = widgets.icon_button("mdi6.close", tasks.stop, "Stop")
        widgets.fill(QHBoxLayout(self), self._label, bar, stop)
        tasks.changed.connect(self._update)

    def _update(self) -> None:
        self._label.setText(", ".join(self._tasks.titles) + "…")
        self.setVisible(bool(self._tasks.titles))


class StatusBar(QStatusBar):
    def __init__(self, workspace: Workspace, field: FieldLayer) -> None:
        super().__init__()
        self._document, self._sketcher = workspace.document, workspace.sketcher
        self._results, self._field = workspace.results, field
        self._worker = Worker(self, rest=0.1)
        self.reading, self.state = widgets.ElidedLabel(), widgets.ElidedLabel()
        self.reading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.reading.setContentsMargins(6, 0, 0, 0)
        self.state.setContentsMargins(6, 0, 6, 0)
        self._cursor: complex | None = None
        self.setSizeGripEnabled(False)
        self.addWidget(self.reading, 1)
        self.addPermanentWidget(tasks := _TaskBar(workspace.tasks))
        self.addPermanentWidget(self.state)
        tasks.hide()
        self._results.changed.connect(self._update)
        self._sketcher.changed.connect(self._update)
        self._document.noted.connect(lambda text: self.showMessage(text, 3000 + 50 * len(text)))

    def read_out(self, z: complex | None) -> None:
        self._cursor = z
        sources = self._document.model, self._sketcher.section, self._results.current
        work = partial(_reading, z, *sources, self._field.quantity)
        self._worker.submit(work, interrupt=False, done=self.reading.setText)

    def _update(self) -> None:
        if self._cursor is not None:
            self.read_out(self._cursor)
        text, colour = self._state()
        self.state.setText(text)
        self.state.set_colour(colour)

    def _state(self) -> tuple[str, str]:
        results, model, problems = self._results, self._document.model, self._sketcher.problems
        solution = results.solution if results.following else results.current
        if not model.faults:
            return "Draw a fault to begin", "muted"
        if problems:
            return f"Cannot be solved: {len(problems)} problem{'s' * (len(problems) > 1)}", "error"
        if results.refusal:
            return results.refusal[:90], "error"
        if solution is None:
            wait = "Solving…" if results.solving else f"Press Solve (F5) to {_verb(model)}"
            wait = "Solves when you let go" if self._document.previewing and results.live else wait
            return (
                f"Stale · {wait}" if results.stale else wait,
                "warning" if results.stale else "muted",
            )
        method = METHODS[solution.method].title
        error = f"error {percent(solution.error_estimate)} of slip"
        if results.solving or results.following:
            step = (
                f"{'step' if METHODS[solution.method].trains else 'round'} {solution.progress.step}"
            )
            return f"{method}: {'following' if results.following else step} · {error}", "muted"
        if not solution.converged:
            why = "Stopped" if results.stopped else solution.progress.note[:60].rstrip(".")
            return f"{method}: not converged · {error} · {why}".rstrip(" ·"), "warning"
        text = f"{method}: solved in {solution.seconds:.2f} s · {error}"
        if check := results.verification:
            other = METHODS[check.other.method].phrase
            text += f" · largest difference from {other} {percent(check.difference)}"
            if not check.other.converged:
                return f"{text} (not converged)", "warning"
            return text, "good" if check.agrees else "error"
        return text, "text"


def _verb(model: Model) -> str:
    return "train" if METHODS[model.solver.method].trains else "solve"


def percent(share: float) -> str:
    if not np.isfinite(share):
        return "unknown"
    return "< 0.001%" if share < 1e-5 else f"{float(f'{100 * share:.2g}'):g}%"


def _reading(
    z: complex | None,
    model: Model,
    section: Section | None,
    solution: Solution | None,
    quantity: str,
    _: Cancel,
) -> str:
    if z is None:
        return ""
    values = {"x": z.real, "y": z.imag}
    depth = float(relief_of(model.ground).depth(np.array(z)))
    if depth >= 0:
        values["depth"] = depth
        if section:
            scaled = section.in_rock(section.frame.scaled(np.array([z])))
            values["modulus"] = section.modulus(scaled)[0]
        for name in dict.fromkeys(("u", quantity)):
            if solution and name != "modulus":
                values[name] = lattice(solution, name, [z.real], [z.imag])[0, 0]
    parts = (
        f"{name.replace('_', ' ')} {value:.4g} {quantities.unit(name, model.units)}".strip()
        for name, value in values.items()
        if np.isfinite(value)
    )
    return "    ".join(parts)
