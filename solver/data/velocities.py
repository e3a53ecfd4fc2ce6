"""GNSS velocities, or offsets, at sites on the map."""

import math
import re
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from solver.data.file import SWITCHED_OFF, DataFile
from solver.data.formats import VELOCITY_FORMATS
from solver.data.imported import Imported
from solver.data.matching import open_file
from solver.data.roles import ERRORS, EXCLUDE, NAME, SIGMA, USE, Kind, Role
from solver.data.sites import TOO_FAST, VOID, motion_unit, one_per_site, voids
from solver.model import plausible

_LARGEST_OFFSET = 1e5  # mm
_RATE = "(?:v|vel|velo|velocity|velocities|rate)"
_MOTION = f"(?:{_RATE}|disp|displacement|offset)"
_PAIR = "(?:en|ne|eastnorth|northeast|vevn|vnve)"
_CORRELATION = "(?:rho|ρ|cor+|correl|correlation)(?:coef|coeff|coefficient)?"


def _component(key: str, way: str) -> tuple[Role, Role]:
    """The roles of the motion toward "east" or "north", and of its sigma."""
    value = (f"{_MOTION}{way}|{way}{_MOTION}|d{way}dt", f"[du]{way}", way)
    sigma = (f"(?:s|{SIGMA}){_MOTION}?{way}σ?|s{way}d|{_MOTION}?{way}{_MOTION}?{SIGMA}+",)
    return (
        Role(key, f"{key.title()} velocity", value, "velocity", required=True),
        Role(f"sigma_{key}", f"{key.title()} sigma", sigma, "velocity", bounds=(0, math.inf)),
    )


_EAST = _component("east", "(?:e|east|ew|eastward)")
_NORTH = _component("north", "(?:n|north|ns|northward)")
VELOCITIES = Kind(
    (
        NAME,
        Role("lon", "Longitude", ("(?:ref|site|sta)?e?(?:lon|long|longt?itude)e?",), "", True),
        Role(
            "lat", "Latitude", ("(?:ref|site|sta)?n?(?:lat|latt?itude)n?",), "", True, "", (-90, 90)
        ),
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
        USE,
        EXCLUDE,
    ),
    {"velocity": ("mm/yr", "cm/yr", "m/yr", "mm", "cm", "m"), **ERRORS},
    VELOCITY_FORMATS,
)


def read_velocities(
    path: str | PathLike[str], sigma: float | None = None, **overrides: Any
) -> Imported:
    """Sites with name, lon, lat, east, north, sigma_east, sigma_north and correlation.

    They are in mm/yr, or mm if the file holds offsets. `sigma`, in that unit, takes the place of
    the file's sigmas. Raises Question where the file does not settle a column or a unit.
    """
    return velocities(open_file(path, VELOCITIES, **overrides), sigma)


def velocities(file: DataFile, sigma: float | None = None) -> Imported:
    needed, sigmas = ["lon", "lat", "east", "north"], ["sigma_east", "sigma_north"]
    file.require(*needed)
    file = file.without(*sigmas, "correlation") if sigma else file
    rows = pd.DataFrame({key: file.values(key) * _sign(file, key) for key in ("lon", "lat")})
    if (rows["lat"].abs() > 90).mean() > 0.5:
        text = f"{file.label('lat')} goes past 90, so it cannot be the latitude."
        raise file.which_column("lat", text)
    void = voids(file, "east", "north")
    speeds = np.hypot(file.values("east"), file.values("north"))[~void]
    unit = "mm/yr" if motion_unit(file, "east", speeds).endswith("/yr") else "mm"
    for key in ("east", "north"):
        rows[key] = file.values(key, unit)
    if np.hypot(rows["east"], rows["north"]).median() > _LARGEST_OFFSET:
        text = f"{file.label('east')} would be an offset of over 100 m. Is it a map's easting?"
        raise file.which_column("east", text)
    for key in sigmas:
        rows[key] = file.sigmas(key, sigma, unit)
    rows, skipped = file.screen(
        rows,
        needed + sigmas * (not sigma),
        # GLOBK's names for data that have been deleted.
        (file.names().str.contains("(?i)_X(?:PS|CL)"), f"{SWITCHED_OFF} by the _X in its name"),
        ((rows["lat"].abs() > 90) | (rows["lon"].abs() > 540), "the position is not on the Earth"),
        ((rows["sigma_east"] <= 0) | (rows["sigma_north"] <= 0), "a sigma is not positive"),
        (void, VOID),
        (plausible.too_fast(np.hypot(rows["east"], rows["north"]), unit), TOO_FAST),
    )
    rows["lon"] = (rows["lon"] + 180) % 360 - 180
    found = Imported(file, rows, skipped, unit)
    if unit == "mm" and re.match(_RATE, file.heading("east").key) and "velocity" not in file.chosen:
        remark = f"{file.label('east')} is taken as an offset. If it is a rate, give its unit."
        found = replace(found, remarks=(remark,))
    values = {"east": "sigma_east", "north": "sigma_north"}
    return _with_correlation(
        one_per_site(found, _sites(file, rows), ["lon", "lat"], values, _merit(file, rows))
    )


def _sign(file: DataFile, key: str) -> Any:
    """A heading such as `Longitude (°W)` counts the other way, unless its numbers are negative."""
    turned = re.search(r"(?i)[(\[°\s](?:w|west|s|south)[)\]]?$", file.heading(key).text)
    return -1 if turned and file.values(key).median() > 0 else 1


def _sites(file: DataFile, rows: pd.DataFrame) -> pd.Series:
    """What the rows of one site have in common: its name, or else its position."""
    names = file.names()[rows.index].str.upper()
    # GLOBK renames a site after each earthquake or change of antenna: ABCD_GPS, ABCD_1PS, ...
    renamed = names.str.match(r"\w{4}_\wPS") | (file.format == "globk")
    spot = rows["lon"].round(6).astype(str) + " " + rows["lat"].round(6).astype(str)
    return names.mask(renamed, names.str[:4]).where(names != "", spot)


def _merit(file: DataFile, rows: pd.DataFrame) -> pd.Series:
    """Highest for the best estimate: the latest span in PBO files, and else the least sigma."""
    for column in file.table.find({"lastepoch"}) if file.format == "pbo" else ():
        return file.table.numbers(column).fillna(0)
    return -np.hypot(rows["sigma_east"], rows["sigma_north"])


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
