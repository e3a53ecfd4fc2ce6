"""A file as text: UTF-8 or UTF-16, or the sheets of a workbook with tabs between their cells."""

import io
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import webencodings

from solver.errors import InputError
from solver.files import read_bytes

MOST_BYTES = 200 * 10**6
MOST_WORKBOOK_BYTES = 20 * 10**6
MOST_COLUMNS = 1_000
_MOST_CELLS = 5_000_000  # in a workbook, whose file is compressed


def read_sheets(path: Path) -> dict[str, str]:
    """The text of each sheet, by its name. A text file is one sheet without a name."""
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return _workbook(path)
    text, _ = webencodings.decode(read_bytes(path, MOST_BYTES), "utf-8")
    if "\0" in text:
        cause = "the file holds NUL bytes, so it is not text. Save it as .xlsx or UTF-8 CSV."
        raise InputError(cause, source=path)
    return {"": text.replace("\r\n", "\n").replace("\r", "\n")}


def _workbook(path: Path) -> dict[str, str]:
    import openpyxl  # slow to import

    content = io.BytesIO(read_bytes(path, MOST_WORKBOOK_BYTES))
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which play no part
            book = openpyxl.load_workbook(content, read_only=True, data_only=True)
            shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            return {sheet.title: "".join(_lines(sheet, path)) for sheet in shown}
    except InputError:
        raise
    except Exception:  # a damaged file fails anywhere in zipfile, XML or openpyxl
        cause = "the file is not an .xlsx workbook, or is damaged or locked by a password."
        raise InputError(cause, source=path) from None


def _lines(sheet: Any, path: Path) -> Iterable[str]:
    sheet.reset_dimensions()  # some programs record a wrong size
    count = 0
    for row in sheet.iter_rows(values_only=True):
        count += len(row) or 1
        if count > _MOST_CELLS:
            cause = f"the sheet is over the limit of {_MOST_CELLS:,} cells. Save it as CSV."
            raise InputError(cause, source=path)
        cells = ("" if cell is None else " ".join(str(cell).split()) for cell in row)
        yield "\t".join(cells).replace('"', "″") + "\n"
