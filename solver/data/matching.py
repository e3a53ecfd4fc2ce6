"""Opening a file: its format, and which column plays which role."""

import re
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path

import pandas as pd

from solver.data.file import DataFile
from solver.data.formats import Format
from solver.data.roles import Kind, Role
from solver.errors import InputError
from solver.quantities import check_choice
from solver.tables import TextTable, read_table
from solver.tables.cells import is_decimal, is_number
from solver.tables.headings import Heading, Known, levels_mentioned, unit_named

_SEARCHED = 2_000_000  # characters, for a format's signature
_STRAYS = 0.25  # the share of rows that may be out of bounds in a file that fits a format


def open_file(
    path: str | PathLike[str],
    kind: Kind,
    *,
    format: str | None = None,
    columns: Mapping[str, int | str | None] | None = None,
    units: Mapping[str, str] | None = None,
    sheet: str | None = None,
) -> DataFile:
    """Read a file and match its columns to their roles.

    `columns` gives roles a heading, a number (from 1) or None; `units` gives measures a unit;
    `sheet` names one in a workbook.
    """
    columns = columns or {}
    named = {Heading.of(name).key for name in columns.values() if isinstance(name, str)}

    def known(key: str) -> bool:
        return key in named or kind.knows(key)

    whole = read_table(Path(path), known, sheet)
    format, table, found, notes = _with_format(whole, kind, format, known)
    for key, name in columns.items():
        check_choice("role of a column", key, [role.key for role in kind.roles])
        found.pop(key, None)
        if name is not None:
            column = _column(table, name)
            found = {k: c for k, c in found.items() if c != column or k in columns}
            found[key] = column
    for key, column in found.items():
        if (first := next(k for k, c in found.items() if c == column)) != key:
            raise InputError(f"{table.label(column)} is given as both {first} and {key}.")
    chosen = {}
    for measure, unit in (units or {}).items():
        check_choice("quantity with a unit", measure, kind.measures)
        chosen[measure] = unit_named(unit) or next(iter(levels_mentioned(unit)), unit)
        check_choice(f"unit of the {measure}", chosen[measure], kind.measures[measure])
    fitting = () if found or table.headings else tuple(_fitting(whole, kind, known))
    answered = frozenset(columns)
    return DataFile(kind, table, format, found, chosen, answered, whole.content, fitting, notes)


def _with_format(
    whole: TextTable, kind: Kind, forced: str | None, known: Known
) -> tuple[str, TextTable, dict[str, int], tuple[str, ...]]:
    """The format's name, the table that it holds, its columns by role, and any doubt about it."""
    if forced:
        check_choice("format", forced, [*kind.formats, "table"])
    notes = []
    for name, format in kind.formats.items():
        if name == forced or (not forced and _recognised(whole, format)):
            table = _extracted(whole, format, known)
            misfit = next(_misfits(table, kind, format), None)
            if not misfit:
                return name, table, _by_format(table, kind, format), ()
            notes.append(f"the file does not fit the format {format.title}: {misfit}.")
            if forced:
                raise InputError(f"{notes[-1]} Read it as a table instead.", source=whole.path)
    found = _by_heading(whole.headings, kind)
    return "table", whole, found, () if found else tuple(notes[:1])


def _recognised(table: TextTable, format: Format) -> bool:
    signed = format.signature and re.search(format.signature, table.content[:_SEARCHED], re.M)
    return bool(signed or table.path.name.lower().endswith(format.endings) or _named(table, format))


def _named(table: TextTable, format: Format) -> dict[str, int]:
    """The columns of the format's own headings, if the table has them all."""
    found = {role: table.find({key}) for role, key in format.named.items()}
    return {role: columns[0] for role, columns in found.items()} if all(found.values()) else {}


