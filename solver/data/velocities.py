"""GNSS velocities, or offsets, at sites on the map."""

from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from solver.data.sheet import Format, Imported, Kind, Question, Role, Sheet, open_sheet
from solver.tables import TextTable, distinct_labels, first_causes

_SAME_SITE = 0.01  # degrees, about a kilometre, within which one name is one site
_FASTEST = 500  # mm/yr; no plate moves half as fast
_SLOWEST = 0.25  # mm/yr; a network that is slower throughout is likelier to be in m/yr


def _component(long: str) -> tuple[str, str]:
    """The headings for the velocity toward "east" or "north", and for its sigma."""
    values = "d{}dt v{} vel{} {}vel velocity{} {}velocity {}rate rate{} {}v d{} u{} {}offset"
    values += " offset{} {}disp disp{} {}displacement {}"
    sigmas = (
        "s{}d s{} sv{} sig{} sigv{} sigma{} sigmav{} {}sig {}sigma v{}sig v{}sigma std{} stdv{}"
    )
    sigmas += (
        " {}std v{}std sd{} {}sd err{} {}err v{}err {}error v{}error {}unc unc{} {}uncertainty"
    )
    sigmas += " {}velsigma {}velocitysigma {}velstd σ{} σv{}"
    return tuple(  # type: ignore[return-value]
        " ".join(form.format(word) for form in forms.split() for word in (long[0], long))
        for forms in (values, sigmas)
    )


def _first_cells(table: TextTable, column: int) -> pd.Series:
    return table.preview()[column] if column < table.layout.width else pd.Series([""])


def _is_globk(table: TextTable) -> bool:
    suffixed = _first_cells(table, 12).str.fullmatch(r"(?i)\w{4}_\w{3}\*?").mean() > 0.5
    return table.layout.width == 13 and (suffixed or "e & n rate" in table.preamble.lower())


def _places(**columns: int) -> dict[str, int]:
    """Columns as the formats' own descriptions count them, from 1."""
    return {key: column - 1 for key, column in columns.items()}


_EAST, _NORTH = _component("east"), _component("north")
VELOCITIES = Kind(
    (
        Role(
            "name",
            "Site name",
            "dot fourcharacterstationid site station sta stn code id siteid "
            "stationid sitename stationname name",
        ),
        Role("lon", "Longitude", "lon long longitude refelong refelongitude elon elong", "", True),
        Role("lat", "Latitude", "lat latitude refnlat refnlatitude nlat", "", True),
        Role("east", "East velocity", _EAST[0], "velocity", True),
        Role("north", "North velocity", _NORTH[0], "velocity", True),
        Role("sigma_east", "East sigma", _EAST[1], "velocity"),
        Role("sigma_north", "North sigma", _NORTH[1], "velocity"),
        Role(
            "correlation", "Correlation", "rne ren corr correlation corren corrne rho rhoen cen cor"
        ),
    ),
    {"velocity": ("mm/yr", "cm/yr", "m/yr", "mm", "cm", "m")},
    {
        "pbo": Format(
            "PBO / EarthScope",
            _places(
                name=1,
                lat=8,
                lon=9,
                north=20,
                east=21,
                sigma_north=23,
                sigma_east=24,
                correlation=26,
            ),
            {"velocity": "m/yr"},
            lambda table: len(table.find({"dndt", "dedt", "refnlat", "refelong"})) == 4,
        ),
        "psvelo": Format(
            "GMT psvelo",
            _places(
                lon=1, lat=2, east=3, north=4, sigma_east=5, sigma_north=6, correlation=7, name=8
            ),
            {"velocity": "mm/yr"},
            # Seven bare columns could as well be north before east, so the file must say so.
            lambda table: not table.headings and "psvelo" in table.preamble.lower(),
        ),
        "globk": Format(
            "GLOBK",
            _places(
                lon=1, lat=2, east=3, north=4, sigma_east=7, sigma_north=8, correlation=9, name=13
            ),
            {"velocity": "mm/yr"},
            _is_globk,
        ),
        "midas": Format(
            "NGL MIDAS",
            _places(name=1, east=9, north=10, sigma_east=12, sigma_north=13, lat=25, lon=26),
            {"velocity": "m/yr"},
            lambda table: _first_cells(table, 1).str.upper().str.startswith("MIDAS").mean() > 0.5,
        ),
    },
)


def read_velocities(
    path: str | PathLike[str], sigma: float | None = None, **overrides: Any
) -> Imported:
    """Sites with name, lon, lat, east, north, sigma_east, sigma_north and correlation.

    They are in mm/yr, or mm if the file holds offsets. `sigma`, in that unit, takes the place of
    the file's sigmas. Raises Question where the file does not settle a column or a unit.
    """
    return velocities(open_sheet(path, VELOCITIES, **overrides), sigma)


