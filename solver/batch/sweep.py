"""The values that a sweep runs through, as they are typed on the command line."""

import math
from collections.abc import Iterable

from solver.errors import InputError

MOST_RUNS = 50_000


def parse_sweep(texts: Iterable[str]) -> dict[str, list[float]]:
    """Read NAME.KEY=A,B,C and NAME.KEY=FIRST:LAST:STEP."""
    sweep = {}
    for text in texts:
        key, _, values = (part.strip() for part in text.rpartition("="))
        if key in sweep:
            raise InputError(f"{key} is swept twice. List all its values in one sweep.")
        try:
            if not key or ("," in values and ":" in values):
                raise ValueError
            numbers = [float(n) for n in values.split(":" if ":" in values else ",")]
            if not all(map(math.isfinite, numbers)):
                raise ValueError
            sweep[key] = _steps(*numbers) if ":" in values else numbers
        except (ValueError, TypeError, ArithmeticError):
            raise InputError(
                f'the sweep "{text}" cannot be read. Write NAME.KEY=4,8,16 or '
                f"NAME.KEY=FIRST:LAST:STEP, with at most {MOST_RUNS:,} values."
            ) from None
    return sweep


def _steps(first: float, last: float, step: float) -> list[float]:
    count = math.floor((last - first) / step + 1e-9) + 1
    if not 0 < count <= MOST_RUNS:
        raise ValueError
    # Rounding keeps 0.1 + 0.2, and a zero on the way, from showing in folders' names.
    digits = 11 - math.floor(math.log10(max(abs(first), abs(last), abs(step))))
    return [round(first + i * step, digits) + 0.0 for i in range(count)]
