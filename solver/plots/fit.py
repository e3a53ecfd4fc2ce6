"""The plots of a fit's details: slip along faults, and the misfit over two parameters."""

from typing import TYPE_CHECKING

import numpy as np
from contourpy import contour_generator

from solver import quantities
from solver.plots.chart import Area, Axis, Chart, Item, Line, Points, Style, shortened

if TYPE_CHECKING:
    from solver.fitting.misfit import MisfitMap
    from solver.fitting.result import Estimate, FitResult

_STYLES: tuple[Style, ...] = ("solid", "dashed", "dotted")


def slip_chart(result: "FitResult") -> Chart:
    """Slip against depth, or against t if depth will not do, in its band of one sigma."""
    by_depth = all(found.steep for found in result.distributions)
    items: list[Item] = []
    for index, found in enumerate(result.distributions):
        place = found.depth if by_depth else found.t
        band = np.append(found.low, found.high[::-1]), np.append(place, place[::-1])
        items.append(Area(*band, colour=index, opacity=0.25, behind=True))
        items.append(Line(found.slip, place, found.parameter.owner, colour=index))
    places = np.concatenate([item.y for item in items])
    depth = quantities.with_unit("Depth", quantities.unit("depth", result.model.units))
    y_label = depth if by_depth else "Place along the fault, t"
    return Chart(
        items,
        Axis(quantities.with_unit("Slip", result.distributions[0].parameter.unit), zero=True),
        Axis(y_label, (places.min(), places.max()), inverted=True),
    )


def misfit_chart(misfit: "MisfitMap") -> Chart:
    """The regions of confidence, each darker than the next, around the best values."""
    x, y, chi2 = misfit.smooth()
    contours = contour_generator(x, y, np.ma.masked_invalid(chi2), line_type="ChunkCombinedNan")
    items: list[Item] = []
    for (label, level), style in zip(misfit.regions.items(), _STYLES, strict=True):
        for points, offsets in zip(*contours.filled(-np.inf, level), strict=True):
            rings = np.insert(points, offsets[1:-1].astype(int), np.nan, axis=0)
            items.append(Area(*rings.T, colour=0, opacity=0.2, behind=True))
        if (line := contours.lines(level)[0][0]) is not None:
            across, up = np.transpose(line)
            items.append(Line(across, up, label, colour="ink", style=style, width=0.55))
    best = np.array([[misfit.across.value], [misfit.up.value]])
    items.append(Points(*best, colour="ink", marker="plus", size=1.7))
    return Chart(items, _axis(misfit.across, x[0], x[-1]), _axis(misfit.up, y[0], y[-1]))


def _axis(estimate: "Estimate", low: float, high: float) -> Axis:
    title = shortened(estimate.parameter.title, 48)
    return Axis(quantities.with_unit(title, estimate.parameter.unit), (low, high))
