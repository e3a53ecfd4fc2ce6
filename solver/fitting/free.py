"""The [fit] table, checked against its model: what is free, within which bounds, on what priors."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import combinations
from math import inf

from solver.editing.attachment import attached
from solver.errors import InputError
from solver.model import Fit, Model
from solver.parameters import (
    Parameter,
    alternatives,
    check_settable,
    parameter,
    value_of,
    with_values,
)

Bounds = tuple[float, float]

_SIGNS = {"right-lateral": (0, inf), "left-lateral": (-inf, 0)}


@dataclass(frozen=True, eq=False)
class GaussianPrior:
    """On a sum of free parameters. Any term that is held has been taken from the mean."""

    name: str
    terms: Mapping[Parameter, int]  # how often each is counted
    mean: float
    sigma: float


def free_parameters(model: Model) -> dict[Parameter, Bounds]:
    """The free parameters and their bounds. Raises InputError if [fit] is wrong."""
    table = model.fitting
    with _located(model):
        for bound in table.bounds:
            parameter(model, bound.parameter)
        groups = sharing(model)
        free = {which: _bounds(table, group) for group in groups for which in group}
        for which in free:
            check_settable(model, which)
        for a, b in combinations(free, 2):
            if a.index == b.index and a.key in alternatives(b.key):
                raise InputError(f'"{a.name}" and "{b.name}" cannot both be free.')
    return free


def sharing(model: Model) -> list[tuple[Parameter, ...]]:
    """The free parameters, in groups that have one value. One that is free frees its group."""
    table = model.fitting
    shared = [tuple(parameter(model, name) for name in dict.fromkeys(g)) for g in table.shared]
    for group in shared:
        _check_alike(group, "share a value")
    for which, count in Counter(which for group in shared for which in group).items():
        if count > 1:
            raise InputError(f'"{which.name}" is in {count} shared groups. Join them into one.')
    group_of = {which: group for group in shared for which in group}
    free = (parameter(model, name) for name in table.free)
    return list(dict.fromkeys(group_of.get(which, (which,)) for which in free))


def priors(model: Model) -> list[GaussianPrior]:
    """Those that bear on a free parameter. The first of a shared group stands for all of it."""
    found = []
    with _located(model):
        first = {which: group[0] for group in sharing(model) for which in group}
        for prior in model.fitting.priors:
            terms = [parameter(model, name) for name in prior.terms]
            _check_alike(terms, "be summed")
            if free := Counter(first[which] for which in terms if which in first):
                fixed = [which for which in terms if which not in first]
                for which in fixed:
                    check_settable(model, which)
                mean = prior.mean - sum(value_of(model, which) for which in fixed)
                found.append(GaussianPrior(" + ".join(prior.terms), free, mean, prior.sigma))
    return found


def held(model: Model, values: Mapping[str, float]) -> Model:
    """The model with some parameters set and no longer free, and so any that share their values."""
    table = model.fitting
    values = dict(values) | {
        other: values[name]
        for group in table.shared
        for name in values
        if name in group
        for other in group
    }
    free = tuple(name for name in table.free if name not in values)
    return with_values(model, values).replace(fit=table.replace(free=free))


def undetermined_dips(model: Model, free: Collection[Parameter]) -> list[Parameter]:
    """Under uniform strike-slip only a fault's ends matter, and an endless one has only its top."""
    shaped = {p.index for p in free if p.kind.distributed or p.kind.field == "dip_slip"}
    tied = {which for group in sharing(model) if group[1:] for which in group}
    tied.update(*(prior.terms for prior in priors(model)))
    return [
        which
        for which in free
        if which.key == "dip"
        and isinstance((fault := which.object_in(model)).slip, float | int)
        and (fault.end if fault.listed_downward else fault.start)
        and not (fault.dip_slip or which.index in shaped or which in tied)
        and not attached(model, which.index)
    ]


@contextmanager
def _located(model: Model) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise model.error(f"[fit]: {error}") from None


def _check_alike(group: Collection[Parameter], verb: str) -> None:
    for which in group:
        if which.kind.distributed:
            cause = "is not one number, so it can neither be shared nor have a prior."
            raise InputError(f'"{which.name}" {cause}')
    for a, b in combinations(group, 2):
        if (a.kind.dimension, a.kind.table) != (b.kind.dimension, b.kind.table):
            raise InputError(f'"{a.name}" and "{b.name}" are unlike, so they cannot {verb}.')


def _bounds(table: Fit, group: tuple[Parameter, ...]) -> Bounds:
    low, high = group[0].kind.bounds
    if group[0].key == "slip_distribution":
        low, high = _SIGNS.get(table.sign, (low, high))
    names = {which.name for which in group}
    for bound in (b for b in table.bounds if b.parameter in names):
        low = low if bound.min is None else max(low, bound.min)
        high = high if bound.max is None else min(high, bound.max)
    if low >= high or (group[0].kind.logarithmic and high <= 0):
        raise InputError(f'the bounds leave "{group[0].name}" no value that it can have.')
    return low, high
