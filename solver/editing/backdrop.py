"""Placing a picture of a cross-section."""

from collections.abc import Sequence

import numpy as np

from solver.arrays import as_complex
from solver.editing.objects import tidy
from solver.errors import InputError
from solver.model import Backdrop


def scaled_by(
    backdrop: Backdrop, marks: Sequence[complex], true: Sequence[complex], slack: float
) -> Backdrop:
    """The backdrop, moved and stretched so that two marks on it come to their true places.

    x and y are scaled apart, since published sections are often exaggerated. If the marks are
    level or plumb to within `slack`, the picture keeps its shape.
    """
    seen, wanted = marks[1] - marks[0], true[1] - true[0]
    pairs = (seen.real, wanted.real), (seen.imag, wanted.imag)
    scales = [new / old for old, new in pairs if abs(old) > slack]
    if not scales or not all(scales):
        raise InputError("The two points must be well apart, in the picture and as they are typed.")
    z = as_complex([backdrop.top_left, backdrop.bottom_right]) - marks[0]
    z = true[0] + z.real * scales[0] + 1j * z.imag * scales[-1]
    top_left, bottom_right = ((tidy(p.real, 6), tidy(p.imag, 6)) for p in np.asarray(z))
    return backdrop.replace(top_left=top_left, bottom_right=bottom_right)
