"""The table and the overlay figure of a whole batch."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, cycle
from pathlib import Path
from typing import Any

import numpy as np

from solver import quantities
from solver.arrays import Real
from solver.batch.runs import Outcome
from solver.csv_files import write_table
from solver.errors import InputError
from solver.export import FIGURE_FORMATS, Outputs
from solver.export.results import PROFILE
from solver.files import reported
from solver.model import Units
from solver.plots import scales

TABLE = "summary.csv"
FILES = (TABLE, *(f"overlay.{kind}" for kind in FIGURE_FORMATS))

_DRAWN = 500  # curves in the overlay
_MEASURES = {"locking_depth": "length", "position": "length", "slip": "u", "modulus": "modulus"}
_NAMED = 12  # more curves than this get a colour bar in place of a legend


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
        return Units(length=units["length"], slip=units["u"]) if units["u"] else None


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
        _write_overlay(drawn, stride, paths, far=outputs.view is None)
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


def _write_overlay(
    profiles: Sequence[_Profile], stride: int, paths: Sequence[Path], far: bool
) -> None:
    """u along the ground, in one panel for each set of units."""
    from solver.export import page

    groups: dict[Units | None, list[_Profile]] = {}
    for profile in profiles:
        groups.setdefault(profile.units, []).append(profile)
    names = {profile.outcome.summary["model"] for profile in profiles}
    heights = [3.2 if len(groups) == 1 else 2.2] * len(groups)
    with page.style():
        figure, stack = page.stacked(heights, names.pop() if len(names) == 1 else "", shared=False)
        for axes, (units, group) in zip(stack, groups.items(), strict=True):
            _draw_group(axes, group, far)
            axes.set(xlabel=quantities.label("x", units), ylabel=quantities.label("u", units))
        short = any(profile.outcome.status != "solved" for profile in profiles)
        notes = ["Dotted profiles have NOT CONVERGED."] * short
        notes += [f"One run in {stride} is drawn."] * (stride > 1)
        page.footnote(figure, " ".join(notes), warn=short)
    for path in paths:
        page.save(figure, path)


def _draw_group(axes: Any, group: Sequence[_Profile], far: bool) -> None:
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import ListedColormap, Normalize

    from solver.export import page

    one_model = len({profile.outcome.name.partition("/")[0] for profile in group}) == 1
    keys = list(group[0].outcome.values)
    by_value = one_model and len(keys) == 1
    ranks = [p.outcome.values[keys[0]] if by_value else p.row for p in group]
    ramp = ListedColormap(scales.colour_table("batlow")[:215])  # its end is too pale for lines
    scale = ScalarMappable(Normalize(min(ranks), max(ranks)), ramp)
    distinct = not by_value and len(group) <= len(page.LINE_COLOURS)
    colours = cycle(page.LINE_COLOURS) if distinct else scale.to_rgba(np.array(ranks, float))
    for profile, colour in zip(group, colours, strict=False):
        outcome = profile.outcome
        beyond = outcome.summary["far_field"] if far else {"x": [], "u": []}
        x = np.append(profile.x, beyond["x"])
        u = np.append(profile.u, np.array(beyond["u"], float))
        order = np.argsort(x, kind="stable")
        label = outcome.name.rpartition("/")[2] if one_model else outcome.name
        look = "-" if outcome.status == "solved" else ":"
        axes.plot(x[order], u[order], look, color=colour, linewidth=1.1, label=label)
    axes.set_xlim(min(p.x[0] for p in group), max(p.x[-1] for p in group))
    axes.grid(color="0.92", linewidth=0.5)
    if len(group) <= _NAMED:
        page.legend(axes)
    elif by_value:
        unit = group[0].outcome.summary["units"].get(_MEASURES.get(keys[0].rpartition(".")[2]))
        page.colour_bar(axes, scale, f"{keys[0]} ({unit})" if unit else keys[0])
    else:
        page.colour_bar(axes, scale, f"Row of {TABLE}")
