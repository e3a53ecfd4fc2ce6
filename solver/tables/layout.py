"""How a text table is laid out: its separator, decimal mark, header, and first and last rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from solver.tables.cells import (
    COMMENT,
    COMMENT_MARKS,
    NUMBER,
    SPACES,
    THOUSANDS,
    before_name,
    count_numbers,
    is_comment,
    is_number,
    split,
    with_whole_name,
)
from solver.tables.header import Header, find_header, next_header, with_units
from solver.tables.headings import Heading, Known

_HEAD_LINES, _TAIL_LINES, _END_CHARACTERS = 400, 40, 400_000  # that are looked at
_LONGEST = 20_000  # characters of a line
_is_run = re.compile(rf"{NUMBER}(?:[\s;|]+{NUMBER})+").fullmatch

Rows = list[list[str]]


@dataclass(frozen=True)
class Layout:
    separator: str
    decimal: str
    header: Header | None  # even if it does not line up with the rows
    headings: tuple[Heading, ...]  # none if no header lines up with the rows
    start: int  # lines before the first row
    span: slice  # the characters of the rows
    numeric: tuple[bool, ...]  # whether each column mostly holds numbers

    @property
    def width(self) -> int:
        return len(self.numeric)

    def body(self, text: str) -> str:
        """The rows, line for line, with comments emptied and names with blanks in quotes."""
        rows = text[self.span]
        named = self.separator != SPACES and self.headings and not self.numeric[0]
        marks = "#%`" if named else COMMENT_MARKS  # in a spreadsheet, a name may begin with a star
        if any(mark in rows for mark in marks):
            rows = re.sub(COMMENT % marks, "", rows)
        if self.separator == SPACES and not all(self.numeric):
            rows = "\n".join(map(self._quoted, rows.split("\n")))
        return rows

    def _quoted(self, line: str) -> str:
        if len(line.split()) <= self.width:
            return line
        named_last = all(self.numeric[:-1])
        cells = with_whole_name(split(line[:_LONGEST], SPACES), self.width, named_last)
        return " ".join('"' + cell.replace('"', '""') + '"' for cell in cells)


def find_layout(text: str, known: Known) -> Layout:
    """The layout of a table, from its first and last lines."""
    empty = len(text) - len(text.lstrip("\n"))  # lines
    text = text[empty:]
    whole = text[:_END_CHARACTERS].split("\n")[:_HEAD_LINES]
    tail = text[-_END_CHARACTERS:].split("\n")[_HEAD_LINES:][-_TAIL_LINES:]
    lines = [line[:_LONGEST] for line in (*whole, *tail)]
    head = lines[: len(whole)]
    separator = _separator([line for line in lines if not is_comment(line)], known)
    numbered = _rows(lines, separator)
    header = find_header(head, numbered, separator, known)
    headings: tuple[Heading, ...] = ()
    start = min(numbered, default=0)
    if header and header.aligned:
        headings, start = with_units(head, header, separator)
    first = sum(len(line) + 1 for line in whole[:start])
    last = next_header(text, max(first - 1, 0), headings, separator, known)
    stop = start + text.count("\n", first, last) if last < len(text) else len(lines)
    rows = [row for i, row in numbered.items() if start <= i < min(stop, len(lines))]

    width = len(headings) or _width(rows, separator)
    if separator == SPACES:
        if headings and 2 * sum(before_name(row) == width < len(row) for row in rows) > len(rows):
            headings, width = (*headings, Heading("", "name", None)), width + 1  # not headed
        rows = [with_whole_name(row, width) for row in rows]
    numeric = tuple(
        2 * sum(count_numbers(row[i : i + 1]) for row in rows) > len(rows) for i in range(width)
    )
    header = header and replace(header, line=empty + header.line)
    decimal, span = _decimal(rows, separator), slice(empty + first, empty + last)
    return Layout(separator, decimal, header, headings, empty + start, span, numeric)


def _rows(lines: Sequence[str], separator: str) -> dict[int, list[str]]:
    """The cells of the lines that hold about as many numbers as most do, by line from 0."""
    cells = {i: split(line, separator) for i, line in enumerate(lines) if not is_comment(line)}
    counts = {i: count for i, row in cells.items() if (count := count_numbers(row))}
    usual = sorted(counts.values())[len(counts) * 3 // 4] if counts else 0
    return {
        i: cells[i]
        for i, count in counts.items()
        if 2 * count > usual or (count > 2 and 2 * count > len(cells[i]))
    }


def _width(rows: Rows, separator: str) -> int:
    """The columns of a table without a header. Between blanks, a name may end any row."""
    if separator != SPACES or not rows:
        return max(map(len, rows), default=0)
    counts = Counter(map(before_name, rows))
    usual = max(counts, key=lambda count: (counts[count], count))
    return usual + any(before_name(row) == usual < len(row) for row in rows)


def _separator(lines: Sequence[str], known: Known) -> str:
    """The mark that frees the most numbers. Blanks serve only if none does: names hold blanks."""
    spaced = [split(line, SPACES) for line in lines]
    first = next((row for row in spaced if row), [])
    if len(first) == 1 and not re.search("[,;|]", first[0]) and known(Heading.of(first[0]).key):
        return SPACES  # a single column, so that a comma in it is a decimal one
    rest = [row for row in spaced if row][1:]
    for mark in ";,":  # a header over rows that each stop after their first cell
        named = all(known(Heading.of(name).key) for name in split(" ".join(first), mark))
        if named and mark in "".join(first) and all(len(r) == 1 and mark not in r[0] for r in rest):
            return mark
    scores = {}
    for mark in ";\t,|":
        rows = [split(line, mark) for line in lines if mark in line]
        runs = sum(
            any(_is_run(c) and (mark == "," or not count_numbers([c])) for c in row) for row in rows
        )
        if (mark == ";" or 2 * runs < len(rows)) and not (mark == "\t" and _padded(rows, spaced)):
            scores[mark] = sum(map(count_numbers, rows))
    best = max(scores, key=scores.__getitem__, default=SPACES)
    return best if 2 * scores.get(best, 0) >= sum(map(count_numbers, spaced)) else SPACES


def _padded(tabbed: Rows, spaced: Rows) -> bool:
    """Whether tabs only line the columns up, so that two in a row are no empty cell."""
    numbers = [row for row in tabbed if count_numbers(row) > 1]
    gaps = [[not cell for cell in row] for row in numbers]
    widest_header = max((len(row) for row in tabbed if not count_numbers(row)), default=0)
    even = len({len(row) for row in spaced if 2 * count_numbers(row) > len(row)}) == 1
    return even and any(map(any, gaps)) and widest_header < max(map(len, numbers))


def _decimal(rows: Rows, separator: str) -> str:
    numbers = [cell for row in rows for cell in row if is_number(cell)]
    if separator in ";\t" and any(map(_in_thousands, zip_longest(*rows, fillvalue=""))):
        return ","
    commas = [cell for cell in numbers if "," in cell]
    if len(commas) <= sum("." in cell for cell in numbers):
        return "."
    settled = separator == ";" or not all(re.fullmatch(THOUSANDS % ",", cell) for cell in commas)
    return "," if settled else "."


def _in_thousands(column: Sequence[str]) -> bool:
    """Whether the points in a column such as 950, 1.250, 980 may well be no decimal marks."""
    pointed = [cell for cell in column if "." in cell and is_number(cell)]
    whole = [abs(int(cell)) for cell in column if re.fullmatch(r"-?\d+", cell)]
    if not (pointed and whole and all(re.fullmatch(THOUSANDS % "[.]", c) for c in pointed)):
        return False
    return max(99, *(abs(float(cell)) for cell in pointed)) < max(whole) < 1000
