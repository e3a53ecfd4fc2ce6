"""What all importers share: which column plays which role, in which unit, and what is skipped."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

import pandas as pd

from solver.errors import InputError
from solver.tables import TextTable, first_causes, read_table
from solver.tables.headings import Heading, unit_named, units_mentioned
from solver.units import factor

LENGTHS = ("km", "m", "ft")


class Question(InputError):
    """The file does not settle something, and a wrong guess would go unnoticed.

    `option` is the keyword that answers it, `key` its entry if it has several.
    """

    def __init__(
        self, text: str, source: Path, option: str, key: str = "", answers: Sequence[str] = ()
    ) -> None:
        super().__init__(text, source=source)
        self.option, self.key, self.answers = option, key, tuple(answers)


@dataclass(frozen=True)
class Role:
    """What a column can hold."""

    key: str
    title: str
    aliases: str  # the keys of the headings that name it, the surest first
    measure: str = ""  # roles with one measure have one unit, unless their headings differ
    required: bool = False


@dataclass(frozen=True)
class Format:
    """A published layout. Its columns are known by their place if no header names them."""

    title: str
    columns: Mapping[str, int]
    units: Mapping[str, str]
    recognises: Callable[[TextTable], bool]


@dataclass(frozen=True)
class Kind:
    """One kind of import."""

    roles: tuple[Role, ...]
    measures: Mapping[str, tuple[str, ...]]  # the units that each may have
    formats: Mapping[str, Format] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Imported:
    """The rows that were read, indexed by line, and the reasons for those that were not."""

    path: Path
    rows: pd.DataFrame
    skipped: pd.Series
    unit: str = ""  # of velocities, or of a profile's values
    notes: tuple[str, ...] = ()

    @property
    def repeats(self) -> pd.Series:
        """The skipped rows that only repeat others. They are many, and harmless."""
        return self.skipped[self.skipped.str.startswith("it repeats")]

    @property
    def unusable(self) -> pd.Series:
        return self.skipped.drop(self.repeats.index)

    def tally(self, noun: str) -> str:
        """How many of `noun` were read, and how many rows were not."""
        counts = (
            ("Read {} {}.", self.rows.index.nunique(), noun),
            ("Left out {} repeated {}.", len(self.repeats), "row"),
            ("{} {} cannot be used.", len(self.unusable), "row"),
        )
        return " ".join(
            form.format(f"{n:,}", word + "s" * (n > 1)) for form, n, word in counts if n
        )


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table, with what its header, its format and the user say about its columns."""

    kind: Kind
    table: TextTable
    format: str  # a key of kind.formats, or "table"
    columns: Mapping[str, int]  # by role
    chosen: Mapping[str, str]  # the user's units, by measure

    def role(self, key: str) -> Role:
        return next(role for role in self.kind.roles if role.key == key)

    def unit(self, measure: str) -> str | None:
        """The user's choice; else what a heading, the text above the table or the format says."""
        roles = [role.key for role in self.kind.roles if role.measure == measure]
        stated = [self.chosen.get(measure), *map(self._stated, roles)]
        allowed = self.kind.measures[measure]
        # Prose about a length may mean any length; a rate or a modulus can only be this one.
        told = {u for u in units_mentioned(self.table.preamble) if u in allowed and "/" in u}
        stated.append(told.pop() if len(told) == 1 else None)
        if self.format in self.kind.formats:
            stated.append(self.kind.formats[self.format].units.get(measure))
        return next(filter(None, stated), None)

    def known_unit(self, measure: str) -> str:
        if unit := self.unit(measure):
            return unit
        allowed = self.kind.measures[measure]
        text = f"the file does not give the unit of the {measure}."
        raise Question(text, self.table.path, "units", measure, allowed)

    def require(self, *keys: str) -> None:
        for key in keys:
            if key not in self.columns:
                text = f'no column is known for "{self.role(key).title}".'
                labels = map(self.table.label, range(self.table.layout.width))
                raise Question(text, self.table.path, "columns", key, list(labels))

    def values(self, key: str, unit: str | None = None) -> pd.Series:
        """A role's numbers, in the given unit."""
        numbers = self.table.numbers(self.columns[key])
        if unit is None:
            return numbers
        measure = self.role(key).measure
        given = self.chosen.get(measure) or self._stated(key) or self.known_unit(measure)
        scale = factor(given, unit)
        if scale is None:
            text = f"{self.label(key)} is in {given}, which cannot be converted to {unit}."
            raise Question(text, self.table.path, "units", measure, self.kind.measures[measure])
        return numbers * scale

    def sigmas(self, key: str, fixed: float | None, unit: str) -> pd.Series | float:
        """A role's sigmas, unless the user gives one for all sites."""
        if fixed is not None and not 0 < fixed < math.inf:
            raise InputError(f"the sigma must be a positive number, not {fixed:g}.")
        if fixed is None and key not in self.columns:
            text = f"no column is known to hold the {self.role(key).title.lower()}. Choose one, "
            raise Question(f"{text}or give one in {unit} for all sites.", self.table.path, "sigma")
        return fixed or self.values(key, unit)

    def names(self) -> pd.Series:
        """The sites' names, which are empty if no column holds them."""
        named = "name" in self.columns
        return self.table.text(self.columns["name"]) if named else pd.Series("", self.table.lines)

    def label(self, key: str) -> str:
        return self.table.label(self.columns[key])

    def screen(
        self, rows: pd.DataFrame, needed: Iterable[str], *tests: tuple[pd.Series, str]
    ) -> tuple[pd.DataFrame, pd.Series]:
        """The sound rows, and why the others are not. A test is true of the rows that fail it."""
        causes = [self.table.misaligned()]
        causes += [self.table.unreadable(self.columns[key]) for key in needed]
        causes += [pd.Series(cause, rows.index[wrong], dtype=str) for wrong, cause in tests]
        skipped = first_causes(causes)
        if len(skipped) == len(rows):
            cause = f"no row can be used. Line {skipped.index[0]}: {skipped.iloc[0]}."
            raise InputError(cause, source=self.table.path)
        return rows.drop(skipped.index), skipped

    def _stated(self, key: str) -> str | None:
        headed = self.table.headings and key in self.columns
        return self.table.headings[self.columns[key]].unit if headed else None


