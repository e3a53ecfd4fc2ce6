"""A model's map as a figure."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from solver.errors import InputError
from solver.export.figure import write_chosen
from solver.files import Destination
from solver.fitting import DataMisfit
from solver.maps import swath_of
from solver.model import Model
from solver.model.place import ARROWS, MapSource
from solver.plots.map import Bounds, map_chart, surroundings
from solver.plots.map_content import model_content
from solver.plots.pages import Page, Row

_CONTENT = "arrows", "misfit", "raster", "bounds"
_ASPECT = 0.85  # its height over its width


def write_map(model: Model, path: Destination, **keywords: Any) -> None:
    """Write a PNG, PDF or SVG file, by the ending of `path`.

    It takes the keywords of `map_page`, and a figure's `width`, `dpi`, `title` and so on.
    """
    own = {key: keywords.pop(key) for key in _CONTENT if key in keywords}
    write_chosen(map_page(model, **own), path, model, **keywords)


def map_page(
    model: Model,
    arrows: str = "motion",
    misfit: DataMisfit | None = None,
    raster: MapSource | bool = True,
    bounds: Sequence[float] | None = None,
) -> Page:
    """`arrows` is "motion", "relative", "residuals" or "none".

    Residuals need the `misfit` that `solver.fitting.compare` gives.
    The `raster` is a source, or True for the model's first.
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
    view = Bounds.around(surroundings(swath)) if bounds is None else _bounds(bounds)
    caption = (
        f"The swath is {2 * swath.half_length:g} by {2 * swath.half_width:g} km, around longitude "
        f"{swath.lon:g} and latitude {swath.lat:g}, across a strike of {swath.strike:g}°. "
        f"{f'Arrows: {ARROWS[arrows].lower()}. ' if content.sites and arrows != 'none' else ''}"
        "Coast: Natural Earth."
    )
    # The scales fill its lower corners, and sites may lie in the others.
    chart = replace(map_chart(content, view.filling(1 / _ASPECT)), aspect=_ASPECT, legend="outside")
    return Page(model.name, [Row(0, [chart])], caption)


def _bounds(bounds: Sequence[float]) -> Bounds:
    west, east, south, north = bounds
    if not (-720 < west < east < 720 and -90 <= south < north <= 90):
        cause = "A map's bounds are west, east, south and north, in degrees, in that order."
        raise InputError(cause)
    return Bounds(west, east, south, north)
