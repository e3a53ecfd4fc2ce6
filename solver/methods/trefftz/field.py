"""u = u_slip + w as a field that can be evaluated anywhere."""

from functools import cached_property

import numpy as np

from solver.arrays import Complex, Index, Real, as_rows
from solver.geometry import Section
from solver.methods.contract import Field, Motion, Progress
from solver.methods.trefftz import marking, monomials
from solver.methods.trefftz.estimate import Estimator, with_coarse_layout
from solver.methods.trefftz.layout.guess import coarseness
from solver.methods.trefftz.layout.quadrature import pack
from solver.methods.trefftz.load import Load
from solver.methods.trefftz.solve import solve
from solver.physics.dislocation import SERIES_ERROR, SlipField
from solver.threads import one_blas_thread

_BLOCK = 32_768  # points evaluated at a time
_COARSENING = 3.0  # boxes grow to this many times their distance from the faults


class HalfSpaceField(Field):
    """u_slip alone, which on level, uniform rock is the whole answer."""

    def __init__(self, section: Section) -> None:
        self._section = section

    @cached_property
    def _slip(self) -> SlipField:
        return SlipField(self._section)

    @staticmethod
    def suffices(section: Section) -> bool:
        uniform = all(r.uniform and r.base == section.regions[0].base for r in section.regions)
        return uniform and section.ground.level

    def progress(self) -> Progress:
        exact = self.suffices(self._section)
        error = self._section.sampling_error + SERIES_ERROR / 2 if exact else 1.0
        return Progress("trefftz", 1, self, {"PDE": 0.0, "FS": 0.0}, error, converged=exact)

    def respond(self, section: Section) -> Progress:
        return HalfSpaceField(section).progress()

    @one_blas_thread()
    def evaluate(self, z: Complex) -> Motion:
        # The free constant is set by the ground's two far ends.
        z = np.append(self._section.in_rock(self._section.ground.vertices[[0, -1]]), z)
        u, gradient = np.empty(len(z)), np.empty(len(z), complex)
        for first in range(0, len(z), _BLOCK):
            block = slice(first, first + _BLOCK)
            u[block], gradient[block] = self._evaluate(z[block])
        return Motion(u[None, 2:] - u[:2].mean(), as_rows(gradient[2:]).T[None])

    def _evaluate(self, z: Complex) -> tuple[Real, Complex]:
        return self._slip(z)

    def residual(self, z: Complex) -> Real:
        return np.zeros(len(z))


class TrefftzField(HalfSpaceField):
    """The solution for one load."""

    def __init__(self, estimator: Estimator, load: Load, laid_out_for: Load) -> None:
        super().__init__(load.section)
        self._laid_out_for = laid_out_for
        self._estimator, self._layout = estimator, estimator.operator.layout
        response = solve(estimator.operator, load)
        self._coefficients = response.coefficients[:, 0]
        self._load, self._estimate = load, estimator(response, load)

    def progress(self) -> Progress:
        error, count = self._estimate.error, len(self._layout.patches)
        if self._load is not self._laid_out_for:
            error = with_coarse_layout(error, self._coarseness())
        details = {"patches": count, "unknowns": count * monomials.HARMONICS}
        converged = error <= self._section.tolerance
        losses = self._estimator.norms.mean_squares(self._estimate.residuals)
        return Progress("trefftz", 1, self, losses, error, converged, "", details)

    def _coarseness(self) -> float:
        patches, load = self._layout.patches, self._load
        # Detail in the modulus was resolved less finely, the farther it lay from the old faults.
        moved = self._laid_out_for.distance(load.ends).max() * patches.varying.any()
        return max(coarseness(patches.tree, load), _COARSENING * float(moved))

    def excess(self) -> marking.Excess:
        return marking.excess(self._estimator, self._estimate, self._load, self._strain_share())

    def _strain_share(self) -> float:
        """The mean square of the ground's strain over that of u_slip. A stiff plate has little."""
        layout, faces = self._layout, self._layout.faces
        weight = faces.weight[faces.inner :] * self._load.strain_weight(faces.z[faces.inner :])
        rows = np.flatnonzero(weight.any(axis=1))
        weight, z, patch = (
            weight[rows],
            faces.z[faces.inner + rows],
            faces.patch[faces.inner + rows],
        )
        slopes = monomials.evaluate(
            self._with_slopes[patch, 1:], *layout.patches.coordinates(z, patch)
        )
        of_slip = self._load.slip.gradient(z.ravel()).reshape(z.shape)
        total = of_slip + layout.patches.gradient(*slopes.swapaxes(0, 1), patch[:, None])
        whole, part = ((weight * np.abs(g) ** 2).sum() + 1e-300 for g in (of_slip, total))
        return float(np.clip(part / whole, 1e-14, 1))

    @one_blas_thread()
    def respond(self, section: Section) -> Progress:
        return TrefftzField(self._estimator, Load(section), self._laid_out_for).progress()

    @cached_property
    def _with_slopes(self) -> Real:
        return np.stack([self._coefficients, *self._coefficients @ monomials.DERIVATIVES], axis=1)

    def _evaluate(self, z: Complex) -> tuple[Real, Complex]:
        patches = self._layout.patches
        u, gradient = super()._evaluate(z)
        patch = patches.locate(z)
        w, along, across = self._polynomials_at(self._with_slopes, z, patch)
        return u + w, gradient + patches.gradient(along, across, patch)

    def _polynomials_at(self, coefficients: Real, z: Complex, patch: Index) -> Real:
        patches = self._layout.patches
        width = int(np.clip(len(z) // len(patches), 4, 128))
        group, items, _ = pack(np.bincount(patch), width)
        items = np.argsort(patch, kind="stable")[items]
        s, t = (v.clip(-1.01, 1.01) for v in patches.coordinates(z[items], group))
        result = np.empty((coefficients.shape[1], len(z)))
        result[:, items] = monomials.evaluate(coefficients[group], s, t).swapaxes(0, 1)
        return result

    @one_blas_thread()
    def residual(self, z: Complex) -> Real:
        """div(mu grad u) / mu, times the square of the length that the polynomial resolves."""
        return np.concatenate([self._residual(b) for b in np.array_split(z, len(z) // _BLOCK + 1)])

    def _residual(self, z: Complex) -> Real:
        patches = self._layout.patches
        if not (len(z) and patches.varying.any()):
            return np.zeros(len(z))
        patch = patches.locate(z)
        second = self._coefficients @ (monomials.DERIVATIVES @ monomials.DERIVATIVES)
        along, across = self._polynomials_at(second.swapaxes(0, 1), z, patch)
        width = patches.half_width[patch]
        steps = 1e-4 * width * np.array([[1], [-1], [1j], [-1j]])
        log = np.log(self._section.modulus(z + steps, patches.region[patch]))
        slope = (log[0] - log[1] + 1j * (log[2] - log[3])) / (2 * steps[0].real)
        laplacian = along / patches.half_length[patch] ** 2 + across / width**2
        residual = laplacian + (slope * self._evaluate(z)[1].conj()).real
        return residual * (width / monomials.DEGREE) ** 2 * patches.varying[patch]

    def cells(self) -> Complex:
        segments = self._layout.patches.segments
        return np.stack([segments.start, segments.end], axis=1)

    def collocation_points(self) -> Complex:
        layout = self._layout
        sets = [layout.faces, layout.interior] if layout.patches.varying.any() else [layout.faces]
        return np.concatenate([points.z[points.weight > 0] for points in sets])
