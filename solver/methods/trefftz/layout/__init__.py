"""The layout: the patches and their Gauss points. It suits any moduli and any faults.

A tree of `boxes` cuts the regions into `patches`. Its first `guess` comes from the drawing, and
from the `detail` in the modulus. `quadrature` places the points.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solver.arrays import Mask
from solver.methods.trefftz.layout.patches import Patches
from solver.methods.trefftz.layout.quadrature import Faces, Interior, face_points, interior_points


@dataclass(frozen=True, eq=False)
class Layout:
    patches: Patches

    @cached_property
    def faces(self) -> Faces:
        return face_points(self.patches)

    @cached_property
    def interior(self) -> Interior:
        return interior_points(self.patches)

    @cached_property
    def in_section(self) -> Mask:
        """Which of the faces' points are not on the far box."""
        z = self.faces.z
        return np.maximum(np.abs(z.real), -z.imag) < 0.9999 * self.patches.section.frame.reach

    @cached_property
    def on_ground(self) -> Mask:
        return (np.arange(len(self.faces.z)) >= self.faces.inner)[:, None] & self.in_section
