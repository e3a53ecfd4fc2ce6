"""What a polynomial solution leaves unbalanced, in units of u.

On a face there are two residuals: the jump in u, and the unbalanced traction. The running integral
of that traction, over the stiffness of the rock around it, is the displacement that it can cause.
"""

from dataclasses import dataclass

import numpy as np

from solver.arrays import Real
from solver.methods.trefftz.layout.quadrature import ORDER
from solver.methods.trefftz.operator import Operator
from solver.methods.trefftz.solve import Response

_MOMENT = 4.0  # the error in u for each unit of a residual's moment; set on random sections
_PAINT_IN_PLANE = 3.0  # times that under paint in the plane; set on random sections too
_RELIEF_IN_PLANE = 1.5  # and under relief, whose vertices put kinks in a formula of depth
_MILD = 1.5  # a contrast within a patch whose root is under this does not add to an error across it
_RUNNING_SUM = np.triu(np.ones((ORDER, ORDER))) - np.eye(ORDER) / 2
_SLENDER = 3.0  # length over width beyond which a patch needs its neighbours to be stiff
_MOST_LAYERS = 64  # through which that support is followed


@dataclass(frozen=True, eq=False)
class Residuals:
    """Their sizes, by load. The first load is the faults."""

    jump: Real  # (rows, loads, points)
    strain: Real  # (rows, points), for the faults: the unbalanced traction over the stiffness
    force: Real  # its running integral along each face: the displacement that it can cause
    interior: Real  # (patches, loads)


class ResidualNorms:
    """Measures the residuals of any response of one operator."""

    def __init__(self, operator: Operator) -> None:
        self._operator, faces = operator, operator.layout.faces
        rows, length = len(faces.z), 2 * operator.layout.patches.half_length[faces.patch]
        self.size = length[:rows].copy()  # of the smaller patch beside each row
        self.size[: faces.inner] = np.minimum(length[: faces.inner], length[rows:])
        self._share = _effective_share(operator)
        factor = self._share * operator.space.stiffening
        stiffness = operator.space.modulus * factor[faces.patch, None]
        own, other = stiffness[:rows], faces.opposite(stiffness)[:rows]
        # A force on a face meets its two sides in parallel, and a jump meets them in series.
        self._parallel, self._series = own + other, own * other / (own + other)

    def residuals(self, response: Response) -> Residuals:
        faces = self._operator.layout.faces
        rows, inner = len(faces.z), faces.inner
        value, traction = (
            v.reshape(len(v), -1, ORDER) for v in (response.value, response.traction)
        )
        jump, strain = np.zeros_like(value[:rows]), traction[:rows].copy()
        np.subtract(value[:inner], value[rows:], out=jump[:inner])
        strain[:inner] += traction[rows:]
        strain /= self._parallel[:, None]
        # The force from the start of its face to each point, less half of the face's total.
        force = strain * faces.weight[:, None]
        running: Real = (force.reshape(-1, ORDER) @ _RUNNING_SUM).reshape(force.shape)
        by_row = running[:, :, -1] + force[:, :, -1] / 2
        by_face = np.add.reduceat(by_row, faces.first_rows)
        before = by_row.cumsum(axis=0) - by_row - (by_face.cumsum(axis=0) - by_face / 2)[faces.face]
        running += before[:, :, None]
        components = self._operator.space.components
        jump, strain, running = (
            _length(v.reshape(rows, -1, components, ORDER))
            for v in (jump, strain[:, :components], running)
        )
        return Residuals(jump, strain[:, 0], running, self._interior(response))

    def _interior(self, response: Response) -> Real:
        """The error in u that the residual inside each patch may cause there."""
        patches, varying = self._operator.layout.patches, self._operator.space.varying
        error = np.zeros((len(patches), response.value.shape[1]))
        if varying and response.moments is not None:
            rows, moments = varying.patch, np.abs(response.moments)
            # A force that changes across a slender patch is met by its whole length. One that does
            # not change across it stretches the patch like a bar.
            across = patches.aspect[rows, None] * moments.max(axis=2)
            along = moments[:, :, varying.lengthwise].max(axis=2) / self._share[rows, None]
            mean = self._operator.space.mean_modulus[rows, None]
            # u changes most where the rock is soft.
            softer = np.sqrt(mean * self._operator.space.least_modulus[:, None])
            error[rows] = _MOMENT * np.maximum(
                across / np.minimum(mean, _MILD * softer), along / softer
            )
            section = self._operator.space.section
            painted = (section.unrelaxed or section).painted
            error[painted[patches.region] & section.in_plane, 0] *= _PAINT_IN_PLANE
            if section.in_plane and not section.ground.level:
                error[~painted[patches.region], 0] *= _RELIEF_IN_PLANE
            error[rows, 0] += response.quadrature_error / softer[:, 0]
        return error

    def energy_norms(self, residuals: Residuals) -> Real:
        """The root of the residuals' energy on each face, and then in each patch."""
        faces = self._operator.layout.faces
        weight, first = faces.weight, faces.first_rows
        total = np.einsum("rlp,rp->rl", residuals.force**2, self._parallel * weight)
        total += np.einsum("rlp,rp->rl", residuals.jump**2, self._series * weight)
        size = np.maximum(faces.length, self.size[first] / 2)
        inside = residuals.interior**2 * self._operator.space.mean_modulus[:, None]
        return np.sqrt(np.concatenate([np.add.reduceat(total, first) / size[:, None], inside]))

    def mean_squares(self, residuals: Residuals) -> dict[str, float]:
        """By the names of Okazaki et al. (2022). Seams join patches of one region."""
        layout = self._operator.layout
        faces, region = layout.faces, layout.patches.region[layout.faces.patch]
        same = region[: faces.inner] == region[len(faces.z) :]
        jump, force = residuals.jump[: faces.inner, 0], residuals.force[: faces.inner, 0]
        terms = {
            "PDE": residuals.interior[layout.varying, 0],
            "FS": residuals.force[:, 0][layout.on_ground],
            "MB-u": jump[~same],
            "MB-T": force[~same],
            "seams": np.append(jump[same], force[same]),
        }
        return {name: float(np.vdot(v, v) / v.size) for name, v in terms.items() if v.size}


def _length(vectors: Real) -> Real:
    if vectors.shape[2] == 1:
        return np.abs(vectors[:, :, 0])
    return np.sqrt(np.einsum("rlcp,rlcp->rlp", vectors, vectors))


def _effective_share(operator: Operator) -> Real:
    """The share of its modulus with which each patch resists a force that varies along it.

    A slender patch resists little by itself, and otherwise by what lies behind its long sides.
    So a stiff plate on soft rock gives way, however many layers it has. For a patch i and each
    neighbour j, these are repeated until they settle:

        total_i = own_i + sum over j of support_ij
        support_ij = (share of i's length that touches j) min(mu_j, total_j - support_ji)
    """
    patches, faces = operator.layout.patches, operator.layout.faces
    modulus, pair = operator.space.mean_modulus, faces.pairs
    own = modulus * (_SLENDER * patches.aspect) ** operator.space.slenderness
    contact = faces.length[: pair.shape[1]] / (2 * patches.half_length[pair])
    support = np.zeros(pair.shape)  # that each patch of a pair has from the other
    for _ in range(_MOST_LAYERS):
        total = own + np.bincount(pair.ravel(), support.ravel(), len(own))
        offered = np.minimum(modulus[pair], total[pair] - support)
        before, support = support, contact * offered[::-1]
        if (support <= 1.1 * before).all():
            break
    return np.minimum(1, total / modulus)
