"""GNSS or levelling velocities, or offsets, at sites on the map."""

import math
import re
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from solver.data.file import SWITCHED_OFF, DataFile
from solver.data.formats import VELOCITY_FORMATS
from solver.data.imported import UNMEASURED, Imported
from solver.data.matching import open_file
from solver.data.roles import ERRORS, EXCLUDE, LAT, LON, MOTION_UNITS, NAME, SIGMA, USE, Kind, Role
from solver.data.sites import (
    TOO_FAST,
    VOID,
    motion_unit,
    one_per_site,
    positions,
    profile_unit,
    voids,
)
from solver.errors import Question
from solver.model import plausible
from solver.model.observations import LOOKS
from solver.quantities import check_choice

_LARGEST_OFFSET = 1e5  # mm
_UNMEASURED = (0, 3)  # mm/yr: the sigmas with which compilations write a missing vertical as 0
_RATE = "(?:v|vel|velo|velocity|velocities|rate)"
_MOTION = f"(?:{_RATE}|disp|displacement|offset)"
_PAIR = "(?:en|ne|eastnorth|northeast|vevn|vnve)"
_CORRELATION = "(?:rho|ρ|cor+|correl|correlation)(?:coef|coeff|coefficient)?"


def _component(key: str, way: str) -> tuple[Role, Role]:
    """The roles of the motion toward "east", "north" or "up", and of its sigma."""
    value = (f"{_MOTION}{way}|{way}{_MOTION}|d{way}dt", f"[du]{way}", way)
    sigma = (f"(?:s|{SIGMA}){_MOTION}?{way}σ?|s{way}d|{_MOTION}?{way}{_MOTION}?{SIGMA}+",)
    return (
        Role(key, f"{key.title()} velocity", value, "velocity", required=True),
        Role(f"sigma_{key}", f"{key.title()} sigma", sigma, "velocity", bounds=(0, math.inf)),
    )


_EAST = _component("east", "(?:e|east|ew|eastward)")
_NORTH = _component("north", "(?:n|north|ns|northward)")
_UP = _component("up", "(?:u|up|upward|vert|vertical|uplift|(?<=v)z|heightchange)")
VELOCITIES = Kind(
    (
        NAME,
        LON,
        LAT,
        _EAST[0],
        _NORTH[0],
        _EAST[1],
        _NORTH[1],
        Role(
            "correlation",
            "Correlation",
            (f"(?:[rc]|{_CORRELATION}){_PAIR}|{_PAIR}{_CORRELATION}", _CORRELATION),
            resembles="cor|rho|cov|^r?(?:en|ne|xy)$",
            bounds=(-1, 1),
        ),
        *_UP,
        USE,
        EXCLUDE,
    ),
    {"velocity": MOTION_UNITS, **ERRORS},
    VELOCITY_FORMATS,
)
HORIZONTAL = ("east", "north", "sigma_east", "sigma_north", "correlation")
VERTICAL = ("up", "sigma_up")


def read_velocities(
    path: str | PathLike[str],
    sigma: float | None = None,
    component: str = "along",
    **overrides: Any,
) -> Imported:
    """Sites with name, lon, lat, east, north, sigma_east, sigma_north and correlation.

    `component` is the motion that `project` takes: "along" the strike, "across" it, or "up", for
    which the sites have up and sigma_up instead. They are in mm/yr, or mm if the file holds
    offsets. `sigma`, in that unit, takes the place of the file's sigmas. Raises Question where the
    file does not settle a column or a unit.
    """
    return velocities(open_file(path, VELOCITIES, **overrides), sigma, component)


