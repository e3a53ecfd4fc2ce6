"""What the operator and the solve need to know of a physics: its polynomials and its load.

`antiplane` and `plane_strain` each fill this in. An array over the patches' sides has a last axis
that runs over the Gauss points of one component, and then over those of the next.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from solver.arrays import Complex, Index, Mask, Real, cache_blocks, run_starts
from solver.budget import Check
from solver.geometry import Section
from solver.methods.contract import Motion
from solver.methods.trefftz import monomials
from solver.methods.trefftz.interior import ParticularSolution, VaryingPatches
from solver.methods.trefftz.layout import Layout
from solver.methods.trefftz.layout.quadrature import HIGHEST_TERMS, ORDER
from solver.methods.trefftz.load import Load

_SLIP_QUADRATURE = 0.03  # the error for each unit of change in slip; set on random sections
_ALIASING = 0.08  # that for unit roughness times height times gradient; set on thin bands


@dataclass(frozen=True, eq=False)
class Source:
    """u_slip as a load on w."""

    value: Real  # on the sides: the part of u_slip that may differ between two patches
    traction: Real  # on the sides, outward
    particular: ParticularSolution | None
    motion: Callable[[Complex, Index], Motion]  # of u_slip, at points of the given patches


class Space(ABC):
    """The polynomials that are in equilibrium in each patch. Moduli are divided by `unit`."""

    components: int
    rigid: int  # the first so many basis functions are rigid motions
    slenderness: int  # a slender patch's least stiffness falls as this power of width over length
    pressure: int | None = None  # the basis function that is a pressure in incompressible rock
    stiffening: Real | float = 1.0  # by patch, the stiffness that a line force meets, over mu
    support: Real | None = None  # on the ground's sides, the traction that opposes unit motion
    varying: VaryingPatches | None = None
    basis: Real  # (patches, functions, monomials)
    stiffness: Real  # between the basis functions, within each patch
    _on_sides: list[tuple[slice, Real]]  # `_basis_on_sides` for each block of the uniform sides

    def __init__(self, layout: Layout, section: Section, checkpoint: Check) -> None:
        """`section` gives the moduli. Its regions must be those that the layout was cut from."""
        self.layout, self.section, self.checkpoint = layout, section, checkpoint
        faces = layout.faces
        self.weight = np.tile(faces.side_weight, self.components)
        modulus, inside = layout.modulus(section, checkpoint)
        self.unit = modulus.max()
        self.modulus = modulus / self.unit  # on the sides
        self.mean_modulus = faces.by_patch((self.modulus * faces.side_weight).sum(axis=1))
        self.mean_modulus /= faces.by_patch(faces.side_weight.sum(axis=1))
        uniform = layout.uniform_sides
        self.modulus[uniform] = self.mean_modulus[faces.patch[uniform], None]
        if layout.varying.any():
            points = layout.interior
            self._inside = inside / self.unit
            self._owner = np.searchsorted(layout.varying_patches, points.patch)
            self._first = run_starts(self._owner)  # row of each patch
            self.least_modulus = np.minimum.reduceat(self._inside.min(axis=1), self._first)
            s, t = layout.patches.coordinates(points.z, points.patch)
            self._powers = monomials.powers(np.array([s, t]), 2 * monomials.DEGREE - 2)

    @abstractmethod
    def source(self, load: Load) -> Source: ...

    def on_sides(self, change: Real) -> Real:
        """The values, then the tractions, of the combinations `change` of the basis functions.

        They take the place of the basis's own, which are large. So it can be called only once.
        """
        faces, uniform = self.layout.faces, self.layout.uniform_sides
        result = np.empty((2, len(faces.patch), change.shape[1], self.weight.shape[1]))
        while self._on_sides:
            block, own = self._on_sides.pop()
            if self.varying:
                result[:, uniform[block]] = change[faces.patch[uniform[block]]] @ own
            else:
                np.matmul(change[faces.patch[block]], own, out=result[:, block])
        if varying := self.varying:
            result[:, varying.side] = varying.on_sides(change[varying.patch] @ varying.basis)
        return result

    @abstractmethod
    def _basis_on_sides(self, sides: Index) -> Real:
        """Its values, then its tractions, in uniform rock: (2, sides, functions, points)."""

    @abstractmethod
    def _monomials_on_sides(self, sides: Index) -> Real:
        """Their values, then their tractions, in any rock: (2, monomials, sides, points)."""

    @abstractmethod
    def _monomial_stiffness(self) -> Real:
        """Between the monomials, within each varying patch."""

    def _complete(self, basis: Real) -> None:
        """Take the basis of uniform rock, and correct it in the patches that vary."""
        layout, self.basis = self.layout, basis
        count, uniform, self._on_sides = basis.shape[1], layout.uniform_sides, []
        by_side = np.empty((len(uniform), count, count))
        for block in cache_blocks(by_side):
            value, traction = own = self._basis_on_sides(uniform[block])
            self._on_sides.append((block, own))
            # Betti's identity gives the stiffness of functions in equilibrium from the sides alone.
            np.matmul(value * self.weight[uniform[block], None], traction.mT, out=by_side[block])
        self.stiffness = layout.by_uniform_patch(by_side)
        self.checkpoint()
        if len(rows := layout.varying_patches):
            on_sides = self._monomials_on_sides(layout.varying_sides)
            inside = self._monomial_stiffness()
            self.varying = VaryingPatches(layout, on_sides, inside, basis[rows], self.rigid)
            basis[rows], self.stiffness[rows] = self.varying.basis, self.varying.basis_stiffness()

    def _moments(self, densities: Real, degree: int) -> Real:
        """The integrals over each varying patch of some densities times s^i t^j, up to a degree."""
        s, t = self._powers[:, :, : degree + 1]
        weighted = s * (densities * self.layout.interior.weight)[:, :, None]
        return np.add.reduceat(weighted @ t.mT, self._first, axis=1)

    def _slope_products(self, moments: Real, first: int, second: int) -> Real:
        """`monomials.slope_products` in the varying patches."""
        halves = self.layout.patches.halves[:, self.layout.varying_patches]
        return monomials.slope_products(moments, halves, first, second)

    def _work(self, stress: Complex) -> Real:
        """The integrals of stress . grad(monomial), for one component's stress as x + iy."""
        parts = np.array(self.layout.patches.local(stress, self.layout.interior.patch))
        return monomials.work(*self._moments(parts, monomials.DEGREE - 1))

    def _particular(
        self, load: Load, work: Real, reference: Real, for_unit_modulus: Real, traction: Real
    ) -> ParticularSolution:
        """From the work of u_slip's stress less that in the reference rock, and its tractions."""
        assert self.varying
        side, references = self.varying.side, np.zeros(len(self.layout.patches))
        references[self.varying.patch] = reference
        in_reference = references[self.layout.faces.patch[side], None] * for_unit_modulus[side]
        work = work + self.varying.work_on_sides(in_reference)
        error = self._quadrature_error(load, references) + self._aliasing_error(load)
        return self.varying.particular_solution(work, traction[side], error)

    def _at_steepest(self, values: Real, steepness: Real) -> Real:
        """Each varying patch's reference value of a property: that where u_slip is steepest.

        u_slip is in equilibrium in uniform rock of that value, so only the difference from it does
        work inside the patch. That takes the pole of a fault's tip out of the integrand.
        """
        rows, reference = np.argsort(steepness.max(axis=1)), np.empty(len(self._first))
        reference[self._owner[rows]] = values[rows, steepness.argmax(axis=1)[rows]]
        return reference

    def _quadrature_error(self, load: Load, references: Real) -> Real:
        """The error in u, times the modulus, where a fault runs between the Gauss points.

        Across a fault, grad u_slip jumps by the slope of the slip. And the reference value takes
        out the pole of only one tip in a patch.
        """
        patches, (z, change) = self.layout.patches, load.slip_changes
        patch = patches.locate(z)
        excess = self.section.modulus(z, patches.region[patch]) / self.unit - references[patch]
        error: np.ndarray = np.bincount(
            patch, _SLIP_QUADRATURE * change * np.abs(excess), len(patches)
        )
        return error[self.layout.varying_patches]

    def _aliasing_error(self, load: Load) -> Real:
        """The same where Gauss points fall on a thin band, which then counts as a thick one.

        No residual need show that. But the modulus down a column of points then has a spike.
        """
        columns = self._inside.reshape(-1, ORDER, ORDER)
        z = self.layout.interior.z.reshape(columns.shape)
        steps = np.diff(columns)
        reversal = np.abs(steps).sum(axis=2) - np.abs(steps.sum(axis=2))  # 0 at a mere kink
        roughness = np.minimum(np.abs(columns @ HIGHEST_TERMS).max(axis=2), reversal)
        error = roughness * (z[..., -1] - z[..., 0]).imag * load.steepness(z[..., ORDER // 2])
        return _ALIASING * np.maximum.reduceat(error.max(axis=1), self._first)

    def _loaded_rows(self) -> Mask:
        """Between two patches of the same uniform rock, u_slip is in balance as it is."""
        patches, faces = self.layout.patches, self.layout.faces
        rows, region = len(faces.z), patches.region[faces.patch]
        loaded = patches.in_varying_region[faces.patch[:rows]]
        loaded[: faces.inner] |= region[: faces.inner] != region[rows:]
        loaded[faces.inner :] = True
        return loaded
