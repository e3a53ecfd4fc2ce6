"""The shear modulus of a seismic model: density * Vs^2, unless the file gives it."""

from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from solver.data.profiles import DISTANCE
from solver.data.sheet import LENGTHS, Format, Imported, Kind, Question, Role, Sheet, open_sheet
from solver.errors import InputError
from solver.units import PASCALS

DEPTHS = ("samples", "tops", "bases", "thicknesses")  # what the depths of a 1-D model are
_DEPTH_HEADINGS = {
    "tops": "top depthtop topdepth ztop layertop",
    "bases": "base bottom depthbase basedepth depthbottom bottomdepth zbottom layerbase",
    "thicknesses": "thickness thick layerthickness",
}
_HEIGHTS = "y elevation elev"  # positive up; z is left to the user, since it is written both ways
_STIFFEST = 400  # GPa; the base of the mantle has 290


def _taup(ending: str) -> Format:
    return Format(
        f"TauP {ending}",
        {"depth": 0, "vs": 2, "density": 3},
        {"depth": "km", "speed": "km/s", "density": "g/cm3"},
        lambda table: table.path.suffix.lower() == ending,
    )


SEISMIC = Kind(
    (
        replace(DISTANCE, title="Distance, if 2-D", required=False),
        Role("depth", "Depth", " ".join(["depth dep", *_DEPTH_HEADINGS.values()]), "depth", True),
        Role("elevation", "Or elevation", _HEIGHTS, "depth"),
        Role("modulus", "Shear modulus", "modulus mu μ shearmodulus rigidity", "modulus"),
        Role("vs", "Vs", "vs beta β svelocity swavevelocity shearvelocity vsv", "speed"),
        Role("density", "Density", "density rho ρ dens", "density"),
    ),
    {
        "distance": LENGTHS,
        "depth": LENGTHS,
        "modulus": tuple(PASCALS),
        "speed": ("km/s", "m/s"),
        "density": ("g/cm3", "kg/m3"),
    },
    {"nd": _taup(".nd"), "tvel": _taup(".tvel")},
)


def read_seismic(
    path: str | PathLike[str],
    density: float | None = None,
    depths: str | None = None,
    **overrides: Any,
) -> Imported:
    """Rows of depth in km and modulus in GPa, with x in km if the model is a 2-D section.

    In 1-D the modulus is linear between rows, and a repeated depth is a discontinuity. `density`,
    in g/cm3, serves for a file that has none; `depths` is one of DEPTHS.
    """
    return seismic(open_sheet(path, SEISMIC, **overrides), density, depths)


def seismic(sheet: Sheet, density: float | None = None, depths: str | None = None) -> Imported:
    vertical = (
        "elevation" if "elevation" in sheet.columns and "depth" not in sheet.columns else "depth"
    )
    sheet.require(vertical)
    rows = pd.DataFrame(
        {"depth": sheet.values(vertical, "km") * (1 if vertical == "depth" else -1)}
    )
    rows["modulus"], needed = _modulus(sheet, density)
    if "distance" in sheet.columns:
        rows["x"], needed = sheet.values("distance", "km"), [*needed, "distance"]
    tests = [
        (rows["modulus"] < 0, "the modulus, Vs or density is negative"),
        (
            rows["modulus"] > _STIFFEST,
            f"the modulus is over {_STIFFEST} GPa: a void, or the wrong unit",
        ),
    ]
    if "x" in rows:
        tests.append((rows["modulus"] == 0, "Vs is 0: water or air"))
        tests.append((rows.duplicated(), "it repeats an earlier row"))
        if (twice := rows.dropna().drop_duplicates().duplicated(["x", "depth"])).any():
            cause = "this distance and depth already have another modulus. "
            cause += "Cut one section from a 3-D model."
            raise InputError(f"line {twice.idxmax()}: {cause}", source=sheet.table.path)
    rows, skipped = sheet.screen(rows, [vertical, *needed], *tests)
    if sheet.format == "nd":  # a word on a line of its own names a discontinuity
        words = sheet.table.text(0).str.fullmatch(r"[A-Za-z-]+") & (sheet.table.text(1) == "")
        skipped = skipped.drop(words.index[words])
    found = Imported(sheet.table.path, rows, skipped)
    if "x" in rows:
        return found
    meaning = depths or _named(sheet, vertical) or _unnamed(sheet, rows)
    if meaning != "thicknesses" and rows["depth"].value_counts().max() > 3:
        sheet.require("distance")  # one depth in many rows is a section's
    if meaning not in DEPTHS:
        raise InputError(f'the depths must be one of {", ".join(DEPTHS)}, not "{meaning}".')
    if meaning != "samples" and len(skipped):  # its neighbours would take a lost layer's place
        raise InputError(f"line {skipped.index[0]}: {skipped.iloc[0]}.", source=found.path)
    return _solid(replace(found, rows=_as_samples(sheet, rows, meaning)))


