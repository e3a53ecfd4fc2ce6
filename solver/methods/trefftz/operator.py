"""The operator: the matrix of the form a(w, v) for one layout and one set of moduli, factorised.

The form is stated in this package's `__init__`. The faults play no part in it.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack

from solver.arrays import Complex, Index, Real
from solver.geometry import Section
from solver.methods.trefftz import monomials
from solver.methods.trefftz.cholesky import Cholesky, cholesky
from solver.methods.trefftz.interior import VaryingPatches
from solver.methods.trefftz.layout import Layout
from solver.methods.trefftz.layout.quadrature import ORDER, sum_rows
from solver.methods.trefftz.monomials import HARMONICS

_PENALTY_MARGIN = 1.2  # over the least penalty that provably keeps the matrix positive definite
_STIFFEST = 1e8  # a face over its patches: half of the digits for the spring, half for rounding
_RIDGE = 1e-12  # on a sliver some basis functions can hardly be told apart; this holds them still
_MODULUS_BLOCK = 12_000  # points between checks for Stop, since paint can be slow to evaluate


class Operator:
    """Moduli are divided by `unit`. Arrays over sides have a last axis for their Gauss points."""

    def __init__(self, layout: Layout, section: Section, checkpoint: Callable[[], None]) -> None:
        """`section` gives the moduli. Its regions must be those that the layout was cut from."""
        self.layout, patches, faces = layout, layout.patches, layout.faces
        z = faces.sides(faces.z)
        modulus = _modulus(section, z, patches.region[faces.patch], checkpoint)
        self.unit = modulus.max()
        self.modulus = modulus / self.unit  # on the sides
        self.mean_modulus = self._around(self.modulus) / self._around(np.ones(1))  # by patch

        # At each point of a side: s and t, and the same two parts of mu n. The derivative along
        # mu n is the traction.
        outward = faces.sides(faces.normal, -1) * self.modulus
        frames = np.stack(
            [*patches.coordinates(z, faces.patch), *patches.local(outward, faces.patch)]
        )
        self.varying = None
        if patches.varying.any():
            points = layout.interior
            inside = _modulus(section, points.z, patches.region[points.patch], checkpoint)
            self.varying = VaryingPatches(layout, inside / self.unit, frames, checkpoint)
        checkpoint()
        # The basis functions as (patches, HARMONICS, monomials), and on the sides.
        self.basis, self.value, self.traction = self._orthonormal_basis(frames)
        self.share, self.penalty = self._nitsche_weights()
        checkpoint()
        self.factors = self._factorised(checkpoint)

    def by_patch(self, values: Real) -> Real:
        """The sum over each patch's sides."""
        return sum_rows(values, self.layout.faces.patch, len(self.layout.patches))

    def _around(self, density: Real) -> Real:
        return self.by_patch((density * self.layout.faces.side_weight).sum(axis=1))

    def _orthonormal_basis(self, frames: Real) -> tuple[Real, Real, Real]:
        """Polynomials in equilibrium, whose stiffness within their patch is the identity."""
        patches, faces, varying = self.layout.patches, self.layout.faces, self.varying
        aspect = patches.half_width / patches.half_length
        basis = monomials.harmonics(aspect)
        uniform = np.flatnonzero(~patches.varying[faces.patch])
        owner = faces.patch[uniform]
        harmonic = monomials.harmonic_values_and_slopes(*frames[:, uniform], aspect[owner])
        # Green's identity gives the stiffness of harmonics from their values on the sides.
        by_side = (harmonic[0] * faces.side_weight[uniform, None]) @ harmonic[1].mT
        stiffness = sum_rows(by_side, owner, len(patches))
        if varying:
            rows = varying.patch
            basis[rows], stiffness[rows] = varying.trefftz_basis(basis[rows])
        change = _orthonormalising(stiffness, self.mean_modulus)
        basis = change @ basis
        value, traction = both = np.empty((2, len(faces.patch), HARMONICS, ORDER))
        both[:, uniform] = change[owner] @ harmonic
        if varying:
            value[varying.side], traction[varying.side] = varying.on_sides(basis[varying.patch])
        return basis, value, traction

    def _nitsche_weights(self) -> tuple[Real, Real]:
        """Each side's share in the mean traction on its face, and the penalty on a jump there.

        The basis has unit energy, so the size of its tractions bounds how far the terms in the mean
        traction can lower the energy. The penalty makes up for that. The softer or thicker side
        sets it, so contrasts and slivers do no harm.

        Between two very long layers that penalty would drown, in rounding, the slight stiffness
        with which they move together. There all the face's terms are scaled down alike, which
        joins the layers by a very stiff spring.
        """
        patches, faces = self.layout.patches, self.layout.faces
        size = np.sqrt(np.einsum("sfp,sfp->sp", self.traction, self.traction)) + 1e-150
        size[faces.inner : len(faces.z)] = 0
        needed = size * self._around(size)[faces.patch, None]
        other = faces.opposite(needed)
        share = other / (needed + other + 1e-300)
        penalty = _PENALTY_MARGIN * needed * share
        slightest = self.mean_modulus * patches.half_width / patches.half_length
        most = _STIFFEST * (slightest + self.mean_modulus.min())[faces.patch]
        most = ((most + faces.opposite(most)) / faces.sides(faces.length[faces.face]))[:, None]
        scale = most / np.maximum(penalty, most)
        return share * scale, penalty * scale

    def _factorised(self, checkpoint: Callable[[], None]) -> Cholesky:
        """The matrix has a block for each patch, and one for each face between two patches."""
        patches, faces, value = self.layout.patches, self.layout.faces, self.value
        inner, rows, weight = faces.inner, len(faces.z), faces.side_weight
        # The terms on the faces are [v] times this for w, plus the same with v and w swapped.
        force = value * (self.penalty * weight / 2)[:, None]
        force -= self.traction * (self.share * weight)[:, None]
        diagonal = self.by_patch(force @ value.mT)
        diagonal = diagonal + diagonal.mT + np.diag(np.arange(HARMONICS) > 0)
        diagonal[np.abs(patches.centre).argmin(), 0, 0] += 1  # holds the free constant
        coupling = force[:inner] @ value[rows:].mT
        coupling += value[:inner] @ force[rows:].mT
        first = faces.first_rows[faces.first_rows < inner]
        coupling = -sum_rows(coupling, faces.face[:inner], len(first))
        return Cholesky(
            diagonal, coupling, faces.patch[first], faces.patch[rows + first], checkpoint
        )


def _modulus(section: Section, z: Complex, region: Index, checkpoint: Callable[[], None]) -> Real:
    """At rows of points that each lie in one region."""
    parts = []
    for rows in np.array_split(np.arange(len(z)), z.size // _MODULUS_BLOCK + 1):
        checkpoint()
        parts.append(section.modulus(z[rows], region[rows, None]))
    return np.concatenate(parts)


def _orthonormalising(stiffness: Real, modulus: Real) -> Real:
    """The inverse of each stiffness's Cholesky factor. The constant is scaled by the modulus."""
    # Of two mirrored entries, that from the smaller traction has lost less to cancellation.
    diagonal = stiffness.diagonal(axis1=1, axis2=2)
    stiffness = np.where(diagonal[:, None] <= diagonal[:, :, None], stiffness, stiffness.mT)
    stiffness[:, 0], stiffness[:, :, 0], stiffness[:, 0, 0] = 0, 0, modulus
    stiffness += np.eye(HARMONICS) * _RIDGE * np.abs(stiffness).clip(1e-200)
    return np.array([lapack.dtrtri(cholesky(matrix), lower=1)[0] for matrix in stiffness])
