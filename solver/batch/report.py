"""The table and the overlay figure of a whole batch."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from solver import quantities
from solver.arrays import Real
from solver.batch.runs import Outcome
from solver.csv_files import write_table
from solver.errors import InputError
from solver.export import FIGURE_FORMATS, Outputs
from solver.export.figure import write_page
from solver.export.folder import PROFILE
from solver.files import reported
from solver.model import Units
from solver.model.methods import METHODS
from solver.parameters import KINDS
from solver.plots.chart import Axis, Chart, Line, Style
from solver.plots.family import family_chart
from solver.plots.pages import Page, Row

TABLE = "summary.csv"
FILES = (TABLE, *(f"overlay.{kind}" for kind in FIGURE_FORMATS))

_DRAWN = 500  # curves in the overlay


@dataclass(frozen=True, eq=False)
class _Profile:
    outcome: Outcome
    row: int  # in the table, from 1
    x: Real
    u: Real
    strain: Real

    @classmethod
    def read(cls, outcome: Outcome, row: int, folder: Path) -> "_Profile":
        path = folder / outcome.name / PROFILE
        try:
            columns = np.loadtxt(path, delimiter=",", skiprows=1, usecols=(0, 2, 3), ndmin=2)
        except (OSError, ValueError):
            raise InputError(
                "this has been changed. Delete it to solve again.", source=path
            ) from None
        return cls(outcome, row, *columns.T)

    @property
    def units(self) -> Units | None:
        units = self.outcome.summary["units"]
        return (
            Units(length=units["length"], slip=units["u"], modulus=units["modulus"])
            if units["u"]
            else None
        )


def write(outcomes: Sequence[Outcome], folder: Path, outputs: Outputs) -> None:
    swept = list(dict.fromkeys(key for outcome in outcomes for key in outcome.values))
    stride = math.ceil(sum(bool(outcome.summary) for outcome in outcomes) / _DRAWN)
    rows, drawn, solved = [], [], count()
    for number, outcome in enumerate(outcomes, 1):
        profile = _Profile.read(outcome, number, folder) if outcome.summary else None
        rows.append(_row(outcome, swept, profile))
        if profile and next(solved) % stride == 0:
            drawn.append(profile)
    write_table({key: [row[key] for row in rows] for key in rows[0]}, folder / TABLE)
    paths = [folder / f"overlay.{kind}" for kind in outputs.figures or ["png"]]
    if drawn:
        page = _overlay(drawn, stride, far=outputs.view is None)
        for path in paths:
            write_page(page, path)
    else:
        with reported(folder):
            for earlier in paths:
                earlier.unlink(missing_ok=True)


def _row(outcome: Outcome, swept: Sequence[str], profile: _Profile | None) -> dict[str, Any]:
    summary = outcome.summary
    copied = ("method", "converged", "error_estimate", "largest_slip", "solve_seconds")
    u = profile.u[np.isfinite(profile.u)] if profile else np.zeros(0)
    strain = profile.strain[np.isfinite(profile.strain)] if profile else np.zeros(0)
    return {
        "run": outcome.name,
        **{key: outcome.values.get(key) for key in swept},
        "status": outcome.status,
        **{key: summary.get(key) for key in copied},
        "u_min": u.min() if u.size else None,
        "u_max": u.max() if u.size else None,
        "u_unit": summary.get("units", {}).get("u"),
        "peak_strain_xz": strain[np.abs(strain).argmax()] if strain.size else None,
        "chi2": summary.get("chi2"),
        "difference": summary.get("verification", {}).get("difference"),
        "file": outcome.file,
        "message": outcome.message,
    }


def _overlay(profiles: Sequence[_Profile], stride: int, far: bool) -> Page:
    """u along the ground, in one panel for each set of units."""
    groups: dict[Units | None, list[_Profile]] = {}
    for profile in profiles:
        units = profile.units and profile.units.replace(modulus="GPa")  # which no axis shows
        groups.setdefault(units, []).append(profile)
    height = 3.2 if len(groups) == 1 else 2.2
    rows = [Row(height, [_chart(group, units, far)]) for units, group in groups.items()]
    summaries = [profile.outcome.summary for profile in profiles]
    names = {summary["model"] for summary in summaries}
    methods = dict.fromkeys(METHODS[summary["method"]].phrase for summary in summaries)
    short = any(profile.outcome.status != "solved" for profile in profiles)
    notes = [f"Solved by {' and by '.join(methods)}."]
    notes += ["Dotted profiles have NOT CONVERGED."] * short
    notes += [f"One run in {stride} is drawn."] * (stride > 1)
    return Page(names.pop() if len(names) == 1 else "", rows, " ".join(notes), warn=short)


def _chart(group: Sequence[_Profile], units: Units | None, far: bool) -> Chart:
    one_model = len({profile.outcome.name.partition("/")[0] for profile in group}) == 1
    lines = []
    for profile in group:
        outcome = profile.outcome
        beyond = outcome.summary["far_field"] if far else {"x": [], "u": []}
        x = np.append(profile.x, beyond["x"])
        u = np.append(profile.u, np.array(beyond["u"], float))
        order = np.argsort(x, kind="stable")
        label = outcome.name.rpartition("/")[2] if one_model else outcome.name
        style: Style = "solid" if outcome.status == "solved" else "dotted"
        lines.append(Line(x[order], u[order], label, style=style, width=0.9))
    span = min(p.x[0] for p in group), max(p.x[-1] for p in group)
    axes = Axis(quantities.label("x", units), span), Axis(quantities.label("u", units))
    if one_model and len(group[0].outcome.values) == 1:
        (key,) = group[0].outcome.values
        unit = KINDS[key.rpartition(".")[2]].unit(group[0].units)
        values = [profile.outcome.values[key] for profile in group]
        return family_chart(lines, *axes, values, quantities.with_unit(key, unit), measured=True)
    return family_chart(lines, *axes, [p.row for p in group], f"Row of {TABLE}", measured=False)