def _modulus(sheet: Sheet, density: float | None) -> tuple[pd.Series, list[str]]:
    """In GPa, which is g/cm3 times (km/s)^2; and the roles that it comes from."""
    if "modulus" in sheet.columns:
        return sheet.values("modulus", "GPa"), ["modulus"]
    sheet.require("vs")
    vs = _by_size(sheet, "vs", "km/s")
    if density is not None:
        if not 0.5 <= density <= 15:
            raise InputError(f"the density is in g/cm3, such as 2.7; it cannot be {density:g}.")
        return density * vs * vs.abs(), ["vs"]
    if "density" not in sheet.columns:
        text = "no column is known to hold the density. Choose one, or give one density in g/cm3."
        raise Question(text, sheet.table.path, "density")
    rho = _by_size(sheet, "density", "g/cm3")
    return (rho * vs**2).abs().where((rho >= 0) & (vs >= 0), -1.0), ["vs", "density"]


def _by_size(sheet: Sheet, key: str, unit: str) -> pd.Series:
    """No rock has a Vs or a density between 20 and 50 in either unit, so its size settles which."""
    if sheet.unit(sheet.role(key).measure):
        return sheet.values(key, unit)
    values = sheet.values(key)
    return values / 1e3 if values[values > 0].median() > 30 else values


def _named(sheet: Sheet, vertical: str) -> str | None:
    """What the heading says that the depths are."""
    headings = sheet.table.headings
    key = headings[sheet.columns[vertical]].key if headings else ""
    return next((name for name, keys in _DEPTH_HEADINGS.items() if key in keys.split()), None)


def _unnamed(sheet: Sheet, rows: pd.DataFrame) -> str:
    if sheet.format != "table" or rows["depth"].duplicated().any() or len(rows) == 1:
        return "samples"
    text = "the file does not say whether its depths are the tops of layers, their bases, or "
    raise Question(text + "samples of a gradient.", sheet.table.path, "depths", answers=DEPTHS)


def _as_samples(sheet: Sheet, rows: pd.DataFrame, meaning: str) -> pd.DataFrame:
    """Layers as two samples each, so that every 1-D model has one form."""
    if meaning == "thicknesses":
        rows = rows.assign(depth=rows["depth"].cumsum())
    elif rows["depth"].iloc[0] > rows["depth"].iloc[-1]:
        rows = rows[::-1]
    if (back := rows["depth"].diff() < 0).any():
        cause = f"line {back.idxmax()}: the depths are out of order. "
        cause += "A 2-D section needs its distance column."
        raise InputError(cause, source=sheet.table.path)
    if rows["depth"].iloc[-1] < 0 and len(rows) > 1:
        raise InputError(
            "every depth is negative. Depth is positive down.", source=sheet.table.path
        )
    if meaning == "samples":
        return rows
    depth = rows["depth"].to_numpy()
    edges = np.append(depth, depth[-1]) if meaning == "tops" else np.append(min(depth[0], 0), depth)
    return rows.loc[rows.index.repeat(2)].assign(depth=edges.repeat(2)[1:-1])


def _solid(found: Imported) -> Imported:
    """The first run of solid rock: without an ocean above it, or the core below."""
    solid = (found.rows["modulus"] > 0).to_numpy()
    if not solid.any():
        raise InputError("Vs is 0 in every row.", source=found.path)
    top = int(solid.argmax())
    end = top + int(np.append(solid[top:], False).argmin())
    depth, notes = found.rows["depth"], []
    if top:
        notes.append(f"The fluid above {depth.iloc[top]:g} km is left out.")
    if end < len(solid):
        notes.append(f"All from the fluid at {depth.iloc[end]:g} km down is left out.")
    return replace(found, rows=found.rows.iloc[top:end], notes=tuple(notes))
