"""The same model in other units."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from solver.arrays import as_complex
from solver.editing.links import free_path
from solver.editing.objects import as_points, tidy
from solver.editing.slip import scaled, times
from solver.model import Grid, Material, Model, Observations, Units
from solver.model.units import METRES, PASCALS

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
    tables = _Tables(folder, units, {"x": length, "y": length, "modulus": modulus, "u": slip})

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

    def material(old: Material) -> Material:
        if isinstance(old.modulus, Grid):
            return placed(old, "at", modulus=Grid(grid=tables.grid(old.modulus.grid)))
        return placed(old, "at", modulus=law(old.modulus, modulus))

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
        observations=tuple(map(tables.observations, model.observations)),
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


class _Tables:
    """Writes the linked tables in the new units."""

    def __init__(self, folder: Path, units: Units, factors: Mapping[str, float]) -> None:
        self.folder, self.units = folder, units
        self.factors = {**factors, "sigma": factors["u"]}

    def grid(self, path: Path) -> Path:
        return self._converted(path, ("x", "y", "modulus"), (), self.units.modulus)

    def observations(self, data: Observations) -> Observations:
        file = self._converted(data.file, ("x", "u", "sigma"), ("name",), self.units.slip)
        return data.replace(file=file, sigma_floor=tidy(data.sigma_floor * self.factors["u"]))

    def _converted(
        self, path: Path, numbers: tuple[str, ...], text: tuple[str, ...], unit: str
    ) -> Path:
        if all(self.factors[name] == 1 for name in numbers):
            return path
        from solver.export import write_table
        from solver.tables import read_columns  # pandas is slow to import

        table = read_columns(path, numbers, text)
        for name in numbers:
            table[name] *= self.factors[name]
        self.folder.mkdir(parents=True, exist_ok=True)
        name = f"{path.stem}-{self.units.length}-{unit.replace('/', '-')}.csv"
        target = free_path(self.folder / name)
        write_table({name: table[name] for name in table.columns}, target)
        return target
