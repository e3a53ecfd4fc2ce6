"""A model as the methods see it: checked, scaled, and cut into polylines and regions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import shapely

from solver.arrays import Complex, Index, Mask, Real, as_line, consecutive, slices
from solver.budget import Check, never_stop
from solver.geometry import checks, far_box
from solver.geometry.adjacency import Segments, shared_segments
from solver.geometry.curves import Allowance
from solver.geometry.faults import FaultLine, fault_lines
from solver.geometry.findings import ABOVE_GROUND, Findings
from solver.geometry.frame import SNAP, Frame, GroundLine
from solver.geometry.laws import FormulaLaw
from solver.geometry.locating import Locator
from solver.geometry.modulus import Region
from solver.geometry.sampling import Sampler, has_splines
from solver.model import limits
from solver.model.schema import SLIPS, Fault, Model

_SLIP_SHARE = 0.2  # of the tolerance: the largest error of a slip formula as a table


@dataclass(frozen=True, eq=False)
class Section:
    """Lengths are in fault depths (see Frame), and slip and u in largest slips."""

    model: Model
    frame: Frame
    ground: GroundLine
    faults: tuple[FaultLine, ...]
    regions: tuple[Region, ...]
    largest_slip: float  # in the model's unit; 0 if nothing slips
    sampler: Sampler
    poisson_regions: tuple[Region, ...]  # with dip-slip, the same regions with 1 / (1 - nu)
    viscosity_regions: tuple[Region, ...]  # with viscous rock, the same with the viscosity
    in_plane: bool = False  # a method is to solve for ux and uy, and not for u
    unrelaxed: "Section | None" = (
        None  # if the moduli are those at a Laplace variable, their source
    )
    buoyancy: float = 0.0  # in the plane, the ground's traction is -this uy for each unit of x
    judged: float = np.inf  # the tolerance holds within this distance of the origin
    datum: float = np.inf  # the motion sums to zero on the ground this far to the left and right
    slack: float = 1.0  # a factor on the tolerance for the mesh, which leaves the load as it is
    focus: tuple[Complex, Real] | None = None  # points, and the largest cell that each may have

    @property
    def property_regions(self) -> tuple[Region, ...]:
        """The regions, once for each property of the rock that the problem depends on."""
        if source := self.unrelaxed:  # so that one mesh suits every value of the variable
            elastic = replace(source, in_plane=self.in_plane)
            return elastic.property_regions + source.viscosity_regions
        return self.regions + self.poisson_regions * self.in_plane

    @property
    def by_property(self) -> list["Section"]:
        """For the modulus and each other property, a section that has it as its modulus."""
        each = self.property_regions
        others = (each[part] for part in slices(len(each), len(self.regions)))
        return [self, *(replace(self, regions=r) for r in others if r != self.regions)]

    @property
    def components(self) -> int:
        """Of the displacement that a method is to solve for."""
        return 2 if self.in_plane else 1

    @property
    def has_gravity(self) -> bool:
        return self.in_plane and self.buoyancy > 0

    @cached_property
    def varying(self) -> Mask:
        """For each region, whether any of those properties varies within it."""
        uniform = np.array([region.uniform for region in self.property_regions])
        return np.asarray(~uniform.reshape(-1, len(self.regions)).all(axis=0))

    @property
    def modulus_varies(self) -> bool:
        """Within any region."""
        return not all(region.uniform for region in self.regions)

    @property
    def polygons(self) -> Any:
        return np.array([region.polygon for region in self.regions])

    @property
    def painted(self) -> Mask:
        return np.array([bool(region.strokes) for region in self.regions])

    @property
    def landmarks(self) -> Complex:
        return np.concatenate([region.landmarks for region in self.regions])

    @property
    def is_half_space(self) -> bool:
        """Whether the ground is level and the rock uniform, so that closed forms are exact."""
        if self.varying.any() or not self.ground.level or self.has_gravity:
            return False
        values = np.reshape([r.base for r in self.property_regions], (-1, len(self.regions)))
        moduli = {region.base for region in self.regions}
        return len(moduli) == 1 and bool((values == values[:, :1]).all())

    @property
    def tolerance(self) -> float:
        """The error in u for which the curves and the slip were sampled, times any slack."""
        return self.sampler.tolerance * self.slack

    @property
    def sampling_error(self) -> float:
        """What polylines in place of splines and slip formulas may add to the error in u."""
        tabulated = any(
            isinstance(getattr(f, key), str) for f in self.model.faults for key in SLIPS
        )
        return self.tolerance * (0.2 * has_splines(self.model) + _SLIP_SHARE * tabulated)

    @property
    def far_box_error(self) -> float:
        """What cutting the half-plane off at the far box may add to the error in u."""
        frame, faults = self.frame, float(np.abs(self.fault_ends).max(initial=0))
        of_plate = far_box.truncation_error(frame.extent, frame.reach, frame.plate_decay)
        return max(far_box.truncation_error(faults, frame.reach), of_plate, frame.wedge_error)

    @cached_property
    def datum_points(self) -> Complex:
        """The two points of the ground that set the free constant."""
        x = np.array([-1, 1]) * min(self.datum, self.frame.reach)
        return self.on_ground(x)

    @cached_property
    def fault_ends(self) -> Complex:
        """The scaled tips and traces of all the faults."""
        return self.ends_of_kind("tip", "trace")

    @property
    def fault_shapes(self) -> Any:
        """Shapely's line for each of the faults."""
        return np.array([as_line(line.vertices) for line in self.faults])

    def ends_of_kind(self, *kinds: str) -> Complex:
        return np.array([z for line in self.faults for z in line.ends_of_kind(*kinds)], complex)

    def jumps(self, line: FaultLine) -> Any:
        """In the displacement to be solved for, at the start and end of each piece: two rows."""
        return line.jump if self.in_plane else consecutive(line.slip).T

    def steps(self, line: FaultLine) -> tuple[Complex, Any]:
        """A fault's buried ends and the corners at which its jump turns, with the changes there."""
        start, end = self.jumps(line)
        step = np.concatenate([start[:1], start[1:] - end[:-1], -end[-1:]])
        found = step != 0
        found[[0, -1]] = [kind == "tip" for kind in line.ends]
        return line.points[found], step[found]

    @cached_property
    def slipping(self) -> list[FaultLine]:
        """The faults that have a jump in the displacement to be solved for."""
        return [line for line in self.faults if self.jumps(line).any()]

    @cached_property
    def tips(self) -> dict[complex, Any]:
        """Where the jump changes at once, and by how much. Faults that join may hand it on."""
        tips: dict[complex, Any] = defaultdict(float)
        for line in self.slipping:
            for z, step in zip(*self.steps(line), strict=True):
                tips[complex(z)] += step
        return tips

    def span(self, margin: float) -> tuple[float, float]:
        """The model's range of x that holds the faults and `margin` fault depths on each side."""
        frame = self.frame
        z = np.concatenate([line.vertices for line in self.faults])
        x = z.real[np.abs(z) < frame.reach]
        ends = frame.unscaled(np.array([x.min() - margin, x.max() + margin], complex)).real
        return float(ends[0]), float(ends[1])

    def elevation(self, x: Real) -> Real:
        """The ground's y at x, both in the model's lengths."""
        origin, length = self.frame.origin, self.frame.length
        return self.ground.height((x - origin.real) / length) * length + origin.imag

    @cached_property
    def edges(self) -> Segments:
        """The regions' sides. Those with nothing on their right are the ground and the far box."""
        return shared_segments(self.polygons)

    @cached_property
    def outlines(self) -> shapely.MultiLineString:
        """The same sides as lines, each once."""
        return shapely.multilinestrings(self._lines[0])

    @cached_property
    def contacts(self) -> np.ndarray:
        """The lines between two regions, from junction to junction."""
        lines, right = self._lines
        return lines[right >= 0]

    @cached_property
    def _lines(self) -> tuple[np.ndarray, Index]:
        return self.edges.lines()

    def in_rock(self, z: Complex) -> Complex:
        """Scaled points, with those on or over the ground or past the far box moved just inside."""
        limit = self.frame.reach * (1 - 1e-9)
        x = z.real.clip(-limit, limit)
        return x + 1j * z.imag.clip(-limit, self.ground.height(x) - 1e-3 * SNAP)

    def on_ground(self, x: Real) -> Complex:
        """The points just under the ground at some scaled x."""
        return self.in_rock(x + 1j * self.ground.top)

    def region_of(self, z: Complex) -> Index:
        """The index of the region at each scaled point, or under it if it is in the air."""
        if len(self.regions) == 1:
            return np.zeros(z.shape, dtype=int)
        return self._locator(self.in_rock(z).ravel()).reshape(z.shape)

    @cached_property
    def _locator(self) -> Locator:
        return Locator(self.polygons)

    def modulus(self, z: Complex, region: Index | None = None, check: Check = never_stop) -> Real:
        """In the model's unit, at scaled points; in the given regions, if they are known."""
        constants, first_alike = self._moduli
        if not first_alike.any():  # one law holds everywhere
            return self.regions[0].modulus(z, check)
        region = self.region_of(z) if region is None else region
        values, group = constants[region] + np.zeros(z.shape), first_alike[region]
        for index in np.bincount(group[group >= 0]).nonzero()[0]:
            inside = np.broadcast_to(group == index, z.shape)
            values[inside] = self.regions[index].modulus(z[inside], check)
        return values

    @cached_property
    def _moduli(self) -> tuple[Real, Index]:
        """Each region's constant modulus, or else the first region with the same law and paint."""
        first: dict[object, int] = {}
        alike = [
            -1 if region.uniform else first.setdefault((region.base, *map(id, region.strokes)), k)
            for k, region in enumerate(self.regions)
        ]
        return np.array([r.base if r.uniform else 0.0 for r in self.regions]), np.array(alike)

    @cached_property
    def as_stated(self) -> "Section | None":
        """With any formulas' own values, also where the methods take the rock as rigid or void."""
        regions = tuple(
            replace(r, base=r.base.stated) if isinstance(r.base, FormulaLaw) else r
            for r in self.regions
        )
        return None if regions == self.regions else replace(self, regions=regions)

    def poisson(self, z: Complex, region: Index | None = None, check: Check = never_stop) -> Real:
        """Poisson's ratio at scaled points, in a model with dip-slip."""
        region = self.region_of(z) if region is None else region
        most = 0.5 if self.unrelaxed else limits.POISSON
        return (1 - 1 / self._for_poisson.modulus(z, region, check)).clip(0, most)

    @cached_property
    def _for_poisson(self) -> "Section":
        return replace(self, regions=self.poisson_regions)

    def viscosity(self, z: Complex) -> Real:
        """In Pa s: the Maxwell element's, or else the transient one's. Elastic rock has inf."""
        if not self.viscosity_regions:
            return np.full(z.shape, np.inf)
        region = self.region_of(z)
        steady = replace(self, regions=self.viscosity_regions).modulus(z, region)
        transients = (self.model.materials[each.material].transient for each in self.regions)
        transient = np.array([each.viscosity if each else np.inf for each in transients])
        return np.where(steady < np.inf, steady, transient[region])

    def with_tolerance(self, tolerance: float) -> "Section":
        """The same polylines, for a method to solve to another tolerance."""
        return replace(self, sampler=replace(self.sampler, tolerance=tolerance))

    def with_faults(self, faults: Sequence[Fault]) -> "Section":
        """Other faults in the same rock and the same frame."""
        model = self.model.replace(faults=tuple(faults))
        findings = Findings(model)
        checks.check_faults(model, findings)
        findings.raise_any()
        allowance = self.sampler.allowance(faults)
        lines, slip = faults_in_rock(self.sampler, allowance, self.ground, findings)
        findings.raise_any()
        return replace(self, model=model, faults=lines, largest_slip=slip)


def faults_in_rock(
    sampler: Sampler,
    allowance: Allowance,
    ground: GroundLine,
    findings: Findings,
    check: Check = never_stop,
) -> tuple[tuple[FaultLine, ...], float]:
    """The faults' parts in the rock, and the largest slip, by which theirs is divided."""
    lines: list[FaultLine] = []
    for index, fault in enumerate(findings.model.faults):
        check()
        listed, known = sampler.polyline(fault, allowance), len(findings.problems)
        error = _SLIP_SHARE * sampler.tolerance
        parts = fault_lines(index, listed, sampler.frame, ground, error, findings)
        if not parts and len(findings.problems) == known:
            findings.add("faults", index, ABOVE_GROUND, fault.points[0])
        lines += parts
    largest = max((float(np.hypot(f.slip, f.dip_slip).max()) for f in lines), default=0.0)
    unit = largest or 1
    return tuple(replace(f, slip=f.slip / unit, dip_slip=f.dip_slip / unit) for f in lines), largest
