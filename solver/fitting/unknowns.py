"""The [fit] table as unknowns with bounds, and the faults that their values give."""

from collections.abc import Collection, Iterator

import numpy as np

from solver.arrays import Real
from solver.editing.objects import tidy
from solver.editing.slip import peak, scaled
from solver.errors import InputError
from solver.fitting.parameters import (
    GEOMETRY,
    RANGES,
    SLIPS,
    Parameter,
    check_uniform,
    parameter,
    placed,
)
from solver.fitting.patches import Patches
from solver.geometry import Section
from solver.geometry.curves import Relief
from solver.model import Fault, Fit, Model
from solver.model.schema import Slip

_SIGNS = {"right-lateral": (0, np.inf), "left-lateral": (-np.inf, 0)}


def free_parameters(model: Model) -> dict[Parameter, tuple[float, float]]:
    """The free parameters and their bounds. Raises InputError if [fit] is wrong."""
    table = model.fit or Fit()
    try:
        free = [parameter(model, name) for name in dict.fromkeys(table.free)]
        for bound in table.bounds:
            parameter(model, bound.parameter)
        for which in free:
            check_uniform(model, which)
        for first in free:
            for other in free[: free.index(first)]:
                if other.fault == first.fault and {other.key, first.key} <= set(SLIPS):
                    raise InputError(f'"{other.name}" and "{first.name}" cannot both be free.')
        return {which: _bounds(table, which) for which in free}
    except InputError as error:
        raise InputError(f"[fit]: {error}", source=model.source.path) from None


def hidden_dips(model: Model, free: Collection[Parameter]) -> list[Parameter]:
    """Under uniform slip only a fault's ends matter, and an endless one has only its top."""
    varying = {p.fault for p in free if p.key == "slip_distribution"}
    endless = {
        index
        for index, fault in enumerate(model.faults)
        if isinstance(fault.slip, float | int)
        and (fault.end if fault.listed_downward else fault.start)
    }
    return [p for p in free if p.key == "dip" and p.fault in endless - varying]


def _bounds(table: Fit, which: Parameter) -> tuple[float, float]:
    natural = _SIGNS.get(table.sign) if which.key == "slip_distribution" else RANGES.get(which.key)
    low, high = natural or (-np.inf, np.inf)
    for bound in (b for b in table.bounds if b.parameter == which.name):
        low = low if bound.min is None else max(low, bound.min)
        high = high if bound.max is None else min(high, bound.max)
    if low >= high:
        raise InputError(f'the bounds leave "{which.name}" no value that it can have.')
    return low, high


class Unknowns:
    """`geometry` is searched for. `slips` are linear: one unknown each, or one for each edge."""

    def __init__(self, section: Section, x: Real) -> None:
        self.model = model = section.model
        self.bounds = free_parameters(model)
        self.slips = [p for p in self.bounds if p.key in SLIPS]
        lowered = {p.fault for p in self.bounds if p.key == "locking_depth"}
        count = (model.fit or Fit()).patches
        self.patches = {
            p.fault: Patches.on(section, p.fault, count, whole=p.fault in lowered)
            for p in self.slips
            if p.key == "slip_distribution"
        }
        self.hidden = hidden_dips(model, self.bounds)
        self.geometry = [p for p in self.bounds if p.key in GEOMETRY and p not in self.hidden]
        self.span = float(np.ptp(x)) or section.frame.length
        # Data that fix nothing would send a fault off for ever. Stop it far outside the network.
        reach = {
            "locking_depth": (0, 3 * self.span),
            "position": (x.min() - self.span, x.max() + self.span),
        }
        for p in self.geometry:
            (low, high), (least, most) = self.bounds[p], reach.get(p.key, self.bounds[p])
            self.bounds[p] = (
                low if np.isfinite(low) else min(least, high - self.span),
                high if np.isfinite(high) else max(most, low + self.span),
            )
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
            moves.setdefault(which.fault, {})[which.key] = float(value)
        return [
            placed(f, self._relief, **moves.get(i, {})) for i, f in enumerate(self.model.faults)
        ]

    def faults(self, geometry: Real, linear: Real) -> list[Fault]:
        faults = self.placed(geometry)
        for which, place in self.places.items():
            faults[which.fault] = faults[which.fault].replace(slip=self._slip(which, linear[place]))
        return faults

    def unit_slips(self, faults: list[Fault]) -> Iterator[dict[int, Fault]]:
        """For each linear unknown, its fault when it is 1 and the others are 0."""
        for which in self.slips:
            for row in np.eye(self._size(which)):
                yield {which.fault: faults[which.fault].replace(slip=self._slip(which, row))}

    def probe(self, geometry: Real) -> list[Fault]:
        """Faults whose solution resolves every unknown: all slip, with a kink at each edge."""
        linear = np.concatenate([[], *(1.0 - np.arange(self._size(p)) % 2 for p in self.slips)])
        faults = self.faults(geometry, linear)
        given = {p.fault for p in self.slips if p.key != "slip_scale"}
        return [f if i in given else self._unit_sized(f) for i, f in enumerate(faults)]

    def roughness(self) -> Real:
        """The rows of all slip distributions, over the linear unknowns."""
        blocks = [np.zeros((0, self.count))]
        for which, place in self.places.items():
            if which.fault in self.patches:
                rows = self.patches[which.fault].roughness()
                blocks.append(np.zeros((len(rows), self.count)))
                blocks[-1][:, place] = rows
        return np.vstack(blocks)

    def _unit_sized(self, fault: Fault) -> Fault:
        return fault.replace(slip=scaled(fault.slip, 1 / (peak(fault, self._relief) or 1)))

    def _size(self, which: Parameter) -> int:
        return self.patches[which.fault].unknowns if which.key == "slip_distribution" else 1

    def _slip(self, which: Parameter, values: Real) -> Slip:
        if which.key == "slip_distribution":
            return self.patches[which.fault].table(values)
        drawn = self.model.faults[which.fault].slip if which.key == "slip_scale" else 1.0
        return scaled(drawn, tidy(values[0], 8))
