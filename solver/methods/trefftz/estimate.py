"""How wrong a trained network is, and where.

A small loss proves nothing, so the error on the ground is estimated from the residuals, in units
of u. On a face they are the jump in u, and the running sum of unbalanced force over the modulus.
The estimate has two parts. The near part is the largest residual at or just under the ground. The
remote part comes by reciprocity: the network is also trained for unit forces on the ground, and
the error in u under such a force is the sum, over all faces, of the products of the two residuals.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from solver.arrays import Complex, Real
from solver.geometry.corners import Corners
from solver.methods.trefftz.layout.quadrature import ORDER
from solver.methods.trefftz.load import Load
from solver.methods.trefftz.operator import Operator
from solver.methods.trefftz.solve import Response, solve_adjoint

# Safety factors, set on random sections: see docs/methods.md.
_NEAR, _NEAR_PDE, _REMOTE = 1.4, 1.0, 3.0
_INSIDE = 1.8  # tolerances allowed for a residual inside the rock
_RUNNING = np.triu(np.ones((ORDER, ORDER)))
_PROBES = 5  # places on the ground at which the remote part is measured


def allowed_strain_error(tolerance: float) -> float:
    """The relative error in strain along the ground that goes with a tolerance in u."""
    return 0.015 * (tolerance / 1e-3) ** 0.5


@dataclass(frozen=True, eq=False)
class Excess:
    """Errors over their allowances. A patch with one above 1 must be refined."""

    on_faces: Real  # of each patch
    worst: Complex  # where on its faces the residual is largest
    inside: Real

    @property
    def none(self) -> bool:
        return bool(max(self.on_faces.max(), self.inside.max()) <= 1)


@dataclass(frozen=True, eq=False)
class Estimate:
    error: float  # of u along the ground
    losses: dict[str, float]
    excess: Callable[[], Excess]  # worked out only for a network that may still grow


@dataclass(frozen=True, eq=False)
class _Residuals:
    """Each has the shape (rows, loads, points), but for `pde`, which is (patches, loads)."""

    jump: Real
    strain: Real  # the unbalanced traction over the modulus
    drift: Real  # its running sum along each face
    pde: Real


class _Parts(NamedTuple):
    """What the estimate is made of."""

    local: Real  # the residual at each point of the faces
    on_faces: Real  # how much of it reaches the ground, by row
    in_patches: Real
    products: Real  # for each face and then each patch, by probe
    fixed: float

    @property
    def near(self) -> float:
        return float(max(self.on_faces.max(), self.in_patches.max()))

    @property
    def remote(self) -> float:
        return float(self.products.sum(axis=0).max())


class Estimator:
    """Judges any load on one set of patches."""

    def __init__(self, operator: Operator, corners: Corners) -> None:
        self.operator = operator
        self._patches, self._faces = patches, faces = operator.layout.patches, operator.layout.faces
        rows, ground = len(faces.z), patches.section.ground
        modulus = operator.modulus * (self._firmness()[faces.patch, None])
        own, other = modulus[:rows], faces.opposite(modulus)[:rows]
        self._stiff, self._soft = own + other, own * other / (own + other)
        far = np.maximum(np.abs(faces.z.real), -faces.z.imag)
        self._within = far < 0.9999 * patches.section.frame.reach
        self._on_ground = (np.arange(rows) >= faces.inner)[:, None] & self._within
        length = 2 * patches.half_length[faces.patch]
        self._larger = length >= 0.5 * faces.opposite(length)
        length[: faces.inner] = np.minimum(length[: faces.inner], length[rows:])
        self._size = size = length[:rows, None]
        # How much of a residual reaches the ground: it fades within a fraction of its patch.
        self._felt = size / (size + 20 * ground.depth(faces.z).clip(0)) * self._within
        # Beside a sharp corner, much of the error lies nearer to it than any point.
        bend = corners.bend_near(faces.z[:, [0, -1]], 0.05 * size).max(axis=1)
        self._unseen = 1 + 3 * (bend - 0.3).clip(0)
        # Where the modulus varies, the residual inside adds to that on the faces.
        self._unseen += 0.35 * patches.varying[faces.patch[:rows]]
        width = 2 * patches.half_width
        self._pde_felt = width / (width + (2 * ground.depth(patches.centre) - width).clip(0))
        self._sensitivity = self._energies(self._residuals(solve_adjoint(operator, self._probes())))
        unseen = np.maximum.reduceat(self._unseen, faces.first_rows)
        self._sensitivity[: len(unseen)] *= unseen[:, None]

    def __call__(self, response: Response, load: Load) -> Estimate:
        section, residuals = load.section, self._residuals(response)
        local = np.abs(residuals.drift[:, 0]) + np.abs(residuals.jump[:, 0])
        on_faces = _NEAR * self._unseen * (local * self._felt).max(axis=1)
        in_patches = _NEAR_PDE * residuals.pde[:, 0] * self._pde_felt
        in_patches *= np.linalg.norm(in_patches) / (in_patches.max() + 1e-300)  # they add at random
        products = _REMOTE * self._energies(residuals) * self._sensitivity
        # The boxes leave detail in the modulus in proportion to the tolerance.
        fixed = section.sampling_error + 0.1 * section.tolerance * bool(self.operator.varying)
        parts = _Parts(local, on_faces, in_patches, products, fixed)
        excess = partial(self._excess, parts, residuals, load)
        return Estimate(parts.near + parts.remote + fixed, self._losses(residuals), excess)

    def _excess(self, parts: _Parts, residuals: _Residuals, load: Load) -> Excess:
        section, faces, near, remote = load.section, self._faces, parts.near, parts.remote
        local, on_faces, in_patches, products, fixed = parts
        # Each part may take what the other leaves of the tolerance, and at least its own share.
        budget = section.tolerance - fixed
        near_allowed = max(budget - remote, 0.6 * budget)
        remote_allowed = max(budget - near, 0.4 * budget)
        inside_allowed = _INSIDE * section.tolerance
        # The residual at a singular point never vanishes; it only has to be confined.
        inside = (local * self._within).max(axis=1) * (self._size / (self._size + 0.05))[:, 0] ** 2
        by_row = np.maximum(on_faces / near_allowed, inside / inside_allowed)
        by_patch = np.maximum(in_patches / near_allowed, residuals.pde[:, 0] / inside_allowed)
        if remote > remote_allowed:
            blame = _blame(products.max(axis=1), remote_allowed / remote)
            peak = local.max(axis=1)
            peak /= np.maximum.reduceat(peak, faces.first_rows)[faces.face] + 1e-300
            by_row = np.maximum(by_row, blame[faces.face] * peak)
            by_patch = np.maximum(by_patch, blame[len(faces.first_rows) :])
        strain = self._strain_errors(residuals, load)
        if strain.sum() > 1:
            by_row = np.maximum(by_row, _blame(strain, 1 / strain.sum()))

        worst = faces.z[np.arange(len(local)), local.argmax(axis=1)]
        return Excess(*self._by_patch(by_row, worst), by_patch)

    def _firmness(self) -> Real:
        """The share of its modulus that a patch opposes to a force. A plate on mud gives way."""
        faces, patches, modulus = self._faces, self._patches, self.operator.mean_modulus
        beside = faces.opposite(modulus[faces.patch])
        length = faces.sides(faces.weight.sum(axis=1)) * (beside > 0)
        support = np.bincount(faces.patch, beside * length) / (
            np.bincount(faces.patch, length) + 1e-300
        )
        return np.minimum(1, 3 * patches.half_width / patches.half_length + support / modulus)

    def _by_patch(self, excess: Real, place: Complex) -> tuple[Real, Complex]:
        """The worst of each patch's rows. The larger of two patches is to blame for their face."""
        faces = self._faces
        by_side = faces.sides(excess) * np.where(self._larger, 1, 0.3)
        order = np.lexsort((by_side, faces.patch))
        worst = order[np.append(np.diff(faces.patch[order]) != 0, True)]
        return by_side[worst], faces.sides(place)[worst]

    def _probes(self) -> Real:
        """Unit forces on stretches of ground, each balanced by half a unit at each far end."""
        faces = self._faces
        length = np.bincount(faces.face, (faces.weight * self._on_ground).sum(axis=1))
        ground = np.flatnonzero(length)
        x = np.where(self._on_ground, faces.z.real, -np.inf).max(axis=1)
        ground = ground[np.argsort(np.maximum.reduceat(x, faces.first_rows)[ground])]
        # Even steps through the faces gather the probes where the patches are small.
        chosen = ground[(len(ground) * np.linspace(0.25, 0.75, _PROBES)).astype(int)]
        force = np.zeros((len(length), _PROBES))
        force[chosen, np.arange(_PROBES)] = 1
        force[ground[[0, -1]]] -= 0.5
        force[ground] /= length[ground, None]
        return faces.sides(force[faces.face, :, None] * self._on_ground[:, None])

    def _residuals(self, response: Response) -> _Residuals:
        faces = self._faces
        rows, inner = len(faces.z), faces.inner
        value, traction = response.value, response.traction
        jump, strain = np.zeros_like(value[:rows]), traction[:rows].copy()
        jump[:inner] = value[:inner] - value[rows:]
        strain[:inner] += traction[rows:]
        strain /= self._stiff[:, None]
        # The force from the start of its face to each point, less half of the face's total.
        force = strain * faces.weight[:, None]
        running = (force.reshape(-1, ORDER) @ _RUNNING).reshape(force.shape)
        by_face = np.add.reduceat(running[:, :, -1], faces.first_rows)
        before = np.cumsum(running[:, :, -1], axis=0) - running[:, :, -1]
        before -= (np.cumsum(by_face, axis=0) - by_face / 2)[faces.face]
        return _Residuals(
            jump, strain, running - force / 2 + before[:, :, None], response.interior_error
        )

    def _energies(self, residuals: _Residuals) -> Real:
        """The root of the energy of the residuals on each face, and then in each patch."""
        weight, first = self._faces.weight, self._faces.first_rows
        total = np.einsum("rlp,rp->rl", residuals.drift**2, self._stiff * weight)
        total += np.einsum("rlp,rp->rl", residuals.jump**2, self._soft * weight)
        size = np.maximum(np.add.reduceat(weight.sum(axis=1), first), self._size[first, 0] / 2)
        inside = residuals.pde**2 * self.operator.mean_modulus[:, None]
        return np.sqrt(np.concatenate([np.add.reduceat(total, first) / size[:, None], inside]))

    def _strain_errors(self, residuals: _Residuals, load: Load) -> Real:
        """Each row's part of the squared error of strain on the ground, over what is allowed.

        The strain that the network leaves across the ground measures its error along it. At a
        corner strain is infinite, so the smallest patches are let be.
        """
        faces, errors = self._faces, np.zeros(len(self._faces.z))
        outer = slice(faces.inner, None)
        weight = (faces.weight * (self._size > 0.003))[outer] * load.strain_weight(faces.z[outer])
        errors[outer] = (weight * residuals.strain[outer, 0] ** 2).sum(axis=1)
        return errors / allowed_strain_error(load.section.tolerance) ** 2

    def _losses(self, residuals: _Residuals) -> dict[str, float]:
        """Mean squares, by the paper's names. Seams join patches of one region."""
        faces, patches = self._faces, self._patches
        region = patches.region[faces.patch]
        same = region[: faces.inner] == region[len(faces.z) :]
        jump, drift = residuals.jump[: faces.inner], residuals.drift[: faces.inner]
        terms = {
            "PDE": residuals.pde[patches.varying],
            "FS": residuals.drift[:, 0][self._on_ground],
            "MB-u": jump[~same],
            "MB-T": drift[~same],
            "seams": np.append(jump[same], drift[same]),
        }
        return {name: float(np.vdot(v, v) / v.size) for name, v in terms.items() if v.size}


def _blame(terms: Real, share: float) -> Real:
    """An excess for enough of the largest terms of a sum to cut it to well under `share`."""
    ranked = np.sort(terms)
    kept = np.searchsorted(np.cumsum(ranked), ranked.sum() * max(0.4 * share, 0.03))
    first = ranked[min(kept, len(ranked) - 1)]
    least = min(first, ranked[-1] * 0.4 * share) + 1e-300
    return np.where(terms >= first, terms / least, 0) ** 0.7 * 1.001
