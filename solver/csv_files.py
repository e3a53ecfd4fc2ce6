"""Writing a CSV file. Reading one, which needs pandas, is in `solver.tables`."""

import csv
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from solver.files import Destination, writing


def write_table(
    columns: Mapping[str, Iterable[Any]], path: Destination, inputs: Iterable[Path] = ()
) -> None:
    """Named columns of numbers, text, booleans or None. No text cell reads as a formula."""
    with writing(path, inputs) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        rows = [columns, *zip(*columns.values(), strict=True)]
        csv.writer(file, lineterminator="\n").writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, float | np.floating):
        return f"{value + 0.0:.12g}"
    if isinstance(value, int | np.integer):
        return str(value)
    text = "" if value is None else " ".join(str(value).splitlines())
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
