"""The one path from a Model to a Solution, for the window, the command line and Python."""

import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from importlib import import_module
from typing import Any, NoReturn

from solver import time
from solver.budget import Budget, Cancelled, OutOfTime
from solver.errors import InputError
from solver.geometry import build, small_edits
from solver.history import Recorder
from solver.methods import oblique
from solver.methods.contract import Job, Progress
from solver.model import Model, Settings
from solver.model.methods import METHODS
from solver.model.reading import explained
from solver.model.settings import TRAINING
from solver.solution import Solution
from solver.time.field import TimeField

_ELASTIC = "only the elastic instant of an earthquake"
_TIME_ZERO = "This method solves time 0 only."


def configured(model: Model, training: dict[str, Any] | None = None, **settings: Any) -> Model:
    """The model with some keys of its [solver] table changed. None leaves a key as it is.

    The keys in `training` go to the table of whichever network is chosen, if it has them.
    """
    if not isinstance(model, Model):
        raise InputError(f"a Model is needed, not {model!r:.60}. solver.load(path) reads one.")
    changes = {key: value for key, value in settings.items() if value is not None}
    for table in TRAINING:
        if isinstance(changes.get(table), dict):
            changes[table] = {**dict(getattr(model.solver, table)), **changes[table]}
    with explained(Settings):
        model = model.replace(solver=model.solver.replace(**changes)) if changes else model
    if training and (chosen := METHODS[model.solver.method].table):
        own = {key: training[key] for key in TRAINING[chosen].model_fields if key in training}
        return configured(model, **{chosen: own})
    return model


@cache
def load_method(name: str) -> Callable[[Job], Iterator[Progress]]:
    """Import a method. PyTorch takes seconds to load, so nothing imports one until it is needed."""
    with _interrupts_deferred():
        return import_module(f"solver.methods.{name}").run


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """Ctrl-C in the middle of PyTorch's import aborts the process, so hold it until the end."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    caught = []
    before = signal.signal(signal.SIGINT, lambda number, _: caught.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before or signal.SIG_DFL)
        if caught:
            signal.raise_signal(signal.SIGINT)


def rounds(
    model: Model,
    *,
    cancelled: Callable[[], bool] = bool,
    previous: Solution | None = None,
    **settings: Any,
) -> Iterator[Solution]:
    """Solve a model, yielding a usable solution after every round; the last is the result.

    `settings` override the model's [solver] table. Once `cancelled()` is true it stops early.
    A method may start from `previous`. Raises InputError if the model cannot be solved.
    """
    model = configured(model, **settings)
    method = METHODS[model.solver.method]
    if model.has_dip_slip and not method.dip_slip:
        _refuse(model, "dip-slip", "strike-slip only", "dip_slip")
    in_time = model.changes_with_time and method.relaxes
    run = load_method(model.solver.method)
    budget, last = Budget(model.solver.time_limit, cancelled), None
    recorder = Recorder(previous.history if previous else ())
    try:
        solved = build(model, model.solver.target, budget.check)
        if model.changes_with_time and not in_time:
            solved = build(_at_time_zero(model), model.solver.target, budget.check)
        if previous and method.follows_edits and _alike(previous, model):
            solved = small_edits.following(previous.section, solved) or solved
        section = solved if solved.model is model else replace(solved, model=model)
        job = Job(solved, model.solver, budget, previous.progress.field if previous else None)
        for progress in (time.run if in_time else oblique.run)(run, job):
            seconds = budget.spent
            if isinstance(progress.field, TimeField):
                section = progress.field.section
            elif model.changes_with_time:
                progress = replace(progress, note=f"{progress.note} {_TIME_ZERO}".strip())
            last = Solution(
                section, model.solver, progress, seconds, recorder.add(progress, seconds)
            )
            with budget.paused():
                yield last
    except Cancelled:
        return
    except OutOfTime:
        cause = f"The time budget of {budget.seconds:g} s ran out"
        if last is None:
            advice = "before the first answer. Raise max_seconds, or simplify the drawing."
            raise model.error(f"{cause} {advice}") from None
        yield replace(last, progress=replace(last.progress, note=f"{cause}."), seconds=budget.spent)


def _alike(previous: Solution, model: Model) -> bool:
    old, new = previous.settings, model.solver
    return (old.method, old.target) == (new.method, new.target)


def _at_time_zero(model: Model) -> Model:
    """The elastic model of the first instant, for a method that goes no further."""
    if model.units and model.units.per_year:
        _refuse(model, "a slip rate that changes or acts on viscous rock", _ELASTIC, "relaxes")
    if model.is_viscous and model.has_dip_slip and model.times.density:
        _refuse(model, "gravity", f"{_ELASTIC}, without it (density = 0)", "relaxes")
    # A table of zeros still counts as dip-slip, so that the field keeps all its components.
    still = {"slip": 0.0, "dip_slip": [(0, 0), (1, 0)] if model.has_dip_slip else 0.0}
    return model.replace(
        faults=[
            fault.replace(**still, afterslip=None) if fault.afterslip else fault
            for fault in model.faults
        ],
        materials=[m.replace(viscosity=None, transient=None) for m in model.materials],
    )


def _refuse(model: Model, feature: str, scope: str, ability: str) -> NoReturn:
    able = " or ".join(f'"{name}"' for name, method in METHODS.items() if getattr(method, ability))
    cause = (
        f"This model has {feature}, and {METHODS[model.solver.method].phrase} can solve {scope}."
    )
    raise model.error(f"{cause} Use the method {able}.")


def solve(model: Model, *, previous: Solution | None = None, **settings: Any) -> Solution:
    """Solve a model. `settings` are keys of the [solver] table, such as method and tolerance."""
    return deque(rounds(model, previous=previous, **settings), maxlen=1)[0]


def solve_or_cancel(model: Model, cancelled: Callable[[], bool], **settings: Any) -> Solution:
    """As `solve`, but raises `Cancelled` in the place of an answer that was cut short."""
    last = deque(rounds(model, cancelled=cancelled, **settings), maxlen=1)
    if cancelled():
        raise Cancelled
    return last[0]
