"""The one place that reads tables of text: grids, points, observations and published files."""

import csv
import io
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from solver.errors import InputError
from solver.files import read_text
from solver.tables.headings import Heading
from solver.tables.layout import SPACES, THOUSANDS, Layout, find_layout
from solver.units import factor

MOST_BYTES = 200 * 10**6
_HEAD_LINES, _TAIL_LINES, _END_CHARACTERS = 400, 40, 400_000
_WIDEST = 1_000  # columns
_NO_VALUE = ("", "nan", "na", "n/a", "null", "none", "-")


@dataclass(frozen=True, eq=False)
class TextTable:
    """Rows are indexed by their line in the file, and columns by their place, from 0."""

    path: Path
    layout: Layout
    preamble: str  # all that stands above the first row
    body: bytes  # one line for each of the file's, with comments emptied

    @property
    def headings(self) -> tuple[Heading, ...]:
        return self.layout.headings

    @property
    def lines(self) -> pd.Index:
        return self._cells.index

    def label(self, column: int) -> str:
        """How messages and previews name a column."""
        return (self.headings and self.headings[column].text) or f"column {column + 1}"

    def find(self, keys: Collection[str]) -> list[int]:
        return [i for i, heading in enumerate(self.headings) if heading.key in keys]

    def numbers(self, column: int) -> pd.Series:
        """A column as finite floats, with NaN for every other cell."""
        cells = self._cells[column]
        if cells.dtype.kind not in "fiu":
            cells = _as_numbers(cells.astype(str), self.layout.decimal)
        return cells.astype(float).where(np.isfinite)

    def text(self, column: int) -> pd.Series:
        return _words(self._parse([column], dtype=str)[column][self.lines])

    def preview(self, lines: int = 200) -> pd.DataFrame:
        cells = self._parse(range(self.layout.width), dtype=str, nrows=lines)
        return cells.dropna(how="all").fillna("")

    def unreadable(self, column: int, optional: bool = False) -> pd.Series:
        """Why cells of a column are not numbers, by line. An optional one may have no value."""
        wrong = self.numbers(column).isna()
        cells = self._cells[column][wrong]
        if optional:
            cells = cells.dropna()
        cells = _words(cells)
        empty = cells.str.lower().isin(_NO_VALUE)
        label = self.label(column)
        causes = label + ' is "' + cells.str[:40] + '", which is not a number'
        grouped = cells.str.fullmatch(THOUSANDS % "[.,]" + r"(?:[.,]\d+)*")
        causes[grouped] += " for certain: save the file without marks between thousands"
        return causes[~empty] if optional else causes.where(~empty, f"{label} has no value")

    def misaligned(self) -> pd.Series:
        """Why the cells of some rows cannot be matched to the columns, by line."""
        layout, cells = self.layout, self._cells
        total = cells.index[-1:][_words(cells[0].iloc[-1:]).str.lower().str.rstrip("s:") == "total"]
        causes = [pd.Series("it is a total, and not a measurement", total, dtype=str)]
        if layout.separator == SPACES and any(layout.numeric):
            # Between blanks, a lost cell lets those after it slip into the wrong columns.
            last = int(np.flatnonzero(layout.numeric)[-1])
            short = cells[layout.width - 1].isna() & self.numbers(last).isna()
            if last > 1:
                cause = "it has fewer fields than the other rows"
                causes.append(pd.Series(cause, cells.index[short], dtype=str))
        if self.headings:
            extra = cells[layout.width].dropna().astype(str)
            cause = f"it has more fields than the {layout.width} that the header names"
            if layout.separator == ",":
                cause += " (decimal commas need semicolons or tabs between the columns)"
            extra = extra[~extra.str.match(r"\s*(#|$)")]
            causes.append(pd.Series(cause, extra.index, dtype=str))
        return pd.concat(causes)

    @cached_property
    def _cells(self) -> pd.DataFrame:
        """One column more than the table has, to show which rows overflow."""
        cells = self._parse(range(self.layout.width + 1))
        filled = np.zeros(len(cells), bool)
        for _, column in cells.items():
            words = column.dtype.kind not in "fiub"
            filled |= (_words(column) != "") if words else column.notna()
        return cells if filled.all() else cells[filled]

    def _parse(self, columns: Sequence[int], **options: Any) -> pd.DataFrame:
        layout = self.layout
        first = layout.separator.join(map(str, range(layout.width + 1))) + "\n"
        try:
            cells = pd.read_csv(
                io.BytesIO(first.encode() + self.body),
                sep=r"\s+" if layout.separator == SPACES else layout.separator,
                decimal="." if layout.separator == "," else layout.decimal,
                usecols=list(columns),
                index_col=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                keep_default_na=False,
                na_values=[""],
                low_memory=False,
                **options,
            )
        except pd.errors.ParserError:
            raise InputError("a quotation mark is never closed.", source=self.path) from None
        cells.index += layout.start + 1
        return cells.rename(columns=int)


