"""How a text table is laid out: its separator, decimal mark, header and first row."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from solver.tables.headings import Heading, unit_named, units_mentioned

SPACES = " "  # as a separator: any run of blanks
COMMENT_MARKS = "#%*!>`"
# A spreadsheet's #N/A or #DIV/0! is a bad cell, and must not hide its row as a comment would.
_COMMENT = r"(?m)^[ \t]*(?!#N/A|#[A-Z/0]+[!?])[%s].*"
_is_comment = re.compile(_COMMENT % COMMENT_MARKS).match
THOUSANDS = r"[-+]?[1-9]\d{0,2}%s\d{3}"  # 1,234 or 1.234 may be a thousand and more

_NUMBER = r"[-+−]?(?:\d+(?:[.,]\d+|\.)?|\.\d+)(?:[eEdD][-+]?\d+)?"
_is_number = re.compile(_NUMBER).fullmatch
_is_run = re.compile(rf"{_NUMBER}(?:\s+{_NUMBER})+").fullmatch
_LONGEST = 20_000  # characters of a line that are looked at

Rows = list[list[str]]


@dataclass(frozen=True)
class Layout:
    separator: str
    decimal: str
    headings: tuple[Heading, ...]  # none if the table has no header
    start: int  # lines before the first row
    width: int  # columns
    numeric: tuple[bool, ...]  # whether each column mostly holds numbers

    def uncommented(self, rows: str) -> str:
        """Rows with their comments emptied. In a spreadsheet's, a name may begin with a star."""
        marks = "#%`" if self.separator in ",;" else COMMENT_MARKS
        return re.sub(_COMMENT % marks, "", rows) if any(m in rows for m in marks) else rows