def _extracted(whole: TextTable, format: Format, known: Known) -> TextTable:
    """The table without what the format says is not data. Every line keeps its number."""
    text = whole.content
    if format.block and len(parts := re.split(f"({format.block})", text, flags=re.M | re.I)) > 1:
        text = "".join(part if i % 2 else "\n" * part.count("\n") for i, part in enumerate(parts))
    if format.switched_off:
        text = re.sub(format.switched_off, "#", text, flags=re.M)
    if format.remark:
        text = re.sub(format.remark, lambda remark: "\n" * remark[0].count("\n"), text, flags=re.M)
    if text == whole.content:
        return whole
    return TextTable.of(whole.path, text, known, whole.sheet, whole.sheets)


def _fitting(whole: TextTable, kind: Kind, known: Known) -> Iterator[str]:
    for name, format in kind.formats.items():
        if not any(_misfits(_extracted(whole, format, known), kind, format)):
            yield name


def _misfits(table: TextTable, kind: Kind, format: Format) -> Iterator[str]:
    """Why a table cannot be in a format."""
    if _named(table, format):
        return
    layout, places, widths = table.layout, format.places, format.widths
    if not places:
        yield f"it lacks one of the headings {', '.join(format.named.values())}"
    if layout.width not in widths:
        usual = " to ".join(map(str, sorted({widths[0], widths[-1]})))
        yield f"it has {layout.width} columns, and the format has {usual}"
    if not all(layout.numeric[: places.get("name", 0)]):
        yield f"column {layout.numeric.index(False) + 1} does not hold numbers"
    if layout.header:
        headed = _by_heading(layout.header.headings, kind)
        shared = [key for key in places if key in headed]
        if layout.header.aligned:
            differs = any(places.get(key, column) != column for key, column in headed.items())
            differs |= any(k not in places and c in places.values() for k, c in headed.items())
        else:
            differs = shared != sorted(shared, key=headed.__getitem__)
        if differs:
            yield f"its header, in line {layout.header.line + 1}, lists other columns"
    for key, column in places.items():
        if column < layout.width:
            strays = _strays(table, column, kind.role(key))
            if strays.sum() > max(_STRAYS * len(strays), len(strays) > 2):
                yield f"column {column + 1} cannot be the {kind.role(key).title.lower()}"


def _strays(table: TextTable, column: int, role: Role) -> pd.Series:
    """Whether each of a column's first cells is one that the role cannot hold."""
    cells = table.preview()[column]
    cells = cells[cells != ""]
    if role.bounds:
        return ~table.numbers(column).reindex(cells.index).between(*role.bounds)
    if role.key != "name":
        return ~cells.isin(("0", "1"))
    words = cells.str.split()  # a number at its start is a column too many
    return words.map(lambda w: is_decimal(w[0]) or bool(is_number(w[0]) and w[1:])).astype(bool)


def _by_format(table: TextTable, kind: Kind, format: Format) -> dict[str, int]:
    places = format.places | {key: number - 1 for key, number in format.extras.items()}
    places = {key: column for key, column in places.items() if column < table.layout.width}
    return _by_heading(table.headings, kind) | (_named(table, format) or places)


def _by_heading(headings: Sequence[Heading], kind: Kind) -> dict[str, int]:
    """For each role, the surest heading. Two that are as sure are left for the user to choose."""
    found: dict[str, int] = {}
    for role in kind.roles:
        for pattern in role.headings:
            named = (i for i, heading in enumerate(headings) if re.fullmatch(pattern, heading.key))
            free = [column for column in named if column not in found.values()]
            if len(free) == 1 or (free and role.key == "name"):
                found[role.key] = free[0]
            if free:
                break
    return found


def _column(table: TextTable, name: int | str) -> int:
    width = table.layout.width
    labels = [table.label(column) for column in range(width)]
    if str(name).isdecimal() and 1 <= int(name) <= width:
        return int(name) - 1
    same = [i for i, label in enumerate(labels) if label.casefold() == str(name).casefold()]
    found = same or table.find({Heading.of(str(name)).key})
    if len(found) > 1:
        numbers = " or ".join(str(column + 1) for column in found)
        cause = f'{len(found)} columns are named "{name}". Give its number: {numbers}.'
        raise InputError(cause, source=table.path)
    if not found:
        cause = f'"{name}" is not one of the columns: {", ".join(labels)}.'
        raise InputError(cause, source=table.path)
    return found[0]