def velocities(sheet: Sheet, sigma: float | None = None) -> Imported:
    path = sheet.table.path
    if not sheet.columns and not sheet.table.headings:
        text = "no header names the columns, so east cannot be told from north, nor mm from m."
        if sheet.table.layout.width in (7, 8):
            text += " It has the shape of a GMT psvelo file: lon, lat, east, north, in mm/yr."
        raise Question(text, path, "format", answers=list(VELOCITIES.formats))
    needed = ["lon", "lat", "east", "north"]
    sheet.require(*needed)
    unit = "mm/yr" if sheet.known_unit("velocity").endswith("/yr") else "mm"
    rows = pd.DataFrame({key: sheet.values(key) for key in ("lon", "lat")})
    for key in ("east", "north"):
        rows[key] = sheet.values(key, unit)
    for key in ("sigma_east", "sigma_north"):
        rows[key] = sheet.sigmas(key, sigma, unit)
        needed += [] if sigma else [key]
    if (rows["lat"].abs() > 90).mean() > 0.5:
        text = f"{sheet.label('lat')} goes past 90, so it cannot be the latitude."
        raise Question(text, path, "columns", "lat")
    rows, skipped = sheet.screen(
        rows,
        needed,
        ((rows["lat"].abs() > 90) | (rows["lon"].abs() > 540), "the position is not on the Earth"),
        ((rows["sigma_east"] <= 0) | (rows["sigma_north"] <= 0), "a sigma is not positive"),
    )
    rows["lon"] = (rows["lon"] + 180) % 360 - 180
    _check_speeds(sheet, rows, unit)
    found = _counted_once(sheet, Imported(path, rows, skipped, unit))
    return _with_correlation(sheet, found, wanted=sigma is None)


def _check_speeds(sheet: Sheet, rows: pd.DataFrame, unit: str) -> None:
    """A header can be wrong, and a format's unit is only a habit. Ask if the numbers disagree."""
    if unit != "mm/yr" or "velocity" in sheet.chosen:
        return
    speed = np.hypot(rows["east"], rows["north"])
    if speed.median() > _FASTEST or speed.max() < _SLOWEST:
        text = f"read as {sheet.unit('velocity')}, the sites would move at about "
        text += f"{speed.median():.3g} mm/yr, which is unlikely. Confirm the unit."
        raise Question(text, sheet.table.path, "units", "velocity", VELOCITIES.measures["velocity"])


def _counted_once(sheet: Sheet, found: Imported) -> Imported:
    """Keep the last row of each site, its latest span. Far apart, one name stands for two sites."""
    rows = found.rows
    names = sheet.names()
    # GLOBK renames a site after each earthquake: ABCD_GPS, ABCD_1PS, ...
    keys = names[rows.index].str.upper().str[: 4 if sheet.format == "globk" else None]
    spot = rows["lon"].round(6).astype(str) + " " + rows["lat"].round(6).astype(str)
    keys = keys.where(keys != "", spot)
    repeats, left = [found.skipped], rows[["lon", "lat"]].assign(line=rows.index)
    while len(left):
        last = left.groupby(keys[left.index]).transform("last")
        near = (left - last)[["lon", "lat"]].abs().max(axis=1) < _SAME_SITE
        again = last["line"][near & (last["line"] != left.index)]
        repeats.append("it repeats the site of line " + again.astype(str))
        left = left[~near] if len(repeats) < 20 else left[:0]
    skipped = first_causes(repeats)
    kept = rows.index.difference(skipped.index)
    rows = rows.loc[kept]
    rows.insert(0, "name", distinct_labels(names, kept))
    return replace(found, rows=rows, skipped=skipped)


def _with_correlation(sheet: Sheet, found: Imported, wanted: bool) -> Imported:
    """A bad correlation costs a site nothing else."""
    if not wanted or "correlation" not in sheet.columns:
        return replace(found, rows=found.rows.assign(correlation=0.0))
    values = sheet.values("correlation")[found.rows.index]
    sound = values.abs() < 1
    bad = values.index[~sound]
    lines = ", ".join(map(str, bad[:8])) + (", ..." if len(bad) > 8 else "")
    note = f"{sheet.label('correlation')} is not a correlation at {len(bad):,} of the sites "
    note += f"(lines {lines}), and is taken as 0 there."
    rows = found.rows.assign(correlation=values.where(sound, 0.0))
    return replace(found, rows=rows, notes=(note,) if len(bad) else ())
