"""Ready-made profiles, and linking any profile to a model."""

from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError

from solver.csv_files import write_table
from solver.data.sheet import LENGTHS, Imported, Kind, Role, Sheet, open_sheet
from solver.errors import InputError
from solver.model import Model, Observations, Units
from solver.model.observations import MOST_SITES
from solver.model.reading import explain
from solver.model.units import SLIP_UNITS
from solver.tables import distinct_labels
from solver.units import factor

DISTANCE = Role("distance", "Distance", "x distance dist offsetdistance position", "distance", True)
PROFILE = Kind(
    (
        Role("name", "Site name", "name site station sta id"),
        DISTANCE,
        Role(
            "value",
            "Value",
            "u value velocity vel v los losvelocity vlos displacement disp "
            "offset rate parallel vpar",
            "value",
            True,
        ),
        Role("sigma", "Sigma", "sigma sig std stddev sd error err uncertainty unc σ", "value"),
    ),
    {"distance": LENGTHS, "value": SLIP_UNITS},
)


def read_profile(
    path: str | PathLike[str], sigma: float | None = None, **overrides: Any
) -> Imported:
    """Sites with name, x in km, and u and sigma in the file's own unit.

    `sigma`, in that unit, takes the place of the file's sigmas.
    """
    return profile(open_sheet(path, PROFILE, **overrides), sigma)


def profile(sheet: Sheet, sigma: float | None = None) -> Imported:
    if len(sheet.table.lines) > MOST_SITES:
        cause = f"the profile is over the limit of {MOST_SITES:,} sites. Thin it out."
        raise InputError(cause, source=sheet.table.path)
    sheet.require("distance", "value")
    x, unit = sheet.values("distance", "km"), sheet.known_unit("value")
    rows = pd.DataFrame({"x": x, "u": sheet.values("value", unit)})
    rows["sigma"] = sheet.sigmas("sigma", sigma, unit)
    names = sheet.names()
    rows, skipped = sheet.screen(
        rows,
        ["distance", "value", *([] if sigma else ["sigma"])],
        (rows["sigma"] <= 0, "the sigma is not positive"),
        (rows.assign(name=names).duplicated(), "it repeats an earlier row"),
    )
    rows.insert(0, "name", distinct_labels(names, rows.index))
    return Imported(sheet.table.path, rows, skipped, unit)


def write_observations(sites: pd.DataFrame, unit: str, path: str | PathLike[str]) -> None:
    """Write a profile with its units in the header, so that a model in any units can use it."""
    headings = {"name": "name", "x": "x (km)", "u": f"u ({unit})", "sigma": f"sigma ({unit})"}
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
    try:
        data = Observations(file=file, **keys)
    except ValidationError as error:
        raise InputError(*explain(error, root=Observations)) from None
    write_observations(sites, unit, file)
    return model.replace(observations=(*model.observations, data))


def units_of(model: Model) -> Units:
    if model.units is None:
        raise InputError("The model is dimensionless. Give it units before adding real data to it.")
    return model.units
