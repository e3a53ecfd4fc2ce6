"""The layout: the patches and their Gauss points. It suits any faults.

A tree of `boxes` cuts the regions into `patches`. `quadrature` places the points.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from solver.arrays import Mask, Real, box_distance
from solver.budget import Check
from solver.geometry import Section
from solver.methods.trefftz.cholesky import Elimination
from solver.methods.trefftz.layout.patches import Patches
from solver.methods.trefftz.layout.quadrature import (
    NO_INTERIOR,
    ORDER,
    Interior,
    RowSum,
    face_points,
    interior_points,
)
from solver.methods.trefftz.monomials import HARMONICS

_EVEN = 0.03  # of the tolerance: rock that varies by a smaller share changes u by less than that


class Layout:
    def __init__(self, patches: Patches, checkpoint: Check) -> None:
        self.patches, self.faces = patches, face_points(patches)
        self.varying = patches.in_varying_region  # by patch: whether its own rock varies
        self.interior = interior_points(patches) if self.varying.any() else NO_INTERIOR
        self._modulus = on_sides, inside = self._sampled(patches.section, checkpoint)
        if self.varying.any():
            self.varying, points = self._uneven(on_sides, inside), self.interior
            for rock in patches.section.by_property[1:]:
                if rock.modulus_varies:
                    self.varying |= self._uneven(*self._sampled(rock, checkpoint))
            kept = self.varying[points.patch]
            self.interior = Interior(points.z[kept], points.weight[kept], points.patch[kept])
            self._modulus = on_sides, inside[kept]
        owner = self.faces.patch
        self.varying_patches = np.flatnonzero(self.varying)
        self.uniform_sides = np.flatnonzero(~self.varying[owner])
        order = np.argsort(owner, kind="stable")
        self.varying_sides = order[self.varying[owner[order]]]  # in the order of their patches

    def in_rock_of(self, section: Section, checkpoint: Check) -> "Layout":
        """For other moduli in the same regions, which may vary where these do not."""
        if section.property_regions == self.patches.section.property_regions:
            return self
        return Layout(replace(self.patches, section=section), checkpoint)

    def modulus(self, section: Section, checkpoint: Check) -> tuple[Real, Real]:
        """That of a section with the same regions: on the sides, and at the interior points."""
        own = section.regions is self.patches.section.regions
        return self._modulus if own else self._sampled(section, checkpoint)

    def _sampled(self, section: Section, checkpoint: Check) -> tuple[Real, Real]:
        faces, points = self.faces, self.interior
        z = np.concatenate([faces.sides(faces.z), points.z.reshape(-1, ORDER)])
        patch = np.concatenate([faces.patch, points.patch.repeat(ORDER)])
        values = section.modulus(z, self.patches.region[patch, None], checkpoint)
        return values[: len(faces.patch)], values[len(faces.patch) :].reshape(points.z.shape)

    def _uneven(self, on_sides: Real, inside: Real) -> Mask:
        """Far from a body or from paint the rock is often uniform after all, which is quicker."""
        uneven, one = np.zeros(len(self.patches), bool), np.zeros(len(self.patches))
        one[self.faces.patch] = 1 / on_sides[:, 0]  # by their inverses, as a viscosity may be inf
        allowed = _EVEN * self.patches.section.tolerance
        for values, patch in (1 / on_sides, self.faces.patch), (1 / inside, self.interior.patch):
            uneven[patch[(np.abs(values - one[patch, None]) > allowed * values).any(axis=1)]] = True
        return uneven

    @cached_property
    def elimination(self) -> Elimination:
        size = self.patches.section.components * HARMONICS
        return Elimination(len(self.patches), size, *self.faces.pairs)

    @cached_property
    def by_uniform_patch(self) -> RowSum:
        """The sum over each patch's uniform sides."""
        owner = self.faces.patch[self.uniform_sides]
        return RowSum(owner, len(self.patches)) if self.varying.any() else self.faces.by_patch

    @cached_property
    def in_section(self) -> Mask:
        """Which of the faces' points are not on the far box."""
        return box_distance(self.faces.z) < 0.9999 * self.patches.section.frame.reach

    @cached_property
    def on_ground(self) -> Mask:
        return (np.arange(len(self.faces.z)) >= self.faces.inner)[:, None] & self.in_section
