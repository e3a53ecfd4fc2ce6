"""The error in u along the ground, and the patches in which it arises.

The estimate is a sum of three parts.

    near      the largest residual at or just under the ground, and that at its two far ends
    remote    by reciprocity (a dual-weighted residual estimate): the problem is also solved for a
              unit force on the ground, and the error in u under that force is the sum, over all
              faces and patches, of the products of the two solutions' residuals
    fixed     what smaller patches cannot remove: polylines for splines, the far box, and bending

It is calibrated, not proved. Unless a line says otherwise, each factor below was set so that the
estimate exceeds the true error on the random sections of `tests/benchmarks/accuracy.py`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solver.arrays import Index, Real
from solver.geometry import Section
from solver.geometry.corners import Corners
from solver.methods.trefftz.layout import Layout
from solver.methods.trefftz.load import Load
from solver.methods.trefftz.operator import Operator
from solver.methods.trefftz.residuals import ResidualNorms, Residuals
from solver.methods.trefftz.solve import Response

HOPELESS = 1e4  # the largest estimate: it comes from rounding or overflow in very slender patches

_NEAR_SAFETY = 1.4
_REMOTE_SAFETY = 3.0  # it also covers the ground between the unit forces
# Where the remote part is measured, as shares of the ground's faces. A plate moves far out too.
_UNIT_FORCES = {1: np.linspace(0.25, 0.75, 5), 2: np.linspace(0.27, 0.73, 3)}  # by components
_UNIT_FORCES_ON_PLATE = np.linspace(0.02, 0.98, 13)
_LONG_PLATE = 30.0  # fault depths
_FLOATING = 17_000.0  # the length of a plate whose bending takes up the whole tolerance
_PLATE_SAFETY = 1.8  # far out on a plate the patches grow fastest, and their error peaks at one end
_DECAY = 20.0  # a residual varies quickly, so it is halved at a depth of its patch's size over this
_CORNER_SAFETY = 3.0  # for each radian of a corner's bend, since its error peaks between points
_GENTLE_BEND = 0.3  # radians that need no such allowance
_CORNER_REACH = 0.05  # of a patch's size, within which a corner counts
_VARYING_SAFETY = 0.35  # where the modulus varies, the residual inside adds to that on the faces
_DETAIL_SHARE = 0.1  # of the tolerance, for detail in the modulus that the layout leaves unresolved

# A layout that is too coarse for its load may not see that load at all between its Gauss points.
# Set on the family "far-moves": by coarseness, the estimate is multiplied from the first value,
# and an error of 1e-3 times the square of the ratio is added from the second.
_COARSE, _BLIND = 3.0, 6.0


def bending_error(section: Section) -> float:
    """What the Gauss points' slight error in the load's moment does to a plate in plane strain.

    No residual shows it. A plate on rock that is c times softer magnifies it by c^(2/3). Viscous
    rock is judged only near the faults, where that is small.
    """
    bends = section.in_plane and section.judged == np.inf
    return bends * section.tolerance * (section.frame.plate_length / _FLOATING) ** (2 / 3)


def with_coarse_layout(error: float, coarseness: float) -> float:
    """The estimate for faults that have moved to where the patches are too large for them."""
    unseen = 1e-3 * max((coarseness / _BLIND) ** 2 - 1, 0)
    return max(error, min(error * max(coarseness / _COARSE, 1) + unseen, 1.0))


@dataclass(frozen=True, eq=False)
class Estimate:
    residuals: Residuals
    local: Real  # the sum of the two residuals at each point of the faces
    on_faces: Real  # how much of it reaches the ground, by row
    in_patches: Real  # the same for the residual inside each patch
    adjoint: Real  # the unit forces' residuals, for each face and then each patch
    products: Real  # of those and the faults' residuals
    ends: Index  # the two faces of the ground that set the free constant
    at_ends: Real  # the residual on them
    fixed: float

    @cached_property
    def near(self) -> float:
        return float(max(self.on_faces.max(), self.in_patches.max()) + self.at_ends.sum() / 2)

    @cached_property
    def remote(self) -> float:
        return float(self.products.sum(axis=0).max())

    @property
    def error(self) -> float:
        return float(np.fmin(self.near + self.remote + self.fixed, HOPELESS))


class Estimator:
    """Judges the response of one operator to any load."""

    def __init__(self, operator: Operator, corners: Corners) -> None:
        self.operator, self.norms = operator, ResidualNorms(operator)
        layout, size = operator.layout, self.norms.size[:, None]
        patches, faces, ground = layout.patches, layout.faces, layout.patches.section.ground
        bend = corners.bend_near(faces.z[:, [0, -1]], _CORNER_REACH * size).max(axis=1)
        safety = 1 + _CORNER_SAFETY * (bend - _GENTLE_BEND).clip(0)
        safety += _VARYING_SAFETY * patches.in_varying_region[faces.patch[: len(faces.z)]]
        section = operator.space.section
        self._on_plate = section.frame.plate_length > _LONG_PLATE and section.judged == np.inf
        if self._on_plate:
            safety[np.abs(faces.z[:, 0]) > _LONG_PLATE] *= _PLATE_SAFETY
        # The share of a residual that reaches the ground: from the faces, and from inside.
        depth = ground.depth(faces.z).clip(0)
        attenuation = size / (size + _DECAY * depth) * layout.in_section
        self._face_weights = _NEAR_SAFETY * safety[:, None] * attenuation
        # In viscous rock the tolerance holds out to `section.judged`. An error beyond that reaches
        # it in proportion to the two distances. In elastic rock these factors are 1.
        self.point_relevance = layout.in_section / np.maximum(np.abs(faces.z) / section.judged, 1)
        self.patch_relevance = 1 / np.maximum(np.abs(patches.centre) / section.judged, 1)
        shallowest = np.full(len(patches), np.inf)
        np.minimum.at(shallowest, faces.patch, faces.sides(depth.min(axis=1)))
        self._patch_weights = patches.half_width / (patches.half_width + shallowest)
        self._ground, self._ends = _ground_faces(layout, section)
        by_face = np.maximum.reduceat(safety, faces.first_rows)
        self._remote_safety = _REMOTE_SAFETY * np.concatenate([by_face, np.ones(len(patches))])

    def __call__(self, response: Response, load: Load, adjoint: Real | None) -> Estimate:
        """Unless an earlier estimate gives `adjoint`, the response must have the unit forces."""
        section, residuals = load.section, self.norms.residuals(response)
        local = residuals.force[:, 0] + residuals.jump[:, 0]
        first_rows = self.operator.layout.faces.first_rows
        on_faces = local * self._face_weights
        at_ends = np.maximum.reduceat(on_faces.max(axis=1), first_rows)[self._ends]
        on_faces = (on_faces * self.point_relevance).max(axis=1)
        in_patches = residuals.interior[:, 0] * self._patch_weights * self.patch_relevance
        if in_patches.any():  # they add at random
            in_patches *= np.linalg.norm(in_patches) / in_patches.max()
        norms = self.norms.energy_norms(residuals)
        adjoint = norms[:, 1:] * self._remote_safety[:, None] if adjoint is None else adjoint
        products = norms[:, :1] * adjoint
        fixed = section.sampling_error + section.far_box_error + bending_error(section)
        fixed += _DETAIL_SHARE * section.tolerance * bool(section.varying.any())
        return Estimate(
            residuals, local, on_faces, in_patches, adjoint, products, self._ends, at_ends, fixed
        )

    def unit_forces(self) -> Real:
        """Tractions on stretches of ground, each balanced by half a unit at each far end."""
        faces, on_ground = self.operator.layout.faces, self.operator.layout.on_ground
        length = np.bincount(faces.face, (faces.weight * on_ground).sum(axis=1))
        ground = self._ground
        # Even steps through the faces gather the forces where the patches are small.
        components = self.operator.space.components
        places = _UNIT_FORCES_ON_PLATE if self._on_plate else _UNIT_FORCES[components]
        force = np.zeros((len(length), len(places)))
        force[ground[(len(ground) * places).astype(int)], np.arange(len(places))] = 1
        force[self._ends] -= 0.5
        force /= length[:, None] + 1e-300
        traction = faces.sides(force[faces.face, :, None] * on_ground[:, None])
        along = np.eye(components)[:, None, :, None]  # each component in turn
        return (along * traction[:, None, :, None]).reshape(
            len(traction), len(along) * len(places), -1
        )


def _ground_faces(layout: Layout, section: Section) -> tuple[Index, Index]:
    """Those on which the tolerance holds, from left to right, and the two that set the constant."""
    faces = layout.faces
    right_ends = np.where(layout.on_ground, faces.z.real, -np.inf).max(axis=1)
    x = np.maximum.reduceat(right_ends, faces.first_rows)
    ground = np.argsort(x)[np.isinf(x).sum() :]
    ends = np.searchsorted(x[ground], section.datum_points.real).clip(max=len(ground) - 1)
    return ground[np.abs(x[ground]) < section.judged], ground[ends]
