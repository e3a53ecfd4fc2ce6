"""A solved model, read in the model's own units."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from time import perf_counter
from types import SimpleNamespace
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike

import solver
from solver.arrays import Complex, Real, as_line, as_point, consecutive
from solver.errors import InputError
from solver.fault_stress import Singularity, stresses
from solver.geometry import Section
from solver.geometry.frame import SNAP
from solver.history import History
from solver.methods import oblique
from solver.methods.contract import Field, Progress
from solver.model import Fault, Model, Settings, Units
from solver.model.methods import METHODS
from solver.model.units import strain_factor, stress_factor
from solver.physics.coulomb import FRICTION, Receiver, Traction
from solver.quantities import COLUMNS, QUANTITIES, TIME_KINDS, check_choice, columns
from solver.state import state_at
from solver.time.field import Kind, TimeField

GROUND_MARGIN = 0.01  # fault depths above the ground within which a point is taken on it
_ON_FAULT = 0.01 * SNAP  # a point this near a fault is on it
_SIDE = 10 * SNAP  # how far from a fault its two sides are read
_FIXED = {"x", "y", "modulus"}  # the columns that time does not change


class Samples(SimpleNamespace):
    """The field at some points: arrays named x, y, and as the columns of `solver.quantities`."""

    # This keeps them out of `vars`, so that those are the columns.
    __slots__ = ("model", "time", "units")

    def __init__(
        self, model: Model | None = None, time: Any = 0.0, units: Any = None, /, **columns: Real
    ) -> None:
        super().__init__(**columns)
        self.model = model  # whose files an export must not replace
        self.time = time  # in years: one number, or an array like the columns
        self.units: Units | None = units  # of its values

    def __getattr__(self, name: str) -> Real:
        """Without dip-slip nothing moves in the plane, so those columns are zero."""
        if name not in QUANTITIES or not QUANTITIES[name].in_plane:
            raise AttributeError(f'the field has no "{name}". It has {", ".join(vars(self))}.')
        return 0.0 * self.u

    def replace(self, **columns: Real) -> "Samples":
        return Samples(self.model, self.time, self.units, **vars(self) | columns)


@dataclass(frozen=True, eq=False)
class Solution:
    section: Section
    settings: Settings
    progress: Progress
    seconds: float  # from the parsed model to this field
    history: History = History()  # up to this field, with any training that it went on from
    time: float = 0.0  # in years: see `at_time`
    kind: Kind = "total"
    only: bool = False  # `time` was chosen, so tables and figures have no other
    separate: bool = False  # see `by_term`
    receiver: Receiver | None = None  # for the column of Coulomb stress

    def __repr__(self) -> str:
        state = "converged" if self.converged else "NOT CONVERGED"
        return f"<Solution of {self.model.name!r} by {self.method}, {state}>"

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        return solver.as_html(self)

    @property
    def model(self) -> Model:
        return self.section.model

    @property
    def units(self) -> Units | None:
        """Those of its values: the model's, and for a velocity those for each year."""
        units = self.model.units
        return units.rates if units and self.kind == "velocity" else units

    @property
    def method(self) -> str:
        return self.progress.method

    @property
    def converged(self) -> bool:
        return self.progress.converged

    @property
    def error_estimate(self) -> float:
        """The largest error in u, ux or uy along the ground, as a share of the largest slip."""
        return self.progress.error_estimate

    @property
    def horizon(self) -> float:
        """The latest time that this solution answers for, in years."""
        if isinstance(field := self.progress.field, TimeField):
            return field.horizon
        return 0.0 if self.model.changes_with_time else np.inf

    @property
    def times(self) -> list[float]:
        """Those of its tables and figures: the model's years, as far as this solution goes."""
        years = [self.time] if self.only else self.model.times.years
        return [year for year in years if year <= self.horizon] or [0.0]

    def each_time(self) -> list["Solution"]:
        return [self.at_time(time) for time in self.times]

    def at_time(self, time: float, kind: Kind | None = None) -> "Solution":
        """The same solution at one time in years, which needs no solve."""
        if not 0 <= time <= self.horizon:
            cause = f"This solution covers the years from 0 to {self.horizon:g}, and not {time:g}."
            later = time > 0 and METHODS[self.method].relaxes
            raise InputError(cause + " Add a later time to [time] years." * later)
        return replace(self.with_kind(kind or self.kind), time=float(time), only=True)

    def with_kind(self, kind: Kind) -> "Solution":
        """The "total", its "change" since just after time 0, or the "velocity", for each year."""
        check_choice("kind", kind, TIME_KINDS)
        if kind != "total" and not isinstance(self.progress.field, TimeField):
            raise InputError(f"Nothing changes with time in this solution, so it has no {kind}.")
        if kind == "velocity" and self.model.units and self.model.units.per_year:
            kind = "total"  # which is a velocity already
        if kind == "velocity" and not self.horizon:
            raise InputError("A velocity needs a later time than 0. Add one to [time] years.")
        return replace(self, kind=kind)

    @cached_property
    def weights(self) -> Real:
        """At its time, the solution is a sum of elastic fields, with these weights."""
        return self._weights_of(self.progress.field)

    def _weights_of(self, field: Field) -> Real:
        return field.weights(self.time, self.kind) if isinstance(field, TimeField) else np.ones(1)

    def by_term(self) -> "Solution":
        """The same, but that its samples have a first axis with a row for each elastic field.

        From such samples, `summed` gives those at any time with one product.
        """
        return replace(self, separate=True)

    def summed(self, terms: Samples) -> Samples:
        fixed = vars(terms).keys() & _FIXED
        sums = {n: v if n in fixed else self.sum(v) for n, v in vars(terms).items()}
        return Samples(self.model, self.time, self.units, **sums)

    def sum(self, terms: Any) -> Any:
        """The same for any values that are linear in the field."""
        return np.einsum("i,i...", self.weights, terms)

    def at(
        self, x: ArrayLike, y: ArrayLike | None = None, time: ArrayLike | None = None
    ) -> Samples:
        """The field at points of any shape. With a list of times, there is a row for each.

        A point without y, or less than a hundredth of the fault depth above the ground, is taken
        on the ground; a higher one gives NaN. A point on a fault gets the mean of the two sides.
        """
        if time is not None and (times := np.asarray(time, float)).ndim:
            terms = self.by_term().at(x, y)
            rows = [vars(self.at_time(each).summed(terms)) for each in times.ravel()]
            shape = (times.size, *terms.x.shape)
            found = {n: np.reshape([row[n] for row in rows], shape) for n in vars(terms)}
            times = np.repeat(times, terms.x.size).reshape(shape)
            return Samples(self.model, times, self.units, **found)
        if time is not None:
            return self.at_time(float(times)).at(x, y)
        x, y, z = self._points(x, y)
        return self._samples(x, y, z, self.section.ground.depth(z) > -GROUND_MARGIN)

    def grid(self, x: ArrayLike, y: ArrayLike) -> Samples:
        """The field on a lattice, one row for each y. The sky is NaN."""
        x, y, z = self._points(*np.meshgrid(x, y))
        return self._samples(x, y, z, self.section.ground.depth(z) > -SNAP)

    def residual(self, x: ArrayLike, y: ArrayLike) -> Real:
        """The method's dimensionless residual of equilibrium on a lattice. The sky is NaN."""
        z = self._points(*np.meshgrid(x, y))[2]
        rock = self.section.ground.depth(z) > -SNAP
        values = np.full(z.shape, np.nan)
        values[rock] = self.progress.field.residual(self.section.in_rock(z[rock]))
        return values

    def profile(
        self, left: float | None = None, right: float | None = None, count: int = 601
    ) -> Samples:
        """The field along the ground, with both sides of each fault trace.

        It has `count` even points, and more where u changes quickly. By default it reaches five
        fault depths beyond the faults.
        """
        section, frame = self.section, self.section.frame
        span = self.section.span(5)
        left, right = span[0] if left is None else left, span[1] if right is None else right
        if not left <= right:
            raise InputError(f"A profile runs from left to right, not from {left:g} to {right:g}.")
        ends = section.fault_ends
        depth = section.ground.depth(ends)
        step = (right - left) / frame.length / max(count - 1, 1)
        shallow = (depth > 2 * SNAP) & (depth < 10 * step)
        over_tips = ends.real[shallow, None] + depth[shallow, None] * np.sinh(
            np.linspace(-4, 4, 41)
        )
        traces = ends.real[depth <= 2 * SNAP]
        x = frame.scaled(np.linspace(left, right, count) + 0j).real
        x = x[np.abs(x[:, None] - traces).min(axis=1, initial=1) > 2 * _SIDE]
        extra = np.concatenate([over_tips.ravel(), traces - _SIDE, traces + _SIDE])
        x = np.union1d(x, extra) * frame.length + frame.origin.real
        slack = 1e-9 * (right - left)
        return self.at(x[(x >= left - slack) & (x <= right + slack)])

    def fault_stress(self, index: int, count: int = 200) -> tuple[Real, Samples, Real]:
        """t, the field, and the change of shear stress on the plane of one fault, along it.

        A positive change drives right-lateral slip. The rows are those of `fault_traction`.
        """
        t, field, traction = self.fault_traction(index, count)
        return t, field, traction.right_lateral

    def fault_traction(self, index: int, count: int = 200) -> tuple[Real, Samples, Traction]:
        """t, the field, and the changes of shear and normal stress on one fault, along it.

        There are about `count` rows, and one more for each of the `stress_singularities`, in which
        strain and stress are NaN. So they are where a budget left the stress unresolved. The
        traction is that of the `stress_method`.
        """
        self._check_fault(index)
        section, units = self.section, self.model.units
        found = stresses(section, self.progress, count)
        t, z, terms, _ = found.along(index)
        traction = np.einsum("i,i...", self._weights_of(found.field), terms)
        place = section.frame.unscaled(z)
        field = self.at(place.real, place.imag)
        for name, values in vars(field).items():
            if name.startswith(("strain", "stress", "coulomb")):
                values[np.isnan(traction[0])] = np.nan
        scale = section.largest_slip / section.frame.length
        return (
            t.copy(),
            field,
            Traction(*traction * (scale * strain_factor(units) * stress_factor(units))),
        )

    def stress_singularities(self, index: int, count: int = 200) -> tuple[Singularity, ...]:
        """The places on one fault where the stress is infinite, in order of t, and why."""
        self._check_fault(index)
        return stresses(self.section, self.progress, count).along(index).singularities

    def _check_fault(self, index: int) -> None:
        if index not in range(len(names := self.model.names("faults"))):
            known = ", ".join(f'{number} for "{name}"' for number, name in enumerate(names))
            raise InputError(f"There is no fault with the index {index!r}. Give {known}.")

    def stress_method(self, count: int = 200, cancelled: Callable[[], bool] = bool) -> str:
        """The method of the finer solve that gives the stress on the faults, which is no network.

        The first request makes that solve. It raises Cancelled once `cancelled()` is true.
        """
        return stresses(self.section, self.progress, count, cancelled).method

    def with_receiver(self, dip: float, rake: float, friction: float = FRICTION) -> "Solution":
        """The same solution, whose samples also have `coulomb`: the Coulomb stress on such planes.

        `solver.physics.coulomb` defines the angles, which are in degrees.
        """
        return replace(self, receiver=Receiver(dip, rake, friction))

    def with_faults(self, faults: Sequence[Fault]) -> "Solution | None":
        """The solution for other faults in the same rock, from this one's factorisation.

        It takes milliseconds and carries its own error estimate, so it may not be converged.
        None if the method has no factorisation to reuse.
        """
        if any(fault.afterslip or fault.recurrence for fault in faults):
            return None
        start = perf_counter()
        section = self.section.with_faults(faults)
        progress = oblique.respond(self.progress.field, section)
        seconds = perf_counter() - start
        if not progress:
            return None
        return Solution(section, self.settings, progress, seconds, receiver=self.receiver)

    def _points(self, x: ArrayLike, y: ArrayLike | None) -> tuple[Real, Real, Complex]:
        frame = self.section.frame
        across = np.atleast_1d(np.asarray(x, float))
        across, up = np.broadcast_arrays(across, np.asarray(np.nan if y is None else y, float))
        if np.isnan(up).any():
            up = np.where(np.isnan(up), self.section.elevation(across), up)
        return across, up, frame.scaled(across + 1j * up)

    def _samples(self, x: Real, y: Real, z: Complex, rock: Any) -> Samples:
        section = self.section
        rock = rock & np.isfinite(z)
        inside = section.in_rock(z[rock])
        offset = self._across_faults(inside)
        on_fault = np.flatnonzero(offset)
        sides = section.in_rock(np.append(inside + offset, inside[on_fault] - offset[on_fault]))
        sides[: len(inside)] += z[rock].real - inside.real  # the ground may go on moving out there
        weights = None if self.separate else self.weights
        state = state_at(section, self.progress.field, sides, weights)
        state = state._replace(receiver=self.receiver)
        found = {}
        for name in columns(self.model.has_dip_slip, bool(self.receiver)):
            values = np.array(COLUMNS[name](state)).T
            values[on_fault] = (values[on_fault] + values[len(inside) :]) / 2
            found[name] = np.full(values.shape[1:] + z.shape, np.nan)
            found[name][..., rock] = values[: len(inside)].T
        return Samples(self.model, self.time, self.units, x=x, y=y, **found)

    @cached_property
    def _fault_segments(self) -> tuple[Any, shapely.STRtree, Complex]:
        ends = np.concatenate([consecutive(line.vertices) for line in self.section.faults])
        whole = shapely.multilinestrings(self.section.fault_shapes)
        strip = shapely.buffer(whole, _ON_FAULT, cap_style="square", join_style="bevel")
        return shapely.to_wkb(strip), shapely.STRtree(as_line(ends)), ends

    def _across_faults(self, z: Complex) -> Complex:
        """For points on a fault, a small step across it; zero for the rest."""
        strip, tree, ends = self._fault_segments
        # A prepared geometry must not be shared between threads, so each call makes its own.
        strip = shapely.from_wkb(strip)
        shapely.prepare(strip)
        found = np.flatnonzero(shapely.intersects_xy(strip, z.real, z.imag))
        offset = np.zeros(len(z), complex)
        if len(found):
            chord = np.diff(ends[tree.nearest(as_point(z[found]))])[:, 0]
            at_trace = self.section.ground.depth(z[found]) < SNAP
            offset[found] = _SIDE * np.where(at_trace, 1, 1j * chord / np.abs(chord))
        return offset
