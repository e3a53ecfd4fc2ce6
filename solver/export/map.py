"""A model's map as a figure."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from solver.errors import InputError
from solver.export.figure import write_page
from solver.files import Destination
from solver.maps import swath_of
from solver.model import Model
from solver.model.links import input_files
from solver.model.place import ARROWS, MapSource
from solver.plots.map import Bounds, map_chart, surroundings
from solver.plots.map_content import model_content
from solver.plots.pages import PANEL_WIDTH, Page, Row

if TYPE_CHECKING:
    from solver.fitting import DataMisfit

_HEIGHT = 4.8  # inches


def write_map(
    model: Model,
    path: Destination,
    *,
    arrows: str = "motion",
    misfit: "DataMisfit | None" = None,
    raster: MapSource | bool = True,
    bounds: Sequence[float] | None = None,
) -> None:
    """Write a PNG, PDF or SVG file, by the ending of `path`. It is 183 mm wide.

    `arrows` is "motion", "relative", "residuals" or "none"; residuals need the `misfit` that
    `solver.fitting.compare` gives. The `raster` is a source, or True for the model's first.
    The map holds at least `bounds`: west, east, south and north.
    """
    swath = swath_of(model)
    if arrows not in ARROWS or (arrows == "residuals" and not misfit):
        raise InputError(f"The arrows are one of {', '.join(ARROWS)}. Residuals need a misfit.")
    content = model_content(model, arrows, misfit)
    if content.missing:
        raise InputError(*content.missing)
    if raster is not True:
        content = replace(content, raster=raster or None)
    view = Bounds.around(surroundings(swath)) if bounds is None else _checked(bounds)
    caption = (
        f"The swath is {2 * swath.half_length:g} by {2 * swath.half_width:g} km, around longitude "
        f"{swath.lon:g} and latitude {swath.lat:g}, across a strike of {swath.strike:g}°. "
        f"{f'Arrows: {ARROWS[arrows].lower()}. ' if content.sites and arrows != 'none' else ''}"
        "Coast: Natural Earth."
    )
    chart = map_chart(content, view.filling(PANEL_WIDTH / _HEIGHT))
    page = Page(model.name, [Row(_HEIGHT, [chart])], caption)
    write_page(page, path, input_files(model))


def _checked(bounds: Sequence[float]) -> Bounds:
    west, east, south, north = bounds
    if not (-720 < west < east < 720 and -90 <= south < north <= 90):
        raise InputError(
            "A map's bounds are west, east, south and north, in degrees, in that order."
        )
    return Bounds(west, east, south, north)
