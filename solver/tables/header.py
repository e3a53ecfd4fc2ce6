"""Which line names a table's columns, and what it says of them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from solver.tables.cells import (
    COMMENT_MARKS,
    SPACES,
    before_name,
    count_numbers,
    is_comment,
    split,
    with_whole_name,
)
from solver.tables.headings import Heading, Known, unit_named, units_mentioned

_LABEL = re.compile(r"^([^\W\d][\w ]{0,30}?) ?[:=]\s+")  # as in `Columns: lon lat`
_WORD = re.compile(r'(?:"[^"]*"|[^\s,;|(\[]+)(?: ?[(\[][^)\]]*[)\]])*')
_WORDY_LINE = re.compile(r'\n[#%*!> \t",;]*+[^\W\d][^\d\n]{3}(?!.*\d[.,]\d).*')
_ROWS_BELOW = 9  # that a header is held against


@dataclass(frozen=True)
class Header:
    line: int  # from 0
    headings: tuple[Heading, ...]
    aligned: bool  # whether there is one heading over each column of the rows below


def find_header(
    lines: Sequence[str], rows: dict[int, list[str]], separator: str, known: Known
) -> Header | None:
    """The line that names the most known columns; else the last that fits, above the rows.

    `rows` holds the cells of the lines that are rows of numbers.
    """
    ranks: dict[Header, tuple[int, ...]] = {}
    first = min(rows, default=len(lines))
    for index, line in enumerate(lines):
        comment = bool(is_comment(line))
        if index in rows or (comment and index > first and index - 1 in rows):
            continue
        below = [row for i, row in rows.items() if i > index][:_ROWS_BELOW]
        for names in _readings(line, lines[index - 1] if index else "", separator, known):
            headings = _headings(names)
            found = _count_known(headings, known)
            fits = _fits(names, below, separator)
            prose = comment or separator == SPACES
            if found and (not prose or 3 * found >= len(names) or found > 2):
                narrower = found == len(names) and all(len(row) <= found for row in below)
                aligned = fits or not prose or narrower
                if aligned or found > 2:
                    header = Header(index, headings, aligned)
                    ranks[header] = (aligned, found, not comment, fits, -index)
            elif fits and index < first and not comment and _spans(names, below):
                ranks[Header(index, headings, True)] = (False, 0, True, True, index)
    return max(ranks, key=ranks.__getitem__, default=None)


def with_units(
    lines: Sequence[str], header: Header, separator: str
) -> tuple[tuple[Heading, ...], int]:
    """The headings, with units from a row below them or from the prose above; and the first row."""
    headings = header.headings
    remarks = [""] * len(headings)
    start, texts = header.line + 1, [heading.text.rstrip(".") for heading in headings]
    for line in lines[: header.line]:
        label, _, rest = line.lstrip(COMMENT_MARKS + " ").partition(" ")
        if label == "field_unit:":  # GeoCSV
            listed = split(rest, separator)
            remarks = listed if len(listed) == len(remarks) else remarks
        elif label.rstrip(":") in texts and len(named := units_mentioned(rest)) == 1:
            remarks[texts.index(label.rstrip(":"))] = named[0]
    below = lines[start].lstrip(COMMENT_MARKS) if start < len(lines) else ""
    cells = split(below, separator)
    if not count_numbers(cells) and any(unit_named(c) or c[:1] in ("(", "[", "-") for c in cells):
        start += 1
        if separator != SPACES or len(cells) == len(remarks):
            remarks[: len(cells)] = cells
    return tuple(map(_with_remark, headings, remarks)), start


def next_header(
    text: str, start: int, headings: Sequence[Heading], separator: str, known: Known
) -> int:
    """Where in the text a table with other columns begins, after `start`; or the text's end."""
    own = [(h.key, h.unit) for h in headings]
    for match in _WORDY_LINE.finditer(text, start):
        line = match[0][1:1000]
        for names in _readings(line, "", separator, known):
            other = _headings(names)
            found = _count_known(other, known)
            same = len(other) <= len(own) <= len(other) + 1 and all(
                h.key == key and h.unit in (None, unit)
                for h, (key, unit) in zip(other, own, strict=False)
            )
            if same:
                break
            if own and found > 1 and (2 * found > len(names) or not is_comment(line)):
                return match.start() + 1
    return len(text)


def _readings(line: str, above: str, separator: str, known: Known) -> Iterator[list[str]]:
    """The ways in which a line may list names: with or without a comment mark and a label."""
    bare = line.strip(" ").lstrip(COMMENT_MARKS).lstrip(" ")
    if (label := _LABEL.match(bare)) and not known(Heading.of(label[1]).key):
        bare = bare[label.end() :]
    if separator != SPACES and (separator in bare or not is_comment(line)):
        ways = [names := split(bare, separator)]
        if separator in above and not is_comment(above):
            ways.append(_under_groups(names, split(above, separator)))
    else:  # wider gaps set apart headings of several words
        ways = [[name.strip('"') for name in _WORD.findall(bare)]]
        ways += [re.split(r"\s{2,}|\t", bare.strip())] if re.search(r"\S(\s\s|\t)", bare) else []
    for names in ways:
        if not count_numbers(names) and not all(map(unit_named, filter(None, names))):
            yield names


def _under_groups(names: list[str], groups: list[str]) -> list[str]:
    """Headings of two rows, where a merged cell such as `Velocity` spans `East` and `North`."""
    joined, spanning = [], ""
    for group, name in zip_longest(groups, names, fillvalue=""):
        spanning = group or spanning
        joined.append(f"{spanning} {name}".strip() if name else group)
    return joined


def _headings(names: Sequence[str]) -> tuple[Heading, ...]:
    """Where several columns are headed ±, each is the sigma of the one before it."""
    headings = [Heading.of(name) for name in names]
    counts = Counter(heading.key for heading in headings)
    for i, heading in enumerate(headings[1:], 1):
        if counts[heading.key] > 1 and re.fullmatch("σ+|sig|sigma|sd|std|err|error", heading.key):
            headings[i] = replace(heading, key=headings[i - 1].key + "σ")
    return tuple(headings)


def _count_known(headings: Sequence[Heading], known: Known) -> int:
    return len({heading.key for heading in headings if known(heading.key)})


def _fits(names: Sequence[str], rows: Sequence[list[str]], separator: str) -> bool:
    """Whether most rows have a cell for each name. A site's name at the end may lack either."""
    width, optional = len(names), bool(re.match("(?i)name|site|sta", names[-1]))
    if separator == SPACES:
        rows = [
            row if before_name(row) < width else row[: before_name(row)]
            for row in (with_whole_name(row, width) for row in rows)
        ]
    return 2 * sum(width - optional <= len(row) <= width for row in rows) > len(rows)


def _spans(names: Sequence[str], rows: Sequence[list[str]]) -> bool:
    return any(len(row) == len(names) for row in rows)


def _with_remark(heading: Heading, remark: str) -> Heading:
    told = Heading.of(f"({remark.strip('()[]')})")
    unknown = heading.unknown_unit or (told.unknown_unit and not heading.unit)
    unit = None if unknown else heading.unit or told.unit
    return replace(heading, unit=unit, level=heading.level or told.level, unknown_unit=unknown)
