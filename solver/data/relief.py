"""The ground, from a table of distance and elevation."""

from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from solver.data.profiles import DISTANCE, units_of
from solver.data.sheet import LENGTHS, Imported, Kind, Role, Sheet, open_sheet
from solver.editing import keep_materials, reshape
from solver.editing.objects import GROUND, as_points
from solver.errors import InputError
from solver.model import Ground, Model, limits
from solver.units import METRES

_EARTH_RELIEF = -11.5, 9.0  # km: the deepest trench and the highest peak

RELIEF = Kind(
    (
        DISTANCE,
        Role(
            "elevation",
            "Elevation",
            "elevation elev height altitude alt topography topo z y h",
            "elevation",
            True,
        ),
    ),
    {"distance": LENGTHS, "elevation": LENGTHS},
)


def read_relief(path: str | PathLike[str], **overrides: Any) -> Imported:
    """Points with x and y, both in km, in order of x."""
    return relief(open_sheet(path, RELIEF, **overrides))


def relief(sheet: Sheet) -> Imported:
    sheet.require("distance", "elevation")
    x, y = sheet.values("distance", "km"), sheet.values("elevation", "km")
    unearthly = ~y.between(*_EARTH_RELIEF)
    rows = pd.DataFrame({"x": x, "y": y})
    rows, skipped = sheet.screen(
        rows,
        ["distance", "elevation"],
        (unearthly, "no ground on Earth has this elevation: a void, or the wrong unit"),
        (rows.duplicated(), "it repeats an earlier row"),
        (x.mask(unearthly).duplicated(), "this distance already has another elevation"),
    )
    if not 2 <= len(rows) <= limits.CURVE_POINTS:
        cause = f"the ground needs 2 to {limits.CURVE_POINTS:,} points, not {len(rows):,}."
        raise InputError(cause, source=sheet.table.path)
    return Imported(sheet.table.path, rows.sort_values("x"), skipped)


def add_relief(model: Model, points: Imported) -> Model:
    """The model under this ground. Curves that reached the old ground reach the new one."""
    z = (points.rows["x"] + 1j * points.rows["y"]).to_numpy()
    level = np.diff(z.imag) == 0
    z = z[np.concatenate([[True], ~(level[1:] & level[:-1]), [True]])]  # a sea needs two points
    ground = Ground(points=as_points(z * METRES["km"] / METRES[units_of(model).length]))
    return keep_materials(model, reshape(model, GROUND, ground))