def open_sheet(
    path: str | PathLike[str],
    kind: Kind,
    *,
    format: str | None = None,
    columns: Mapping[str, int | str | None] | None = None,
    units: Mapping[str, str] | None = None,
) -> Sheet:
    """Read a file and match its columns to their roles.

    `columns` gives roles a heading, a number (from 1) or None; `units` gives measures a unit.
    """
    named = {Heading.of(name).key for name in (columns or {}).values() if isinstance(name, str)}
    known = {alias for role in kind.roles for alias in role.aliases.split()}
    table = read_table(Path(path), known | named)
    formats = kind.formats
    if format is None:
        format = next((name for name, f in formats.items() if f.recognises(table)), "table")
    _one_of(format, [*formats, "table"], "format")
    found = _by_heading(table, kind)
    # A format names the columns that the header does not, unless the header contradicts it.
    places = formats[format].columns if format in formats else {}
    if places and all(places.get(key) == column for key, column in found.items()):
        found = _by_place(table, kind, formats[format])
    for key, name in (columns or {}).items():
        _one_of(key, [role.key for role in kind.roles], "role of a column")
        found.pop(key, None)
        if name is not None:
            column = _column(table, name)
            found = {k: c for k, c in found.items() if c != column or k in (columns or ())}
            found[key] = column
    chosen = {}
    for measure, unit in (units or {}).items():
        _one_of(measure, list(kind.measures), "quantity with a unit")
        chosen[measure] = _one_of(unit_named(unit) or unit, kind.measures[measure], "unit")
    for key, column in found.items():
        if (first := next(k for k, c in found.items() if c == column)) != key:
            raise InputError(f"{table.label(column)} is given as both {first} and {key}.")
    return Sheet(kind, table, format, found, chosen)


def _by_heading(table: TextTable, kind: Kind) -> dict[str, int]:
    found: dict[str, int] = {}
    for role in kind.roles:
        for alias in role.aliases.split():
            free = [column for column in table.find({alias}) if column not in found.values()]
            if len(free) == 1:
                found[role.key] = free[0]
            if free:  # two columns of one name are left for the user to choose between
                break
    return found


def _by_place(table: TextTable, kind: Kind, format: Format) -> dict[str, int]:
    width = table.layout.width
    needed = 1 + max(
        format.columns[r.key] for r in kind.roles if r.key in format.columns and r.required
    )
    if width < needed:
        cause = f"a {format.title} file has at least {needed} columns, and this has {width}."
        raise InputError(cause, source=table.path)
    return {key: column for key, column in format.columns.items() if column < width}


def _column(table: TextTable, name: int | str) -> int:
    width = table.layout.width
    labels = [table.label(column) for column in range(width)]
    if str(name).isdecimal() and 1 <= int(name) <= width:
        return int(name) - 1
    same = [i for i, label in enumerate(labels) if label.casefold() == str(name).casefold()]
    found = same or table.find({Heading.of(str(name)).key})
    if len(found) != 1:
        cause = f'"{name}" is not one of the columns: {", ".join(labels)}.'
        raise InputError(cause, source=table.path)
    return found[0]


def _one_of(word: str, allowed: Sequence[str], what: str) -> str:
    if word not in allowed:
        raise InputError(f'"{word}" is not a known {what} here. Use one of: {", ".join(allowed)}.')
    return word
