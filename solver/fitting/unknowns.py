"""The [fit] table as unknowns with bounds, and the faults that their values give."""

from collections.abc import Collection, Iterator
from itertools import combinations

import numpy as np

from solver.arrays import Real
from solver.editing.objects import tidy
from solver.editing.slip import peak, scaled
from solver.errors import InputError
from solver.fitting.likelihood import Likelihood
from solver.fitting.patches import Patches
from solver.fitting.scales import search_bounds
from solver.geometry import Section
from solver.geometry.curves import Relief
from solver.model import Fault, Fit, Model
from solver.parameters import Parameter, alternatives, assign, check_settable, parameter

_SIGNS = {"right-lateral": (0, np.inf), "left-lateral": (-np.inf, 0)}


def free_parameters(model: Model) -> dict[Parameter, tuple[float, float]]:
    """The free parameters and their bounds. Raises InputError if [fit] is wrong."""
    table = model.fit or Fit()
    try:
        free = [parameter(model, name) for name in dict.fromkeys(table.free)]
        for bound in table.bounds:
            parameter(model, bound.parameter)
        for which in free:
            if which.kind.table != "faults":
                raise InputError(f'"{which.name}" cannot be fitted, but a batch can sweep it.')
            check_settable(model, which)
        for a, b in combinations(free, 2):
            if a.index == b.index and a.key in alternatives(b.key):
                raise InputError(f'"{a.name}" and "{b.name}" cannot both be free.')
        return {which: _bounds(table, which) for which in free}
    except InputError as error:
        raise InputError(f"[fit]: {error}", source=model.source.path) from None


def undetermined_dips(model: Model, free: Collection[Parameter]) -> list[Parameter]:
    """Under uniform slip only a fault's ends matter, and an endless one has only its top."""
    varying = {p.index for p in free if p.kind.distributed}
    endless = {
        index
        for index, fault in enumerate(model.faults)
        if isinstance(fault.slip, float | int)
        and (fault.end if fault.listed_downward else fault.start)
    }
    return [p for p in free if p.key == "dip" and p.index in endless - varying]


def _bounds(table: Fit, which: Parameter) -> tuple[float, float]:
    low, high = which.kind.bounds
    if which.kind.distributed:
        low, high = _SIGNS.get(table.sign, (low, high))
    for bound in (b for b in table.bounds if b.parameter == which.name):
        low = low if bound.min is None else max(low, bound.min)
        high = high if bound.max is None else min(high, bound.max)
    if low >= high:
        raise InputError(f'the bounds leave "{which.name}" no value that it can have.')
    return low, high


class Unknowns:
    """`geometry` is searched for. `slips` are linear: one unknown each, or one for each edge."""

    def __init__(self, section: Section, data: Likelihood) -> None:
        self.model = model = section.model
        self.bounds = free_parameters(model)
        self.slips = [p for p in self.bounds if p.kind.linear]
        lowered = {p.index for p in self.bounds if p.kind.dimension == "depth"}
        count = (model.fit or Fit()).patches
        self.patches = {
            p.index: Patches.on(section, p.index, count, whole=p.index in lowered)
            for p in self.slips
            if p.kind.distributed
        }
        self.undetermined = undetermined_dips(model, self.bounds)
        self.geometry = [p for p in self.bounds if not p.kind.linear and p not in self.undetermined]
        for p in self.geometry:
            self.bounds[p] = search_bounds(p, data, *self.bounds[p])
        ends = np.cumsum([0, *map(self._size, self.slips)]).tolist()
        self.places = {p: slice(*ends[i : i + 2]) for i, p in enumerate(self.slips)}
        self.count = ends[-1]  # of linear unknowns
        self._relief = Relief(model.ground)

    def limits(self, parameters: list[Parameter]) -> tuple[Real, Real]:
        """Lower and upper bounds, one for each unknown."""
        rows = [self.bounds[p] for p in parameters for _ in range(self._size(p))]
        lower, upper = np.array(rows, float).reshape(-1, 2).T
        return lower, upper

    def placed(self, geometry: Real) -> list[Fault]:
        """The faults in their trial places, with the slip that they were drawn with."""
        moves: dict[int, dict[str, float]] = {}
        for which, value in zip(self.geometry, geometry, strict=True):
            moves.setdefault(which.index, {})[which.key] = float(value)
        return [assign(f, self._relief, moves.get(i, {})) for i, f in enumerate(self.model.faults)]

    def faults(self, geometry: Real, linear: Real) -> list[Fault]:
        faults = self.placed(geometry)
        for which, place in self.places.items():
            faults[which.index] = self._with_slip(faults, which, linear[place])
        return faults

    def unit_slips(self, faults: list[Fault]) -> Iterator[dict[int, Fault]]:
        """For each linear unknown, its fault when it is 1 and the others are 0."""
        for which in self.slips:
            for row in np.eye(self._size(which)):
                yield {which.index: self._with_slip(faults, which, row)}

    def probe(self, geometry: Real) -> list[Fault]:
        """Faults whose solution resolves every unknown: all slip, with a kink at each edge."""
        linear = np.concatenate([[], *(1.0 - np.arange(self._size(p)) % 2 for p in self.slips)])
        faults = self.faults(geometry, linear)
        given = {p.index for p in self.slips if p.kind.dimension != "factor"}
        return [f if i in given else self._unit_sized(f) for i, f in enumerate(faults)]

    def roughness(self) -> Real:
        """The rows of all slip distributions, over the linear unknowns."""
        blocks = [np.zeros((0, self.count))]
        for which, place in self.places.items():
            if which.kind.distributed:
                rows = self.patches[which.index].roughness()
                blocks.append(np.zeros((len(rows), self.count)))
                blocks[-1][:, place] = rows
        return np.vstack(blocks)

    def _unit_sized(self, fault: Fault) -> Fault:
        return fault.replace(slip=scaled(fault.slip, 1 / (peak(fault, self._relief) or 1)))

    def _size(self, which: Parameter) -> int:
        return self.patches[which.index].unknowns if which.kind.distributed else 1

    def _with_slip(self, faults: list[Fault], which: Parameter, values: Real) -> Fault:
        patches = which.kind.distributed and self.patches[which.index]
        value = patches.table(values) if patches else tidy(values[0], 8)
        return assign(faults[which.index], self._relief, {which.key: value})
