"""A fit's outcome as tables of text, for the window, the terminal and figures alike."""

from collections.abc import Sequence
from math import floor, log10
from typing import NamedTuple

from solver.editing.objects import tidy
from solver.model.outcome import FittedParameter, Outcome
from solver.parameters import title_of
from solver.quantities import amount

_LARGE = 1e6
_PARAMETERS = "Parameter", "Unit", "Median", "68% interval", "95% interval", "Least squares", "Note"
_DATA = "Data set", "Sites", "χ²", "χ² per site", "Error / σ", "Correlated part", "Tilt per 100 km"


class TextTable(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]

    @classmethod
    def of(cls, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> "TextTable":
        """Without the columns that are empty."""
        kept = [i for i in range(len(headings)) if any(row[i] for row in rows)]
        return cls([headings[i] for i in kept], [[row[i] for i in kept] for row in rows])


def parameter_table(outcome: Outcome, formal_errors: bool = True) -> TextTable:
    """With a posterior, the formal errors are always left out, so that nobody quotes them."""
    rows = []
    for row in outcome.parameters:
        *posterior, best = figures(row)
        best = best if formal_errors else best.partition(" ± ")[0]
        rows.append([title_of(row.name), row.unit, *posterior, best, row.note])
    return TextTable.of(_PARAMETERS, rows)


def data_table(outcome: Outcome) -> TextTable:
    def shown(value: float | None, unit: str = "") -> str:
        return "" if value is None else f"{tidy(value, 2):g} {unit}".strip()

    rows = []
    for data in outcome.data_sets:
        misfit = f"{data.sites:,}", chi2_text(data.chi2), f"{data.chi2 / data.sites:.2f}"
        shared = shown(data.correlated, outcome.unit), shown(data.length, outcome.length_unit)
        noise = shown(data.scale), " over ".join(filter(None, shared))
        rows.append([data.name, *misfit, *noise, shown(data.tilt, outcome.unit)])
    return TextTable.of(_DATA, rows)


def chi2_text(chi2: float) -> str:
    """With the same digits wherever it is shown."""
    return f"{chi2:,.{0 if chi2 >= 999.95 else 1 if chi2 >= 1 else 3}f}"


def figures(row: FittedParameter) -> tuple[str, str, str, str]:
    """The median, the two intervals and the best value, to two digits of the uncertainty."""
    if not (row.interval68 and row.interval95 and row.median is not None):
        if not (sigma := row.scaled_sigma or row.sigma):
            return "", "", "", f"{row.value:.4g} ± ∞"
        return "", "", "", " ± ".join(_rounded(sigma, row.value) + _rounded(sigma, sigma))
    half = (row.interval68[1] - row.interval68[0]) / 2
    if 0 < row.interval95[0] < _LARGE:  # a wide posterior of a modulus has a small lower end
        half = min(half, row.interval95[0])
    median, value = _rounded(half, row.median, row.value)
    narrow, wide = (" to ".join(_rounded(half, *ends)) for ends in (row.interval68, row.interval95))
    return median, narrow, wide, value


def value_lines(outcome: Outcome) -> list[str]:
    """For each parameter, a line with its median and 95% interval, or else its error."""
    lines = []
    for row in outcome.parameters:
        median, _, wide, best = figures(row)
        value = amount(median or best, row.unit)
        remarks = "; ".join(filter(None, (wide and f"95%: {wide}", row.note)))
        lines.append(f"{title_of(row.name)} = {value}" + f" ({remarks})" * bool(remarks))
    return lines


def _rounded(uncertainty: float, *values: float) -> list[str]:
    if max(map(abs, values)) >= _LARGE:  # a viscosity has one power of ten for each value
        decimals = min(max(floor(log10(max(values))) - floor(log10(uncertainty or 1)) + 1, 1), 8)
        return [f"{value:.{decimals}e}".replace("e+", "e") for value in values]
    decimals = min(max(1 - floor(log10(uncertainty or 1)), 0), 12)
    return [f"{value:z.{decimals}f}" for value in values]
