"""What every kind of file on the map has in common: how it is named, read and accounted for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from os import PathLike
from typing import Any

import pandas as pd

from solver.arrays import Complex, Real
from solver.data import Imported, Swath, open_file
from solver.data.file import DataFile
from solver.data.projection import places_of
from solver.data.roles import Kind
from solver.errors import InputError
from solver.files import file_version
from solver.model.place import MapSource
from solver.model.reading import explained
from solver.tables.headings import unit_named

File = str | PathLike[str]
Facts = list[tuple[str, str]]
_PAIRED = ("columns", "units")


@dataclass(frozen=True, eq=False)
class Projection:
    """What a source gives in a swath, with an account of it for a paper's methods."""

    source: MapSource
    swath: Swath
    rows: pd.DataFrame  # in order of x, which is in km
    unit: str  # of u, or of y
    tally: str  # how much was taken, in a sentence or two
    facts: Facts  # what was read, and what was assumed
    table: Imported | None = None  # the whole file, unless it is a raster
    frame: str = ""  # the reference frame, if the file states one

    @property
    def label(self) -> str:
        """A name for what it adds to a model."""
        if self.source.kind == "velocities" and self.table:
            return self.table.label
        file = self.source.file
        stem = file.name.split(".geo.")[0] if ".geo." in file.name else file.stem
        # Processors give every track's file the same name.
        return file.parent.name if stem.startswith(("vel", "geo_vel")) else stem


def source(
    kind: str,
    path: File,
    columns: Mapping[str, int | str | None] | None = None,
    units: Mapping[str, str] | None = None,
    **keys: Any,
) -> MapSource:
    """`columns` and `units` are as for `solver.data.open_file`. A key of None is left out."""
    keys = {key: value for key, value in keys.items() if value is not None}
    keys |= {"kind": kind, "file": path, "columns": pairs(columns), "units": pairs(units)}
    with explained(MapSource):
        return MapSource(**keys)


def pairs(mapping: Mapping[str, Any] | None) -> tuple[str, ...]:
    return tuple(f"{key}={'none' if v is None else v}" for key, v in (mapping or {}).items())


def _mapping(pairs: tuple[str, ...]) -> dict[str, Any]:
    parts = (pair.partition("=") for pair in pairs)
    return {key: None if value == "none" else value for key, _, value in parts}


def chosen_unit(source: MapSource, measure: str, allowed: tuple[str, ...]) -> str | None:
    """The unit that the user gave for a raster's values."""
    units = _mapping(source.units)
    unit = unit_named(units.pop(measure, None) or "")
    if units or (source.units and unit not in allowed):
        given, wanted = ", ".join(source.units), "|".join(allowed)
        raise InputError(f"a raster takes the unit {measure}={wanted}, not {given}.")
    return unit


def read_table(
    source: MapSource, kind: Kind, interpret: Callable[..., Imported], *options: Any
) -> Imported:
    """A source's table. The last few are kept, since a drag projects them many times."""
    keys = {key: getattr(source, key) for key in ("kind", "file", "format", "sheet", *_PAIRED)}
    return _read(MapSource(**keys), kind, interpret, options, *file_version(source.file))


@lru_cache(maxsize=4)
def _read(
    source: MapSource, kind: Kind, interpret: Callable[..., Imported], options: Any, *_version: int
) -> Imported:
    return interpret(open_table(source, kind), *options)


def open_table(source: MapSource, kind: Kind) -> DataFile:
    overrides = {key: _mapping(getattr(source, key)) for key in _PAIRED}
    return open_file(source.file, kind, format=source.format, sheet=source.sheet, **overrides)


def located(table: Imported, swath: Swath) -> tuple[pd.DataFrame, Complex, Real]:
    """The rows of a table that lie in the swath, with what `Swath.locate` gives for them."""
    z, azimuth = swath.locate(places := places_of(table.rows))
    if not (inside := swath.holds(z)).any():
        raise swath.missed_by("table", places, table.path)
    return table.rows[inside], z[inside], azimuth[inside]
