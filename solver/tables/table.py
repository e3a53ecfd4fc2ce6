"""A table of text, and which of its cells and rows cannot be read."""

import csv
import io
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from solver.errors import InputError, Question
from solver.tables.cells import GROUPED, NO_VALUE, SPACES, THOUSANDS, holds_numbers, is_comment
from solver.tables.headings import Heading, Known
from solver.tables.layout import Layout, find_layout
from solver.tables.text import MOST_COLUMNS, read_sheets

_NO_ROWS = "the file has no rows of numbers."
# To skip the rows that are spelt so would be to skip all the large values, or all the negative.
_SPELLINGS = {
    GROUPED: "Save the file without marks between thousands.",
    r"\([\d.,]+\)|[\d.,]+-|[–—][\d.,]+": "Write a negative number with - before it.",
}


@dataclass(frozen=True, eq=False)
class TextTable:
    """Rows are indexed by their line in the file, and columns by their place, from 0."""

    path: Path
    content: str  # the text of the file, or of one sheet
    layout: Layout
    sheet: str = ""
    sheets: tuple[str, ...] = ()  # all those of a workbook

    @classmethod
    def of(
        cls, path: Path, content: str, known: Known, sheet: str, sheets: tuple[str, ...]
    ) -> "TextTable":
        try:
            layout = find_layout(content, known)
        except csv.Error as error:
            raise InputError(f"the file is not a table: {error}.", source=path) from None
        if layout.width > MOST_COLUMNS:
            cause = f"the table is over the limit of {MOST_COLUMNS:,} columns."
            raise InputError(cause, source=path)
        return cls(path, content, layout, sheet, sheets)

    @property
    def headings(self) -> tuple[Heading, ...]:
        return self.layout.headings

    @property
    def lines(self) -> pd.Index:
        return self._cells.index

    @property
    def preamble(self) -> str:
        """All that stands above the first row."""
        return self.content[: self.layout.span.start]

    def label(self, column: int) -> str:
        """How messages and previews name a column."""
        texts = [heading.text for heading in self.headings]
        text, place = texts[column] if texts else "", f"column {column + 1}"
        return f"{text} ({place})" if text and texts.count(text) > 1 else text or place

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
        cells = self._cells[column][self.numbers(column).isna()]
        cells = _words(cells.dropna() if optional else cells)
        empty = cells.str.lower().isin(NO_VALUE)
        label = self.label(column)
        causes = label + ' is "' + cells.str[:40] + '", which is not a number'
        for pattern, advice in _SPELLINGS.items():
            if (spelt := cells.str.fullmatch(pattern)).any():
                cause = f"line {spelt.idxmax()}: {causes[spelt].iloc[0]} for certain. {advice}"
                raise InputError(cause, source=self.path)
        return causes[~empty] if optional else causes.where(~empty, f"{label} has no value")

    def misaligned(self, last_needed: int | None = None) -> pd.Series:
        """Why the cells of some rows cannot be matched to the columns, by line.

        With `last_needed`, a row may stop after that column, or end in a remark.
        """
        layout, cells = self.layout, self._cells
        end = _words(cells.iloc[-1]).str.lower().str.rstrip("s:")
        total = cells.index[-1:] if (end == "total").any() else []
        causes = [pd.Series("it is a total, and not a measurement", total, dtype=str)]
        if layout.separator == SPACES and any(layout.numeric):
            # Between blanks, a lost cell lets those after it slip into the wrong columns.
            first, last = np.flatnonzero(layout.numeric)[[0, -1]].tolist()
            last = last_needed or last
            short = cells[layout.width - 1].isna() & self.numbers(last).isna()
            short &= self.numbers(first).notna()
            if last > 1:
                cause = "it has fewer fields than the other rows"
                causes.append(pd.Series(cause, cells.index[short], dtype=str))
        extra = _words(cells[layout.width].dropna())
        extra = extra[~extra.str.match(r"#|$|//|[^\W\d]" if last_needed else "#|$")]
        if self.headings:
            cause = f"it has more fields than the {layout.width} that the header names"
            if layout.separator == ",":
                cause += " (decimal commas or thousands need semicolons or tabs between columns)"
            causes.append(pd.Series(cause, extra.index, dtype=str))
        elif not last_needed:
            causes.append(pd.Series("it has more fields than the other rows", extra.index, str))
        return pd.concat(causes)

    def other_rows(self, original: str | None = None) -> pd.Series:
        """Whether each line that holds numbers and is no row is a comment among the rows.

        `original` is the file's text, if the table was made from a part of it.
        """
        lines = (original or self.content).split("\n")
        own = self.content.split("\n") if original else lines
        first = self.layout.header.line if self.layout.header else 0
        last = self.content.count("\n", 0, self.layout.span.stop)
        others = pd.RangeIndex(1, len(lines) + 1).difference(self.lines)
        found = {
            n: first < n <= last + 1 and bool(is_comment(own[n - 1]))
            for n in others
            if holds_numbers(lines[n - 1][:1000])
        }
        return pd.Series(found, dtype=bool)

    @cached_property
    def _body(self) -> bytes:
        return self.layout.body(self.content).encode()

    @cached_property
    def _cells(self) -> pd.DataFrame:
        """One column more than the table has, to show which rows overflow."""
        cells = self._parse(range(self.layout.width + 1))
        filled = np.zeros(len(cells), bool)
        for _, column in cells.items():
            words = column.dtype.kind not in "fiub"
            filled |= (_words(column) != "") if words else column.notna()
        if not (self.layout.width and filled.any()):
            raise InputError(_NO_ROWS, source=self.path)
        return cells if filled.all() else cells[filled]

    def _parse(self, columns: Sequence[int], **options: Any) -> pd.DataFrame:
        layout = self.layout
        first = layout.separator.join(map(str, range(layout.width + 1))) + "\n"
        try:
            cells = pd.read_csv(
                io.BytesIO(first.encode() + self._body),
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


def read_table(path: Path, known: Known, sheet: str | None = None) -> TextTable:
    """Read a table however it is laid out. The `known` headings show its header, and its sheet."""
    texts = read_sheets(path)
    sheets = tuple(filter(None, texts))
    chosen = [name for name in texts if sheet is None or name.casefold() == sheet.casefold()]
    if not chosen:
        raise Question(f'the file has no sheet "{sheet or ""}".', path, "sheet", answers=sheets)
    tables = [TextTable.of(path, texts[name], known, name, sheets) for name in chosen]
    tables = [table for table in tables if any(table.layout.numeric)] or tables[:1]
    counts = [sum(bool(known(h.key)) for h in table.headings) for table in tables]
    likely = [t for t, n in zip(tables, counts, strict=True) if 2 * n >= max(counts)]
    if len(likely) > 1:
        names = [table.sheet for table in likely]
        text = f"several sheets hold such a table: {', '.join(names)}. Choose one."
        raise Question(text, path, "sheet", answers=names)
    if not (likely[0].headings or any(likely[0].layout.numeric)):
        raise InputError(_NO_ROWS, source=path)
    return likely[0]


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
