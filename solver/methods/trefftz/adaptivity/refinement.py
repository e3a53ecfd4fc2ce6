"""Cutting the patches smaller where the error arises."""

import numpy as np

from solver.arrays import Complex, as_rows
from solver.methods.trefftz.adaptivity.marking import Excess
from solver.methods.trefftz.layout.boxes import Boxes, spots_at
from solver.methods.trefftz.layout.patches import Patches
from solver.methods.trefftz.load import Load

_NEARLY = 0.5  # patches with this excess are refined too, or they would cost another round


def refine(
    boxes: Boxes, patches: Patches, excesses: Excess, singular_points: Complex, load: Load
) -> None:
    """Make the boxes smaller around poor patches."""
    with_slip = set(patches.tree.locate(load.slip_changes[0]).tolist())
    # These go first, since a box that a spot has cut once could not be cut again here.
    for box in patches.box[excesses.inside > _NEARLY].tolist():
        if boxes.is_leaf(box) and not boxes.full:
            x0, y0, x1, y1 = boxes.bounds[box]
            short = int(y1 - y0 < x1 - x0)
            for half in boxes.halve(box, short):
                # A thin box was made for a modulus that varies across it, and may stay as long.
                # But where slip changes in it, its length sets the error.
                if 0.2 < (y1 - y0) / (x1 - x0) < 5 or box in with_slip:
                    boxes.halve(half, 1 - short)

    poor = np.flatnonzero(excesses.on_faces > _NEARLY)
    excess, place = excesses.on_faces[poor], excesses.worst[poor]
    length = 2 * patches.half_length[poor]
    # Halving a patch cuts a smooth error tenfold, but one at a singular point only in proportion.
    spots = spots_at(place, length / np.clip(1.5 * excess**0.4, 1.3, 5), corner=False)
    if len(singular_points):
        from scipy.spatial import KDTree  # slow to import, and most sections need one round

        distance, nearest = KDTree(as_rows(singular_points)).query(as_rows(place), k=[1, 2])
        alone = distance[:, 1] > 2 * distance[:, 0]
        size = length / np.where(alone, np.clip((1.5 * excess) ** 1.3, 2, 40), 2)
        singular = distance[:, 0] < 0.15 * length
        spots += spots_at(singular_points[nearest[singular, 0]], size[singular], corner=True)
    boxes.refine(spots)
