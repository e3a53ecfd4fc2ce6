"""A model and its variants, each held against the same data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from solver.editing import variants
from solver.errors import InputError
from solver.fitting.likelihood import DataMisfit, compare
from solver.fitting.outcome import is_current, preference
from solver.fitting.stages import fit
from solver.model import Model, Outcome
from solver.model.methods import METHODS
from solver.solution import Solution
from solver.solving import configured, solve

UNKEPT = "This model"  # the name of a drawing that is no variant


@dataclass(frozen=True, eq=False)
class Candidate:
    """One drawing, as it stands against the data."""

    name: str
    model: Model
    solution: Solution | None = None
    misfit: DataMisfit | None = None  # with the offsets that suit it best; None without data
    outcome: Outcome | None = None  # of its fit, unless that is stale
    problem: str = ""  # why it cannot be solved, or its data read

    @property
    def criterion(self) -> float | None:
        """DIC. That of a fit which has not converged is not to be compared."""
        return self.outcome.criterion if self.outcome and self.outcome.converged else None


def candidates(model: Model) -> list[tuple[str, Model]]:
    """The variants by name, and last the model's own drawing, unless it is one of them."""
    named = [(each.name, variants.model_of(model, each.name)) for each in model.variants]
    if variants.as_drawn(model):
        return named
    name = UNKEPT
    while name in dict(named):
        name += "'"
    return [*named, (name, model.replace(variants=()))]


def assess(name: str, model: Model, solver: Callable[[Model], Solution] = solve) -> Candidate:
    """A direct method solves it, since a network would train for each variant."""
    solution = None
    try:
        trains = METHODS[model.solver.method].trains
        solution = solver(configured(model, method="auto") if trains else model)
        misfit = compare(solution, model) if model.observations else None
    except InputError as error:
        return Candidate(name, model, solution, problem=error.cause)
    outcome = model.outcome if is_current(model) else None
    return Candidate(name, model, solution, misfit and misfit.as_fitted(outcome), outcome)


def compare_variants(model: Model) -> list[Candidate]:
    """Solve a model and its variants as they stand, and hold each against the model's data."""
    return [assess(name, each) for name, each in candidates(model)]


def preferred(compared: Sequence[Candidate]) -> str:
    """In a sentence, which of them the data prefer."""
    scored = (each for each in compared if each.criterion is not None)
    return preference({each.name: each.outcome for each in scored if each.outcome})


def needs_fit(model: Model) -> bool:
    """Whether it has something to fit, and no posterior that still holds."""
    sampled = model.outcome and model.outcome.criterion is not None and is_current(model)
    return bool(model.observations and model.fitting.free and not sampled)


def with_fitted(model: Model, name: str, fitted: Model) -> Model:
    """The model once one of its `candidates` has been fitted. Its drawing follows its variant."""
    drawn, own = variants.as_drawn(model), {key: getattr(fitted, key) for key in variants.OWN_KEYS}
    if all(variant.name != name for variant in model.variants):
        return model.replace(**own)
    model = variants.update(model, name, fitted)
    return model.replace(**own) if drawn and drawn.name == name else model


def fit_variants(model: Model, starting: Callable[[str], object] = str) -> Model:
    """Fit the model and each variant that `needs_fit`. `starting` is told the name of each."""
    for name, each in candidates(model):
        if needs_fit(each):
            starting(name)
            try:
                model = with_fitted(model, name, fit(each).model)
            except InputError as error:
                cause = f'"{name}": {error.cause}'
                raise model.error(cause) from None
    return model
