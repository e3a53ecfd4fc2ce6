"""The operator: the matrix of the form a(w, v) for one space of polynomials, factorised.

The form is stated in this package's `__init__`. The faults play no part in it.
"""

import numpy as np
from scipy.linalg import lapack

from solver.arrays import Real, cache_blocks
from solver.methods.trefftz.cholesky import Cholesky, cholesky
from solver.methods.trefftz.space import Space

_PENALTY_MARGIN = 1.2  # over the least penalty that provably keeps the matrix positive definite
_SPRING = 1e6  # its stiffness over that of its patches, so it gives by a millionth of the motion
_LONG_FACE = 100.0  # in widths of its patches
_RIDGE = 1e-12  # on a sliver some basis functions can hardly be told apart; this holds them still


class Operator:
    def __init__(self, space: Space) -> None:
        self.space, self.layout = space, space.layout
        # Combinations of the basis functions whose stiffness within their patch is the identity,
        # and their values and tractions on the sides, of shape (sides, functions, points).
        self.combinations = _orthonormalising(space.stiffness, space.mean_modulus, space.rigid)
        self.value, self.traction = space.on_sides(self.combinations)
        self.share, self.penalty = self._nitsche_weights()
        if space.support is not None:  # the ground's support is a penalty on its motion
            self.penalty += space.support
        self._pressures = self._pressure_penalty()
        space.checkpoint()
        self.factors = Cholesky(self.layout.elimination, *self._blocks(), space.checkpoint)

    def _nitsche_weights(self) -> tuple[Real, Real]:
        """Each side's share in the mean traction on its face, and the penalty on a jump there.

        The basis has unit energy. So with |T| the length of the vector of its tractions at a point,
        the Cauchy-Schwarz inequality shows that the matrix is positive definite if

            penalty >= sum over the two sides of share^2 needed
            needed = |T| times the integral of |T| around the patch

        The least such penalty comes from share = other side's needed / sum of the two. The softer
        or thicker side then sets it, so contrasts and slivers do no harm.
        """
        space, faces = self.space, self.layout.faces
        # Rigid motions have no traction, and the pressure after them has a penalty of its own.
        others = self.traction[:, space.rigid + (space.pressure is not None) :]
        size = np.sqrt(np.einsum("sfp,sfp->sp", others, others)) + 1e-150
        size[faces.inner : len(faces.z)] = 0
        needed = size * faces.by_patch((size * space.weight).sum(axis=1))[faces.patch, None]
        other = faces.opposite(needed)
        share = other / (needed + other + 1e-300)
        penalty = _PENALTY_MARGIN * needed * share
        scale = self._spring_scale(penalty)
        return share * scale, penalty * scale

    def _pressure_penalty(self) -> Real | None:
        """Two densities on each inner row, one for each side's pressure.

        In nearly incompressible rock a pressure has a huge traction for its energy. A penalty of
        that size on the whole jump would lock the patches. So it gets a penalty of its own, which
        is the square of the integral over each face of the jump times such a density.
        """
        space, faces = self.space, self.layout.faces
        if space.pressure is None:
            return None
        length = faces.sides(faces.length[faces.face])
        perimeter = faces.by_patch(faces.side_weight.sum(axis=1))[faces.patch]
        factor = np.sqrt(_PENALTY_MARGIN * perimeter / length)[:, None]
        density = factor * self.share * self.traction[:, space.pressure]
        return np.stack([density[: faces.inner], density[len(faces.z) :]], axis=1)

    def _on_pressures(self, values: Real) -> Real:
        """The integrals of values on the inner rows times those densities, as (faces, n, 2)."""
        faces, inner = self.layout.faces, self.layout.faces.inner
        assert self._pressures is not None
        rows = values @ (self._pressures * self.space.weight[:inner, None]).mT
        return faces.by_inner_face(rows)

    def penalty_force(self, jump: Real) -> Real:
        """The force on each side with which the penalties oppose jumps: (sides, loads, points)."""
        faces, force = self.layout.faces, self.penalty[:, None] * jump
        if self._pressures is not None:
            by_row = self._on_pressures(jump[: faces.inner])[faces.face[: faces.inner]]
            force[: faces.inner] += (extra := by_row @ self._pressures)
            force[len(faces.z) :] -= extra
        return force

    def _spring_scale(self, penalty: Real) -> Real | float:
        """The factor on a face's terms, which is 1 except between two very long layers.

        There the penalty would drown, in rounding, the slight stiffness with which the layers move
        together. Scaling all the face's terms down alike joins them by a very stiff spring.
        """
        patches, faces, modulus = self.layout.patches, self.layout.faces, self.space.mean_modulus
        length, width = faces.sides(faces.length[faces.face]), patches.half_width[faces.patch]
        long = length > _LONG_FACE * (width + faces.opposite(width))
        if not long.any():
            return 1.0
        most = _SPRING * (modulus * patches.aspect + modulus.min())[faces.patch]
        most = ((most + faces.opposite(most)) / length)[:, None]
        return np.where(long[:, None], most / np.maximum(penalty, most), 1)

    def _blocks(self) -> tuple[Real, Real]:
        """The matrix has a block for each patch, and one for each face between two patches."""
        space, faces, value = self.space, self.layout.faces, self.value
        inner, rows = faces.inner, len(faces.z)
        # The terms on the faces are [v] times this for w, plus the same with v and w swapped.
        force = value * (self.penalty * space.weight / 2)[:, None]
        pull = (self.share * space.weight)[:, None]
        for block in cache_blocks(value):
            force[block] -= self.traction[block] * pull[block]
        if self._pressures is not None:
            weighted = self._pressures * space.weight[:inner, None] / 2
            for sides in slice(inner), slice(rows, None):
                force[sides] += self._on_pressures(value[sides])[faces.face[:inner]] @ weighted
        diagonal = faces.by_patch(force @ value.mT)
        strained = np.arange(value.shape[1]) >= space.rigid
        diagonal = diagonal + diagonal.mT + np.diag(strained)
        # The largest patch, which is the farthest out, holds the free rigid motions.
        diagonal[self.layout.patches.half_width.argmax()] += np.diag(~strained)
        coupling = force[:inner] @ value[rows:].mT
        for block in cache_blocks(coupling):
            coupling[block] += value[:inner][block] @ force[rows:][block].mT
        return diagonal, faces.by_inner_face(np.negative(coupling, out=coupling))


def _orthonormalising(stiffness: Real, modulus: Real, rigid: int) -> Real:
    """The inverse of each stiffness's Cholesky factor. Rigid motions are scaled by the modulus."""
    # Of two mirrored entries, that from the smaller traction has lost less to cancellation.
    diagonal = stiffness.diagonal(axis1=1, axis2=2)
    stiffness = np.where(diagonal[:, None] <= diagonal[:, :, None], stiffness, stiffness.mT)
    stiffness[:, :rigid], stiffness[:, :, :rigid] = 0, 0
    diagonal = np.einsum("pff->pf", stiffness)  # a view
    diagonal[:, :rigid] = modulus[:, None]
    diagonal += _RIDGE * np.abs(diagonal).clip(1e-200)
    try:
        roots = np.linalg.cholesky(stiffness)
    except np.linalg.LinAlgError:
        roots = np.array([cholesky(matrix) for matrix in stiffness])
    for upper in (roots := np.ascontiguousarray(roots)).mT:  # in Fortran's order, so in place
        lapack.dtrtri(upper, overwrite_c=1)
    return roots
