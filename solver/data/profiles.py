"""Ready-made profiles, and linking any profile to a model."""

import re
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from solver.csv_files import write_table
from solver.data.file import DataFile
from solver.data.imported import Imported
from solver.data.matching import open_file
from solver.data.projection import ON_MAP, with_look
from solver.data.roles import DISTANCE, ERRORS, EXCLUDE, LENGTHS, NAME, SIGMA, USE, Kind, Role
from solver.data.sites import TOO_FAST, VOID, motion_unit, one_per_site, voids
from solver.errors import InputError, Question
from solver.model import Model, Observations, Units, plausible
from solver.model.observations import LOOK, LOOKS, MOST_SITES, TIMES
from solver.model.reading import explained
from solver.model.units import SLIP_UNITS
from solver.quantities import check_choice
from solver.units import METRES, YEARS, factor

_MOTION = "(?:velocity|vel|v|displacement|disp|rate|motion)"
_WAY = "(?:los|(?:fault|strike)?parallel|par|para|alongstrike)"
_UP = f"{_MOTION}?(?:up|uplift|vertical|heightchange){_MOTION}?"
_VALUE = (f"u|{_MOTION}?{_WAY}{_MOTION}?", f"value|{_MOTION}", "offset", _UP)
PROFILE = Kind(
    (
        NAME,
        DISTANCE,
        Role("value", "Value", _VALUE, "value", required=True),
        Role(
            "sigma",
            "Sigma",
            (f"{SIGMA}(?:{_VALUE[0]})|(?:{_VALUE[0]}){SIGMA}", f"{_MOTION}?{SIGMA}+{_MOTION}?"),
            "value",
        ),
        *(Role(key, key.replace("_", " ").capitalize(), (key.replace("_", ""),)) for key in LOOK),
        *(Role(key, key.capitalize(), (key,)) for key in TIMES),
        USE,
        EXCLUDE,
    ),
    {"distance": LENGTHS, "value": SLIP_UNITS, **ERRORS},
)


def read_profile(
    path: str | PathLike[str],
    sigma: float | None = None,
    component: str = "along",
    **overrides: Any,
) -> Imported:
    """Sites with name, x in km, and u and sigma in the file's own unit.

    `sigma`, in that unit, takes the place of the file's sigmas. `component` says which motion
    the values are, unless the file has look columns: "along" the strike, "across" it, or "up".
    """
    return profile(open_file(path, PROFILE, **overrides), sigma, component)


def profile(file: DataFile, sigma: float | None = None, component: str = "along") -> Imported:
    if len(file.table.lines) > MOST_SITES:
        cause = f"the profile is over the limit of {MOST_SITES:,} sites. Thin it out."
        raise InputError(cause, source=file.path)
    file.require("distance", "value")
    looks = list(LOOK) if set(LOOK) & set(file.columns) else []
    file.require(*looks)
    check_choice("component", component, LOOKS)
    if component != "along" and looks:
        cause = "the look columns say which motion the values are. Give no component."
        raise InputError(cause, source=file.path)
    if component == "along" and not looks and re.fullmatch(_UP, file.heading("value").key):
        text = f"{file.label('value')} is a vertical motion, and not one along the strike."
        raise Question(text, file.path, "component", answers=["up"])
    file = file.without("sigma") if sigma else file
    x, void = distances(file), voids(file, "value")
    unit = motion_unit(file, "value", file.values("value").abs()[~void])
    if unit not in SLIP_UNITS:
        raise file.which_column("value", f"{file.label('value')} is in {unit}, unlike any slip.")
    rows = pd.DataFrame({"x": x, "u": file.values("value", unit)})
    rows["sigma"] = file.sigmas("sigma", sigma, unit)
    rows = with_look(rows, component).assign(**{key: file.values(key) for key in looks})
    times = [k for k in TIMES if k in file.columns and file.table.layout.numeric[file.columns[k]]]
    for key in times:
        rows[key] = file.values(key) * YEARS.get(file.heading(key).unit or "years", 1.0)
    rows, skipped = file.screen(
        rows,
        ["distance", "value", *looks, *times, *([] if sigma else ["sigma"])],
        (rows["sigma"] <= 0, "the sigma is not positive"),
        (void, VOID),
        (plausible.too_fast(rows["u"], unit), TOO_FAST),
    )
    # Without names, two values at one distance may be two pixels, and only equal rows repeat.
    names = file.names()[rows.index]
    sites = names.where(names != "", rows["u"].astype(str) + " " + rows["sigma"].astype(str))
    for key in ("x", *looks, *times):
        sites += " " + rows[key].astype(str)
    found = Imported(file, rows, skipped, unit, component=component)
    return one_per_site(found, sites, ["x"], {"u": "sigma"}, -rows["sigma"])


def distances(file: DataFile) -> pd.Series:
    """In km. An x beside a y that varies may be a map's easting, and must be confirmed."""
    if file.heading("distance").key == "x" and "distance" not in file.answered:
        for column in set(file.table.find({"y"})).intersection(file.unused()):
            if file.table.numbers(column).nunique() > 1:
                x, y = file.label("distance"), file.table.label(column)
                text = f"{x} and {y} may be places on a map, which need a column of distances "
                text += f"beside them. Is {x} itself the distance along the profile?"
                raise Question(text, file.path, "columns", "distance", [x])
    return file.values("distance", "km")


def write_observations(sites: pd.DataFrame, unit: str, path: str | PathLike[str]) -> None:
    """Write a profile with its units in the header, so that a model in any units can use it."""
    headings = {"name": "name", "x": "x (km)", "u": f"u ({unit})", "sigma": f"sigma ({unit})"}
    headings |= {key: key for key in (*LOOK, *TIMES, *ON_MAP[:2], "pixels") if key in sites}
    headings |= {key: f"{key} ({unit})" for key in ON_MAP[2:] if key in sites}
    write_table({heading: sites[key] for key, heading in headings.items()}, path)


def add_observations(
    model: Model, sites: pd.DataFrame, unit: str, file: Path, **keys: Any
) -> Model:
    """Write a profile (x in km; u and sigma in `unit`) to a file, and link it to the model.

    `keys` are those of [[observations]].
    """
    units = units_of(model)
    if factor(unit, units.slip) is None:
        change = "a rate, such as mm/yr" if unit.endswith("/yr") else "a length, such as m"
        raise InputError(
            f"The data are in {unit}, and the model's slip is in {units.slip}. "
            f"Change the model's slip unit to {change}."
        )
    with explained(Observations):
        data = Observations(file=file, **keys)
    if cause := plausible.look_factor(data.line_of_sight):
        raise InputError(f"The line of sight's factor {cause}")
    if data.line_of_sight != 1 and LOOK[0] in sites:
        raise InputError("The line of sight's factor is only for motion along the strike.")
    write_observations(sites, unit, file)
    return model.replace(observations=(*model.observations, data))


def units_of(model: Model) -> Units:
    if model.units is None:
        raise InputError("The model is dimensionless. Give it units before adding real data to it.")
    return model.units


def per_km(model: Model) -> float:
    """The model's units of length in a kilometre."""
    return METRES["km"] / METRES[units_of(model).length]