def velocities(file: DataFile, sigma: float | None = None, component: str = "along") -> Imported:
    check_choice("component", component, LOOKS)
    vertical = component == "up"
    file = _vertical(file) if vertical else _horizontal(file)
    ways = {way: f"sigma_{way}" for way in (["up"] if vertical else ["east", "north"])}
    first, sigmas = next(iter(ways)), list(ways.values())
    file.require("lon", "lat", *ways)
    rows, astray = positions(file)
    void = voids(file, *ways)
    speeds = _size(pd.DataFrame({way: file.values(way) for way in ways}))[~void]
    unit = profile_unit(motion_unit(file, first, speeds))
    rows = rows.assign(**{way: file.values(way, unit) for way in ways})
    if _size(rows[list(ways)]).median() > _LARGEST_OFFSET:
        text = f"{file.label(first)} would be an offset of over 100 m. "
        text += "Is it a height?" if vertical else "Is it a map's easting?"
        raise file.which_column(first, text)
    unmeasured = [(_unmeasured(file, unit), UNMEASURED)] if vertical else []
    file = file.without(*sigmas, "correlation") if sigma else file
    rows = rows.assign(**{key: file.sigmas(key, sigma, unit) for key in sigmas})
    rows, skipped = file.screen(
        rows,
        ["lon", "lat", *ways, *sigmas * (not sigma)],
        # GLOBK's names for data that have been deleted.
        (file.names().str.contains("(?i)_X(?:PS|CL)"), f"{SWITCHED_OFF} by the _X in its name"),
        astray,
        *unmeasured,
        ((rows[sigmas] <= 0).any(axis=1), "a sigma is not positive"),
        (void, VOID),
        (plausible.too_fast(_size(rows[list(ways)]), unit), TOO_FAST),
    )
    found = Imported(file, rows, skipped, unit, component=component)
    if unit == "mm" and re.match(_RATE, file.heading(first).key) and "velocity" not in file.chosen:
        remark = f"{file.label(first)} is taken as an offset. If it is a rate, give its unit."
        found = replace(found, remarks=(remark,))
    merit = _merit(file, rows[sigmas])
    found = one_per_site(found, _sites(file, rows), ["lon", "lat"], ways, merit)
    return found if vertical else _with_correlation(found)


def _horizontal(file: DataFile) -> DataFile:
    if "up" in file.columns and not {"east", "north"} & {*file.columns, *file.answered}:
        text = f"the only motion that is known in the file is vertical: {file.label('up')}."
        raise Question(text, file.path, "component", answers=["up"])
    return file.without(*VERTICAL)


def _vertical(file: DataFile) -> DataFile:
    """A levelling table has one motion and one sigma, and need not call them vertical."""
    columns, headings = dict(file.columns), file.table.headings
    if headings and not {"east", "north"} & set(columns):
        for key, pattern in zip(VERTICAL, (f"{_MOTION}|value|dh", f"{SIGMA}+"), strict=True):
            named = [c for c in file.unused() if re.fullmatch(pattern, headings[c].key)]
            if len(named) == 1 and key not in file.answered:
                columns.setdefault(key, named[0])
    return replace(file, columns=columns).without(*HORIZONTAL)


def _unmeasured(file: DataFile, unit: str) -> pd.Series:
    """Whether a row has the 0 that stands in for a vertical motion which was not measured."""
    zero = file.values("up") == 0
    if zero.mean() > 0.5:
        return zero
    return zero & ("sigma_up" in file.columns and file.values("sigma_up", unit).isin(_UNMEASURED))


def _size(vectors: pd.DataFrame) -> pd.Series:
    return np.sqrt((vectors**2).sum(axis=1, skipna=False))


def _sites(file: DataFile, rows: pd.DataFrame) -> pd.Series:
    """What the rows of one site have in common: its name, or else its position."""
    names = file.names()[rows.index].str.upper()
    # GLOBK renames a site after each earthquake or change of antenna: ABCD_GPS, ABCD_1PS, ...
    renamed = names.str.match(r"\w{4}_\wPS") | (file.format == "globk")
    spot = rows["lon"].round(6).astype(str) + " " + rows["lat"].round(6).astype(str)
    return names.mask(renamed, names.str[:4]).where(names != "", spot)


def _merit(file: DataFile, sigmas: pd.DataFrame) -> pd.Series:
    """Highest for the best estimate: the latest span in PBO files, and else the least sigma."""
    for column in file.table.find({"lastepoch"}) if file.format == "pbo" else ():
        return file.table.numbers(column).fillna(0)
    return -_size(sigmas)


def _with_correlation(found: Imported) -> Imported:
    """A bad correlation costs a site nothing else."""
    if "correlation" not in found.file.columns:
        return replace(found, rows=found.rows.assign(correlation=0.0))
    values = found.file.values("correlation")[found.rows.index]
    sound = values.abs() < 1
    bad = values.index[~sound]
    lines = ", ".join(map(str, bad[:8])) + (", ..." if len(bad) > 8 else "")
    note = f"{found.file.label('correlation')} is not a correlation at {len(bad):,} of the sites "
    note += f"(lines {lines}), and is taken as 0 there."
    rows = found.rows.assign(correlation=values.where(sound, 0.0))
    return replace(found, rows=rows, remarks=found.remarks + (note,) * bool(len(bad)))
