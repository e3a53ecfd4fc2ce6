"""A simpler model to hold a drawing against."""

import numpy as np

from solver.arrays import as_complex
from solver.editing.objects import as_points, tidy
from solver.editing.outlines import relief_of
from solver.editing.sense import keep_sense
from solver.geometry import build
from solver.model import Ground, Material, Model


def half_space(model: Model) -> Model:
    """The same faults, at the same depths, in uniform rock under level ground.

    The ground's height and the rock are those above and beside the middle of the faults.
    """
    section, relief = build(model), relief_of(model.ground)
    x, level = section.frame.origin.real, section.frame.origin.imag
    faults = []
    for fault in model.faults:
        z = as_complex(fault.points)
        levelled = fault.replace(points=as_points(z + 1j * (level - relief.height(z.real))))
        faults.append(keep_sense(fault, levelled))
    beside = np.array([-0.5j])
    rock = Material(modulus=tidy(section.modulus(beside)[0], 3))
    if model.has_dip_slip:
        rock = rock.replace(poisson=tidy(section.poisson(beside)[0], 3))
    return Model(
        name="Uniform half-space",
        units=model.units,
        ground=Ground(points=((x, tidy(level)),)) if level else None,
        faults=tuple(faults),
        materials=(rock,),
    )
