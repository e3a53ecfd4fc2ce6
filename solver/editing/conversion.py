"""The same model in other units."""

import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from solver.arrays import as_complex
from solver.csv_files import write_table
from solver.editing.links import free_path
from solver.editing.objects import as_points, tidy
from solver.editing.slip import scaled, times
from solver.model import Grid, Material, Model, Observations, Units
from solver.model.observations import Bound
from solver.model.units import METRES, PASCALS, unit_of

_LENGTHS = re.compile(r"\b(x|y|depth)\b")


def convert_units(model: Model, units: Units, folder: Path) -> Model:
    """The model with every number, formula and linked table in other units.

    Converted tables are written into `folder`, and the old ones are left alone. Between slip and
    slip rate only the length converts: 1 m becomes 1000 mm/yr.
    """
    old = model.units or units
    length = METRES[old.length] / METRES[units.length]
    slip = old.slip_metres / units.slip_metres
    modulus = PASCALS[old.modulus] / PASCALS[units.modulus]
    table = partial(_table, old=old, new=units, folder=folder)

    def placed(item: Any, *keys: str, **changes: Any) -> Any:
        """An object with its points, and the single points under `keys`, converted."""
        if item is None:
            return None
        for key in (key for key in keys if getattr(item, key)):
            changes[key] = as_points(as_complex(getattr(item, key)) * length)[0]
        if hasattr(item, "points"):
            changes["points"] = as_points(as_complex(item.points) * length)
        return item.replace(**changes)

    def law(value: Any, factor: float) -> Any:
        if isinstance(value, str):
            return times(_in_new_lengths(value, length), factor)
        return scaled(value, factor)

    def material(item: Material) -> Material:
        if isinstance(item.modulus, Grid):
            grid = table(item.modulus.grid, {"x": length, "y": length, "modulus": modulus})
            return placed(item, "at", modulus=Grid(grid=grid))
        return placed(item, "at", modulus=law(item.modulus, modulus))

    def observations(item: Observations) -> Observations:
        file = table(item.file, {"x": length, "u": slip, "sigma": slip})
        return item.replace(file=file, sigma_floor=tidy(item.sigma_floor * slip))

    bounds = tuple(_bound(bound, length, slip) for bound in model.fit.bounds) if model.fit else ()
    return model.replace(
        units=units,
        ground=placed(model.ground),
        faults=tuple(placed(fault, slip=law(fault.slip, slip)) for fault in model.faults),
        boundaries=tuple(map(placed, model.boundaries)),
        materials=tuple(map(material, model.materials)),
        strokes=tuple(
            placed(s, radius=tidy(s.radius * length), modulus=s.modulus and law(s.modulus, modulus))
            for s in model.strokes
        ),
        backdrop=placed(model.backdrop, "top_left", "bottom_right"),
        observations=tuple(map(observations, model.observations)),
        fit=model.fit and model.fit.replace(bounds=bounds),
    )


def _in_new_lengths(text: str, factor: float) -> str:
    """A formula that gives the same values when x, y and depth are `factor` times as large."""
    if factor == 1:
        return text
    apply, undo = (f"/ {factor:g}", f"* {factor:g}")
    if factor < 1:
        apply, undo = (f"* {1 / factor:g}", f"/ {1 / factor:g}")
    # Converting back gives the formula as it was typed.
    undone = re.sub(rf"\((x|y|depth) {re.escape(undo)}\)", r"\1", text)
    if len(_LENGTHS.findall(text)) == text.count(f" {undo})") and undone != text:
        return undone
    return _LENGTHS.sub(rf"(\1 {apply})", text)


def _bound(bound: Bound, length: float, slip: float) -> Bound:
    factors = {"slip": slip, "slip_distribution": slip, "locking_depth": length, "position": length}
    factor = factors.get(bound.parameter.rpartition(".")[2].strip().lower(), 1)
    low, high = (end and tidy(end * factor) for end in (bound.min, bound.max))
    return bound.replace(min=low, max=high)


def _table(path: Path, columns: Mapping[str, float], old: Units, new: Units, folder: Path) -> Path:
    """A linked table whose columns read in the new units as the old one's did in the old."""
    if set(columns.values()) == {1}:
        return path
    from solver.tables import read_columns  # pandas is slow to import

    def read(units: Units) -> Any:
        wanted = {name: unit_of("u" if name == "sigma" else name, units) for name in columns}
        return read_columns(path, list(columns), labels=("name",), units=wanted)

    table, names = read(old), list(columns)
    table[names] *= list(columns.values())
    if old.per_year == new.per_year and np.allclose(read(new)[names], table[names], 1e-12, 0):
        return path  # its headings state its units
    folder.mkdir(parents=True, exist_ok=True)
    unit = unit_of("modulus" if "modulus" in columns else "u", new).replace("/", "-")
    target = free_path(folder / f"{path.stem}-{new.length}-{unit}.csv")
    write_table({name: table[name] for name in table.columns}, target)
    return target
