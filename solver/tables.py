"""Tables of named numeric columns: modulus grids, points, observations."""

import io
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from solver.errors import InputError
from solver.files import read_text
from solver.model import limits


def read_columns(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> pd.DataFrame:
    """The named columns as floats, indexed by line number. Only optional ones may hold NaN."""
    table = pd.read_csv(io.StringIO(read_text(path, limits.TABLE_BYTES, errors="replace")))
    table.index += 2
    for name in required:
        if name not in table:
            raise InputError(f"there is no column {name}.", source=path)
    return table[[name for name in (*required, *optional) if name in table]].astype(float)