def read_table(path: Path, known: Collection[str] = ()) -> TextTable:
    """Read a table however it is laid out. The `known` keys of headings help to find the header."""
    text = read_text(path, MOST_BYTES, errors="replace")
    if "\0" in text:
        cause = "the file is not UTF-8 text. Save the table as CSV in UTF-8."
        raise InputError(cause, source=path)
    head = text[:_END_CHARACTERS].split("\n")[:_HEAD_LINES]
    tail = text[-_END_CHARACTERS:].split("\n")[_HEAD_LINES:][-_TAIL_LINES:]
    try:
        layout = find_layout(head, tail, known)
    except csv.Error as error:
        raise InputError(f"the file is not a table: {error}.", source=path) from None
    if layout.width > _WIDEST:
        raise InputError(f"the table is over the limit of {_WIDEST:,} columns.", source=path)
    preamble = "".join(line + "\n" for line in head[: layout.start])
    table = TextTable(path, layout, preamble, layout.uncommented(text[len(preamble) :]).encode())
    if not layout.width or table.lines.empty:
        raise InputError("the file has no rows of numbers.", source=path)
    return table


def read_columns(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    labels: Sequence[str] = (),
    units: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """The named columns as floats, indexed by line number. Only optional ones may hold NaN.

    `labels` are optional columns of text. A column whose heading states a unit is converted to the
    one that `units` gives for it. Any bad row is an InputError.
    """
    table = read_table(path, {*required, *optional, *labels})
    columns, causes = {}, [table.misaligned()]
    for name in (*required, *optional, *labels):
        found = table.find({name})
        if len(found) > 1:
            raise InputError(f"{len(found)} columns are named {name}.", source=path)
        if not found and name in required:
            raise InputError(_no_column(table, name, required), source=path)
        if found and name in labels:
            columns[name] = table.text(found[0])
        elif found:
            columns[name] = table.numbers(found[0]) * _scale(
                table, found[0], (units or {}).get(name)
            )
            causes.append(table.unreadable(found[0], optional=name in optional))
    wrong = first_causes(causes)
    if len(wrong):
        more = f" {len(wrong) - 1:,} more lines are wrong." if len(wrong) > 1 else ""
        raise InputError(f"line {wrong.index[0]}: {wrong.iloc[0]}.{more}", source=path)
    return pd.DataFrame(columns)


def first_causes(causes: Sequence[pd.Series]) -> pd.Series:
    """The first of the causes that is given for each line, in the order of the file."""
    joined = pd.concat(causes)
    return joined[~joined.index.duplicated()].sort_index()


def distinct_labels(names: pd.Series, kept: pd.Index) -> pd.Series:
    """A name of its own for each kept row, by which it can be excluded.

    A row without one gets its number among all the rows, and a second ABCD becomes `ABCD (2)`.
    """
    numbers = pd.Series(range(1, len(names) + 1), names.index).astype(str)
    labels = names.where(names != "", numbers)[kept]
    while labels.duplicated().any():
        count = labels.groupby(labels).cumcount() + 1
        labels = labels.where(count == 1, labels + " (" + count.astype(str) + ")")
    return labels


def _words(cells: pd.Series) -> pd.Series:
    return cells.astype("string").fillna("").astype(str).str.strip()


def _as_numbers(cells: pd.Series, decimal: str) -> pd.Series:
    numbers = pd.to_numeric(cells, errors="coerce")
    odd = cells if decimal == "," else cells[numbers.isna()]
    odd = odd.str.normalize("NFKC").str.replace(r"\s+#.*", "", regex=True).str.strip()
    unsure = odd.str.fullmatch(THOUSANDS % ("[.]" if decimal == "," else ","))
    plain = odd.str.translate(str.maketrans("−,dD", "-.ee")).mask(unsure)
    numbers = numbers.astype(float)
    numbers[odd.index] = pd.to_numeric(plain, errors="coerce")
    return numbers


def _scale(table: TextTable, column: int, wanted: str | None) -> float:
    stated = table.headings[column].unit
    if wanted and table.headings[column].unknown_unit:
        cause = f'the unit of the column "{table.label(column)}" is not known. Give it in {wanted}.'
        raise InputError(cause, source=table.path)
    scale = factor(stated, wanted) if stated and wanted else 1.0
    if scale is None:
        cause = f'the column "{table.label(column)}" is in {stated}, and the model needs {wanted}.'
        raise InputError(cause, source=table.path)
    return scale


def _no_column(table: TextTable, name: str, required: Sequence[str]) -> str:
    if not table.headings:
        return f"no header names the columns. Begin the table with the row: {','.join(required)}"
    present = ", ".join(heading.text for heading in table.headings[:12])
    return f'there is no column "{name}". The header has: {present}.'
