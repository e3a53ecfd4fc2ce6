"""What a map shows of a model or of one source, read from their files."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from solver import editing
from solver.arrays import Complex
from solver.data import Swath
from solver.data.projection import ON_MAP, places_of
from solver.errors import InputError
from solver.fitting.likelihood import DataMisfit, Residuals
from solver.maps.placing import sourced
from solver.maps.projecting import read_sites
from solver.maps.traces import read_traces
from solver.model import Model, Observations
from solver.model.observations import LOOK
from solver.model.place import MapSource
from solver.model.schema import describe
from solver.plots.chart import Colour
from solver.plots.profile import series_colour
from solver.plots.scales import MOTION_COLOURS
from solver.tables import read_columns

_MEASURED = {"along": "u", "across": "ux", "up": "uy"}


@dataclass(frozen=True, eq=False)
class Arrows:
    """Sites on the map. A vertical motion, or one along a line of sight, points up or down."""

    places: Complex  # longitude + i latitude
    motion: Complex  # east + i north
    names: Sequence[str]
    unit: str
    label: str = ""
    colour: Colour = "ink"  # among other data sets


@dataclass(frozen=True, eq=False)
class MapContent:
    swath: Swath | None = None
    sites: Sequence[Arrows] = ()
    raster: MapSource | None = None
    traces: Complex = field(default_factory=lambda: np.zeros(0, complex))
    arrows: str = "motion"  # one of ARROWS
    missing: Sequence[str] = ()  # why something that the model names is not shown


def rasters(model: Model) -> dict[str, MapSource]:
    """The sources that can lie under the sites, by the names of their parts, with InSAR first."""
    found = {}
    for ref in sourced(model):
        part = editing.get(model, ref)
        name = getattr(part, "name", "Ground") or describe(*ref)
        found[describe(*ref, name) if name in found else name] = part.source
    order = sorted(found, key=lambda title: found[title].kind != "insar")
    return {title: found[title] for title in order if found[title].kind != "velocities"}


def model_content(
    model: Model, arrows: str = "motion", misfit: DataMisfit | None = None
) -> MapContent:
    """Residuals need the `misfit`. A file that cannot be read costs only what it would show."""
    sites, traces, missing = [], [np.zeros(0, complex)], []
    for path in model.place.traces if model.place else ():
        try:
            traces.append(read_traces(path))
        except InputError as error:
            missing.append(str(error))
    residuals = {each.sites.table: each for each in misfit.sets} if misfit else {}
    for data, colour in zip(
        model.observations if model.place else (), _colours(model), strict=False
    ):
        found = []
        try:
            if arrows == "residuals":
                found = _residuals(model, residuals[data]) if data in residuals else []
            elif not data.source or data.source.kind == "velocities":
                found = _motions(model, data)
        except InputError as error:
            missing.append(str(error))
        sites += [replace(each, colour=colour) for each in found]
    swath = Swath.of(model.place) if model.place else None
    raster = next(iter(rasters(model).values()), None)
    return MapContent(swath, sites, raster, np.concatenate(traces), arrows, missing)


def _colours(model: Model) -> list[Colour]:
    """Of the data sets, as on the window's profile: by their motions, if those tell them apart."""
    sources = [d.source for d in model.observations if d.source and d.source.kind == "velocities"]
    motions = list(dict.fromkeys(_MEASURED[source.component] for source in sources))
    if model.has_dip_slip and len(motions) == len(model.observations):
        return [MOTION_COLOURS[motion] for motion in motions]
    return [series_colour(number) for number in range(len(model.observations))]


def with_source(content: MapContent, source: MapSource) -> MapContent:
    """With a file that is being imported in the place of the model's own sites or raster."""
    if source.kind != "velocities":
        return replace(content, raster=source)
    sites = read_sites(source)
    return replace(content, sites=[_arrows(sites.rows, sites.unit, "")], raster=None)


def _rows(model: Model, data: Observations) -> pd.DataFrame:
    """The data set's own table, with motions in the model's unit."""
    units = dict.fromkeys(ON_MAP[2:], model.units.slip) if model.units else None
    return read_columns(data.file, ["x"], (*ON_MAP, *LOOK), labels=["name"], units=units)


def _motions(model: Model, data: Observations) -> list[Arrows]:
    """All the sites of the source; if it has gone, those that the data set has kept."""
    if data.source and data.source.file.is_file():
        sites = read_sites(data.source)
        return [_arrows(sites.rows, sites.unit, data.label)]
    rows, unit = _rows(model, data), model.units.slip if model.units else ""
    return [_arrows(rows, unit, data.label)] if {"lon", "lat"} <= set(rows) else []


def _arrows(rows: pd.DataFrame, unit: str, label: str) -> Arrows:
    east, north, up = (rows.get(key, 0 * rows["lon"]).to_numpy() for key in ON_MAP[2:])
    label += " (vertical)" * ("up" in rows and bool(label))
    names = rows.get("name", rows.index.astype(str)).to_numpy()
    return Arrows(places_of(rows), east + 1j * (north + up), names, unit, label)


def _residuals(model: Model, found: Residuals) -> list[Arrows]:
    assert model.place
    data, used, rows = found.sites.table, found.sites.used, _rows(model, found.sites.table)
    if not {"lon", "lat"} <= set(rows):
        return []
    x, y, z = (rows.get(key, 0 * rows["x"] + (key == LOOK[2])).to_numpy() for key in LOOK)
    azimuth = Swath.of(model.place).locate(places_of(rows))[1]
    way: Complex = np.where(y == 0, (x - 1j * z) * np.exp(-1j * azimuth), 1j)
    label = data.label + (" (vertical)" if (y == 1).all() else " (line of sight)" * bool(y.any()))
    unit = model.units.slip if model.units else ""
    motion, names = np.multiply(way, found.residual), found.sites.names
    return [Arrows(places_of(rows)[used], motion[used], names[used], unit, label)]
