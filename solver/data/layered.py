"""A 1-D seismic model in one form: samples of the modulus, from the top of the solid rock down."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from solver.data.file import DataFile
from solver.data.imported import Imported
from solver.errors import InputError, Question
from solver.quantities import check_choice
from solver.tables.cells import NUMBER

_MEANINGS = {
    "samples": "samples of a gradient",
    "tops": "tops of layers",
    "bases": "bases of layers",
    "thicknesses": "thicknesses of layers",
}
DEPTHS = tuple(_MEANINGS)  # what the depths of a 1-D model can be
_SPARE = 0.1  # the share of the samples of a gradient that may be lost
_ABOUT = "(?:depth|dep|z|layer|of|to|the)*"
HEADINGS = {
    "tops": f"{_ABOUT}top{_ABOUT}",
    "bases": f"{_ABOUT}(?:base|bottom|bot){_ABOUT}",
    "thicknesses": f"{_ABOUT}(?:thickness|thick|thk){_ABOUT}|dz",
}


def meaning_of(file: DataFile, key: str, chosen: str | None) -> str | None:
    """What the depths are, by the user's choice, the heading or the format."""
    if chosen is not None:
        check_choice("depths", chosen, DEPTHS)
    heading = file.heading(key).key
    named = (name for name, pattern in HEADINGS.items() if re.fullmatch(pattern, heading))
    stated = next(named, file.layout.depths or None)
    if chosen and stated and (chosen == "thicknesses") != (stated == "thicknesses"):
        text = f"the file's depths are {_MEANINGS[stated]}, not {_MEANINGS[chosen]}."
        raise Question(text, file.path, "depths", answers=[stated])
    return chosen or stated


def samples(found: Imported, meaning: str | None) -> Imported:
    """A layer becomes two samples, and a repeated depth is a discontinuity."""
    rows, lines = found.rows, found.file.table.content.split("\n")
    # A line of words names a discontinuity or a layer.
    named = [n for n in found.unusable.index if not re.search(rf"(?<![\w-]){NUMBER}", lines[n - 1])]
    found = replace(found, skipped=found.skipped.drop(named))
    # Only a finely sampled gradient can spare a row. A lost layer's neighbours would replace it.
    smooth = meaning in (None, "samples") and not rows["depth"].duplicated().any()
    if len(lost := found.unusable) > _SPARE * len(rows) * smooth:
        raise InputError(f"line {lost.index[0]}: {lost.iloc[0]}.", source=found.path)
    meaning = meaning or _implied(found)
    if meaning != "thicknesses" and rows["depth"].iloc[0] > rows["depth"].iloc[-1]:
        rows = rows[::-1]
    if cause := _misfit(rows["depth"], meaning):
        raise InputError(cause, source=found.path)
    remark = f"The depths are taken as {_MEANINGS[meaning]}."
    rows = rows if meaning == "samples" else _from_layers(rows, meaning)
    return _solid(replace(found, rows=rows, remarks=(*found.remarks, remark)))


def _implied(found: Imported) -> str:
    """Only samples repeat a depth with another modulus, though never the first, nor twice."""
    file, depth = found.file, found.rows["depth"]
    counts = depth.value_counts()
    if counts.min() > 2 or (counts.max() > 3 and counts.median() > 1):
        file.require("distance")  # each depth in many rows is a section's
    ordered = depth if depth.iloc[0] <= depth.iloc[-1] else depth[::-1]
    possible = [n for n in DEPTHS if not _misfit(depth if n == "thicknesses" else ordered, n)]
    if file.heading("depth").key not in ("", "h") or ordered.iloc[0] <= 0:
        possible = [name for name in possible if name != "thicknesses"]
    if ordered.iloc[0] <= 0:
        possible = [name for name in possible if name != "bases"]
    steps = counts.max() == 2 and counts[ordered.iloc[0]] == 1 and "thicknesses" not in possible
    if len(depth) == 1 or steps or not possible:
        return "samples"
    meanings = ", or ".join(_MEANINGS[name] for name in possible)
    text = f"the file does not say whether its depths are {meanings}."
    raise Question(text, file.path, "depths", answers=possible)


def _misfit(depth: pd.Series, meaning: str) -> str:
    """Why these depths cannot have this meaning."""
    if meaning == "thicknesses":
        wrong = (depth < 0) & (depth > 0).cummax()
        cause = "a thickness is negative."
    else:
        wrong = depth.diff() < 0
        cause = "the depths are out of order. Are they thicknesses, or those of a 2-D section?"
    return f"line {wrong.idxmax()}: {cause}" if wrong.any() else ""


def _from_layers(rows: pd.DataFrame, meaning: str) -> pd.DataFrame:
    depth = rows["depth"].to_numpy()
    if meaning == "thicknesses":  # in model96, the layers above the datum have negative ones
        edges = np.append(0, np.abs(depth).cumsum()) + depth[depth < 0].sum()
    elif meaning == "tops":
        edges = np.append(depth, depth[-1])
    else:
        edges = np.append(min(depth[0], 0), depth)
    present = np.append(np.diff(edges)[:-1] > 0, True)  # CRUST1.0 lists absent layers too
    pairs = rows.loc[rows.index.repeat(2)].assign(depth=edges.repeat(2)[1:-1])
    return pairs[present.repeat(2)]


def _solid(found: Imported) -> Imported:
    """The first run of solid rock: without an ocean above it, or the core below."""
    solid = (found.rows["modulus"] > 0).to_numpy()
    if not solid.any():
        raise InputError("Vs is 0 in every row.", source=found.path)
    top = int(solid.argmax())
    end = top + int(np.append(solid[top:], False).argmin())
    depth, remarks = found.rows["depth"], list(found.remarks)
    if top:
        remarks.append(
            f"The fluid above {depth.iloc[top]:g} km is left out. Depths below the ground count "
            "from there; below sea level, the top rock reaches up to the model's ground."
        )
    if end < len(solid):
        remarks.append(f"All from the fluid at {depth.iloc[end]:g} km down is left out.")
    rows, floor = found.rows.iloc[top:end], float(depth.iloc[top]) if top else 0.0
    return replace(found, rows=rows, remarks=tuple(remarks), fluid_depth=floor)