def find_layout(head: Sequence[str], tail: Sequence[str], known: Collection[str]) -> Layout:
    """The layout of a table, from its first and last lines. `known` holds keys of headings."""
    head = [line[:_LONGEST] for line in head]
    sample = [line[:_LONGEST] for line in (*head, *tail) if not _is_comment(line)]
    separator = _separator(sample, known)
    rows = [split(line, separator) for line in sample]
    counts = sorted(filter(None, map(_count, rows)))
    most = counts[len(counts) * 3 // 4] if counts else 0
    rows = [row for row in rows if 2 * _count(row) > most]
    widths = Counter(map(len, rows))
    usual = widths.most_common(1)[0][0] if rows else 0

    header = _header_line(head, separator, usual, known)
    if header is None:
        headings: tuple[Heading, ...] = ()
        width = max(widths, default=0)
        start = next((i for i, line in enumerate(head) if _is_row(line, separator, usual)), 0)
    else:
        headings, start = _with_units(head, header, separator)
        width = len(headings)
    numeric = tuple(
        2 * sum(_count(row[i : i + 1]) for row in rows) > len(rows) for i in range(width)
    )
    return Layout(separator, _decimal(rows, separator), headings, start, width, numeric)


def split(line: str, separator: str) -> list[str]:
    """The cells of a line, without the empty ones at its end."""
    if separator == SPACES:
        line = line.replace("\t", " ").strip()
    cells = [
        cell.strip()
        for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    ]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _count(row: Sequence[str]) -> int:
    return sum(1 for cell in row if _is_number(cell))


def _is_row(line: str, separator: str, usual: int) -> bool:
    cells = split(line, separator)
    return not _is_comment(line) and len(cells) >= usual - 1 and 2 * _count(cells) >= max(usual, 1)


def _separator(lines: Sequence[str], known: Collection[str]) -> str:
    """The mark that frees the most numbers. Blanks serve only if none does: names hold blanks."""
    spaced = [split(line, SPACES) for line in lines]
    first = next((row for row in spaced if row), [])
    if len(first) == 1 and not re.search("[,;|]", first[0]) and Heading.of(first[0]).key in known:
        return SPACES  # a single column, so that a comma in it is a decimal one
    rest = [row for row in spaced if row][1:]
    for mark in ";,":  # a header over rows that each stop after their first cell
        named = all(Heading.of(name).key in known for name in split(" ".join(first), mark))
        if named and mark in "".join(first) and all(len(r) == 1 and mark not in r[0] for r in rest):
            return mark
    scores = {}
    for mark in ";\t,|":
        rows = [split(line, mark) for line in lines if mark in line]
        runs = sum(any(map(_is_run, row)) for row in rows) if mark != ";" else 0
        padded = mark == "\t" and _widths(rows) > 1 and _widths(spaced) == 1
        if 2 * runs < len(rows) and not padded:
            scores[mark] = sum(map(_count, rows))
    best = max(scores, key=scores.__getitem__, default=SPACES)
    return best if 2 * scores.get(best, 0) >= sum(map(_count, spaced)) else SPACES


def _widths(rows: Rows) -> int:
    return len({len(row) for row in rows if _count(row)})


def _decimal(rows: Rows, separator: str) -> str:
    numbers = [cell for row in rows for cell in row if _is_number(cell)]
    commas = [cell for cell in numbers if "," in cell]
    if len(commas) <= sum("." in cell for cell in numbers):
        return "."
    settled = separator == ";" or not all(re.fullmatch(THOUSANDS % ",", cell) for cell in commas)
    return "," if settled else "."


def _names(line: str, separator: str) -> list[str]:
    """The cells of a line that may be a header, with or without a comment mark."""
    line = line.strip(" ").lstrip(COMMENT_MARKS)
    if separator != SPACES:
        return split(line, separator)
    return [name.strip('"') for name in re.findall(r'(?:"[^"]*"|\S+)(?: [(\[][^)\]]*[)\]])?', line)]


def _header_line(
    lines: Sequence[str], separator: str, usual: int, known: Collection[str]
) -> int | None:
    """The line that names the most known columns; else the last that fits, above the rows."""
    ranks, above = {}, True
    for index, line in enumerate(lines):
        above = above and not _is_row(line, separator, usual)
        names = _names(line, separator)
        if not names or _count(names) or all(map(unit_named, filter(None, names))):
            continue
        found = sum(Heading.of(name).key in known for name in names)
        comment, fits = bool(_is_comment(line)), len(names) == usual
        # Among blanks, words only stand over their columns if there are as many of each.
        aligned = fits or found == len(names) or not (comment or separator == SPACES)
        if found and aligned and (above or not comment):
            ranks[index] = (found, not comment, fits, -index)
        elif fits and above and not comment:
            ranks[index] = (0, True, True, index)
    return max(ranks, key=ranks.__getitem__, default=None)


def _with_units(
    lines: Sequence[str], header: int, separator: str
) -> tuple[tuple[Heading, ...], int]:
    """The headings, with units from a row below them or from the prose above; and the first row."""
    headings = [Heading.of(name) for name in _names(lines[header], separator)]
    units: list[str | None] = [None] * len(headings)
    start, keys = header + 1, [heading.text.rstrip(".") for heading in headings]
    for line in lines[:header]:
        label, _, rest = line.lstrip(COMMENT_MARKS + " ").partition(" ")
        if label == "field_unit:":  # GeoCSV
            listed = split(rest, separator)
            units = list(map(unit_named, listed)) if len(listed) == len(units) else units
        elif label.rstrip(":") in keys and len(named := units_mentioned(rest)) == 1:
            units[keys.index(label.rstrip(":"))] = named[0]
    below = lines[start].lstrip(COMMENT_MARKS) if start < len(lines) else ""
    cells = split(below, separator)
    if not _count(cells) and any(unit_named(cell) or cell[:1] in ("(", "[", "-") for cell in cells):
        start += 1
        if separator != SPACES or len(cells) == len(units):
            units[: len(cells)] = map(unit_named, cells)
    return tuple(replace(h, unit=h.unit or u) for h, u in zip(headings, units, strict=False)), start
