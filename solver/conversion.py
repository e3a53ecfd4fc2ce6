"""The same model in other units. Each key converts by the dimension that the schema gives it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from solver.csv_files import write_table
from solver.editing.links import free_path
from solver.editing.objects import tidy
from solver.editing.slip import scaled, times
from solver.model import Grid, Model, Units
from solver.model.base import Dimension, Table, dimension_of
from solver.model.observations import LOOK, TIMES, Bound, Prior
from solver.model.units import unit_of
from solver.parameters import KINDS
from solver.units import UNITS, factor

_LENGTHS = re.compile(r"\b(x|y|depth)\b")
_UNCONVERTED = (*LOOK, *TIMES)  # columns that a table keeps as they are


def convert_units(model: Model, units: Units, folder: Path) -> Model:
    """The model with every number, formula and linked table in other units.

    Converted tables are written into `folder`, and the old ones are left alone. Between slip and
    slip rate only the length converts: 1 m becomes 1000 mm/yr.
    """
    return _Conversion(model.units or units, units, folder).table(model).replace(units=units)


@dataclass(frozen=True)
class _Conversion:
    old: Units
    new: Units
    folder: Path

    def factor(self, dimension: str) -> float:
        old, new = (unit_of(dimension, units).removesuffix("/yr") for units in (self.old, self.new))
        return (old in UNITS and factor(old, new)) or 1.0

    def table(self, table: Any) -> Any:
        if isinstance(table, Bound | Prior):
            kind = KINDS.get(table.parameter.rpartition(".")[2].strip().lower())
            dimension = Dimension(kind.dimension if kind else "")
            numbers = {key: value for key, value in table if key != "parameter"}
            return table.replace(**{k: self.value(v, dimension) for k, v in numbers.items()})
        fields = type(table).model_fields
        return table.replace(**{k: self.value(v, dimension_of(fields[k]), k) for k, v in table})

    def value(self, value: Any, dimension: Dimension | None, key: str = "") -> Any:
        match value, dimension:
            case Grid(), Dimension(name):
                columns = {"x": "length", "y": "length", key: name}
                return value.replace(grid=self.file(value.grid, columns))
            case Table(), _:
                return self.table(value)
            case Path(), Dimension(name, columns):
                return self.file(value, {"x": "length", **dict.fromkeys(columns, name)})
            case str(), Dimension(name):
                return times(_in_new_lengths(value, self.factor("length")), self.factor(name))
            case [tuple(), *_], Dimension(name) if name != "length":  # rows of t and a value
                return scaled(value, self.factor(name))
            case float(), Dimension(name):
                return tidy(value * self.factor(name))
            case tuple(), _:
                return tuple(self.value(item, dimension) for item in value)
        return value

    def file(self, path: Path, dimensions: Mapping[str, str]) -> Path:
        """A linked table whose columns read in the new units as the old one's did in the old."""
        names, factors = list(dimensions), list(map(self.factor, dimensions.values()))
        alike = self.old.per_year == self.new.per_year or "slip" not in dimensions.values()
        if alike and set(factors) == {1}:
            return path
        from solver.tables import read_columns  # pandas is slow to import

        def read(units: Units) -> Any:
            wanted = {name: unit_of(dimension, units) for name, dimension in dimensions.items()}
            wanted |= dict.fromkeys(TIMES, "years")
            return read_columns(path, names, _UNCONVERTED, labels=("name",), units=wanted)

        table = read(self.old)
        table[names] *= factors
        if alike and np.allclose(read(self.new)[names], table[names], 1e-12, 0):
            return path  # its headings state its units
        self.folder.mkdir(parents=True, exist_ok=True)
        unit = unit_of(dimensions[names[-1]], self.new).replace("/", "-") or names[-1]
        target = free_path(self.folder / f"{path.stem}-{self.new.length}-{unit}.csv")
        write_table({name: table[name] for name in table.columns}, target)
        return target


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
