"""The table and the overlay figure of a whole batch."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from solver import quantities
from solver.arrays import Real
from solver.batch.runs import Outcome
from solver.csv_files import as_columns, write_table
from solver.errors import InputError
from solver.export import FIGURE_FORMATS, Outputs
from solver.export.figure import write_page
from solver.export.folder import PROFILE
from solver.files import check_replaceable, reported
from solver.model import Units
from solver.model.methods import METHODS
from solver.parameters import kind_of, title_of
from solver.plots.chart import Axis, Chart, Item, Line, Points, Range, Style
from solver.plots.family import family_chart
from solver.plots.pages import Page, Row
from solver.plots.posterior import band_area

TABLE = "summary.csv"
FILES = (TABLE, *(f"overlay.{kind}" for kind in FIGURE_FORMATS))

_DRAWN = 500  # curves in the overlay
_FITTED = 3  # parameters that it shows against a swept value
_IN_PLANE = ("ux", "uy", "strain_xx")


@dataclass(frozen=True, eq=False)
class _Profile:
    outcome: Outcome
    row: int  # in the table, from 1
    columns: dict[str, Real]  # x, and the motions and strains that the table has
    time: float | None  # None for a model without time

    @classmethod
    def read(cls, outcome: Outcome, row: int, folder: Path) -> list["_Profile"]:
        """One for each time."""
        path, times = folder / outcome.name / PROFILE, outcome.summary.get("times", [None])
        try:
            with path.open(encoding="utf-8") as file:
                header = file.readline().strip().split(",")
                names = _IN_PLANE * ("ux" in outcome.summary["motions"]) + ("x", "u", "strain_xz")
                places = [header.index(name) for name in names]
                columns = np.loadtxt(file, delimiter=",", usecols=places, ndmin=2)
                blocks = np.split(columns, len(times))
        except (OSError, ValueError):
            cause = "this has been changed. Delete it to solve again."
            raise InputError(cause, source=path) from None
        return [
            cls(outcome, row, dict(zip(names, block.T.copy(), strict=True)), time)
            for block, time in zip(blocks, times, strict=True)
        ]

    @property
    def units(self) -> Units | None:
        units = self.outcome.summary["units"]
        keys = {"length": units["length"], "slip": units["u"], "modulus": units["modulus"]}
        return Units(**keys) if units["u"] else None


def check_folder(folder: Path, outputs: Outputs) -> None:
    """Raises InputError if the table or an overlay would replace a file that no batch wrote."""
    table = folder / TABLE
    with reported(folder):
        is_ours = table.is_file() and table.read_bytes().startswith(b"run,")
        for path in filter(Path.exists, [table, *_overlays(folder, outputs)]):
            if not is_ours:
                cause = "no batch wrote this, and the results would replace it."
                raise InputError(f"{cause} Move it, or choose another folder.", source=path)
            check_replaceable(path)


def _overlays(folder: Path, outputs: Outputs) -> list[Path]:
    return [folder / name for name in outputs.figure_names("overlay") or ["overlay.png"]]


def write(outcomes: Sequence[Outcome], folder: Path, outputs: Outputs) -> None:
    swept = list(dict.fromkeys(key for outcome in outcomes for key in outcome.values))
    stride = math.ceil(sum(bool(outcome.summary) for outcome in outcomes) / _DRAWN)
    rows, drawn, solved = [], [], count()
    in_plane = any("ux" in outcome.summary.get("motions", ()) for outcome in outcomes)
    for number, outcome in enumerate(outcomes, 1):
        profiles = _Profile.read(outcome, number, folder) if outcome.summary else []
        rows += [_row(outcome, swept, each, in_plane) for each in profiles]
        rows += [] if profiles else [_row(outcome, swept, None, in_plane)]
        if profiles and next(solved) % stride == 0:
            drawn.append(profiles[-1])
    rows.sort(key=lambda row: row["time"] or 0)
    columns = as_columns(rows)
    if all(time is None for time in columns["time"]):
        del columns["time"]
    write_table(columns, folder / TABLE, units=_units(drawn, swept))
    paths = _overlays(folder, outputs)
    if drawn:
        page = _overlay(drawn, stride, far=outputs.view is None)
        for path in paths:
            write_page(page, path, options=outputs)
    else:
        with reported(folder):
            for earlier in paths:
                earlier.unlink(missing_ok=True)


def _units(profiles: Sequence[_Profile], swept: Sequence[str]) -> dict[str, str]:
    """Those of the table's columns. Where the runs differ, each row's `u_unit` has to tell."""
    if len({profile.units for profile in profiles}) != 1:
        return {}
    units, summary = profiles[0].units, profiles[0].outcome.summary
    own = quantities.column_units(units)
    found = {f"{name}_{end}": own["u"] for name in quantities.MOTIONS for end in ("min", "max")}
    found |= {f"peak_{name}": own[name] for name in ("strain_xz", "strain_xx")}
    found |= dict.fromkeys(["error_estimate", "difference", "chi2", "dic"], "1")
    found |= {"largest_slip": summary["units"].get("slip", own["u"]), "solve_seconds": "s"}
    given = units and units.replace(slip=found["largest_slip"])  # the values may be its rates
    found |= {name: kind_of(name).unit(given) for name in swept}
    for name, fitted in summary.get("parameters", {}).items():
        endings = "", ".sigma", ".median", ".low95", ".high95"
        found |= {name + ending: fitted["unit"] for ending in endings}
    return found | {"time": own["time"]}


def _row(
    outcome: Outcome, swept: Sequence[str], profile: _Profile | None, in_plane: bool
) -> dict[str, Any]:
    summary = outcome.summary
    copied = ("method", "converged", "error_estimate", "largest_slip", "solve_seconds")
    return {
        "run": outcome.name,
        **{key: outcome.values.get(key) for key in swept},
        "status": outcome.status,
        **{key: summary.get(key) for key in copied},
        **_extremes(profile, "u"),
        "u_unit": summary.get("units", {}).get("u"),
        **_extremes(profile, "strain_xz"),
        "chi2": summary.get("chi2"),
        "difference": summary.get("verification", {}).get("difference"),
        "file": outcome.file,
        "message": outcome.message,
        **_extremes(profile, *_IN_PLANE * in_plane),
        "time": profile and profile.time,
        **_fitted(summary),
    }


def _fitted(summary: Mapping[str, Any]) -> dict[str, Any]:
    """A fit's criterion, and each parameter's best value, error, median and 95% interval."""
    row = {key: summary[key] for key in ("dic",) if key in summary}
    for name, found in summary.get("parameters", {}).items():
        row |= {name: found["value"], f"{name}.sigma": found["sigma"]}
        if "median" in found:
            keys = (f"{name}.{key}" for key in ("median", "low95", "high95"))
            row |= zip(keys, (found["median"], *found["interval95"]), strict=True)
    return row


def _extremes(profile: _Profile | None, *names: str) -> dict[str, float | None]:
    """The least and the greatest of each motion, and the peak of each strain."""
    found = {}
    for name in names:
        values = profile.columns.get(name, np.zeros(1)) if profile else np.zeros(0)
        values = values[np.isfinite(values)]
        if name in quantities.MOTIONS:
            found[f"{name}_min"] = values.min() if values.size else None
            found[f"{name}_max"] = values.max() if values.size else None
        else:
            found[f"peak_{name}"] = values[np.abs(values).argmax()] if values.size else None
    return found


def _overlay(profiles: Sequence[_Profile], stride: int, far: bool) -> Page:
    """The motion along the ground, in one panel for each component and set of units."""
    groups: dict[Units | None, list[_Profile]] = {}
    for profile in profiles:
        units = profile.units and profile.units.replace(modulus="GPa")  # which no axis shows
        groups.setdefault(units, []).append(profile)
    charts = [chart for units, group in groups.items() for chart in _charts(group, units, far)]
    refits = _refit_rows([profile.outcome for profile in profiles], profiles[0].units)
    height = 3.2 if len(charts) + len(refits) == 1 else 2.0
    rows = [Row(height, [chart]) for chart in charts] + refits
    summaries = [profile.outcome.summary for profile in profiles]
    names = {summary["model"] for summary in summaries}
    methods = dict.fromkeys(METHODS[summary["method"]].phrase for summary in summaries)
    short = any(profile.outcome.status != "solved" for profile in profiles)
    notes = [f"Solved by {' and by '.join(methods)}."]
    if times := sorted({profile.time for profile in profiles if profile.time is not None}):
        kind = quantities.TIME_KINDS[next(s["kind"] for s in summaries if "kind" in s)]
        notes += [f"{kind} at each run's last time: {quantities.some_years(times)}."]
    notes += ["Dotted profiles have NOT CONVERGED."] * short
    notes += [f"One run in {stride} is drawn."] * (stride > 1)
    return Page(names.pop() if len(names) == 1 else "", rows, " ".join(notes), warn=short)


def _charts(group: Sequence[_Profile], units: Units | None, far: bool) -> list[Chart]:
    """They share their x, and the first has the legend."""
    motions = {name for profile in group for name in profile.outcome.summary["motions"]}
    charts = [_chart(group, name, units, far) for name in quantities.MOTIONS if name in motions]
    charts[1:] = [chart.without_legend() for chart in charts[1:]]
    return charts


def _refit_rows(outcomes: Sequence[Outcome], units: Units | None) -> list[Row]:
    """For one model that is refitted along one sweep, its first few parameters and its misfit
    against the swept value."""
    first = outcomes[0]
    if "parameters" not in first.summary or len(first.values) != 1:
        return []
    if len({outcome.name.partition("/")[0] for outcome in outcomes}) > 1:
        return []
    (name,) = first.values
    kind, key = kind_of(name), "dic" if "dic" in first.summary else "chi2"
    outcomes = sorted(outcomes, key=lambda each: each.values[name])
    x, y = np.transpose([(each.values[name], each.summary[key]) for each in outcomes])
    title = quantities.with_unit(title_of(name), kind.unit(units))
    axis = Axis(title, log=kind.logarithmic and x[-1] > 30 * x[0])
    label = {"dic": "DIC", "chi2": "χ²"}[key]
    charts = [
        _fitted_chart(free, axis, x, [each.summary["parameters"][free] for each in outcomes])
        for free in list(first.summary["parameters"])[:_FITTED]
    ]
    charts.append(Chart([Line(x, y), Points(x, y)], axis, Axis(label), grid=True))
    return [Row(1.3, [chart]) for chart in charts]


def _fitted_chart(name: str, axis: Axis, x: Real, found: Sequence[Mapping[str, Any]]) -> Chart:
    """The median in its 95% interval, or else the value of least squares."""
    y = np.array([each.get("median", each["value"]) for each in found])
    items: list[Item] = [Line(x, y), Points(x, y)]
    if "interval95" in found[0]:
        low, high = np.transpose([each["interval95"] for each in found])
        items.append(band_area(x, low, high, "95% interval"))
    label = quantities.with_unit(title_of(name).replace(": ", "\n"), found[0]["unit"])
    powers = kind_of(name).dimension == "viscosity"
    return Chart(items, axis, Axis(label, log=powers), grid=True)


def _within(x: Real, u: Real, span: Range) -> tuple[Real, Real]:
    """A curve cut off at both ends, so that what is out of view does not set the scale."""
    inside = x.clip(*span)
    return inside, np.where(inside == x, u, np.interp(inside, x, u))


def _chart(group: Sequence[_Profile], name: str, units: Units | None, far: bool) -> Chart:
    one_model = len({profile.outcome.name.partition("/")[0] for profile in group}) == 1
    span = min(p.columns["x"][0] for p in group), max(p.columns["x"][-1] for p in group)
    lines = []
    for profile in group:
        outcome = profile.outcome
        beyond = outcome.summary["far_field"] if far else {"x": []}
        x = np.append(profile.columns["x"], beyond["x"])
        u = np.zeros(len(x))  # nothing moves in the plane without dip-slip
        if name in profile.columns:
            u = np.append(profile.columns[name], np.array(beyond.get(name, []), float))
        order = np.argsort(x, kind="stable")
        label = outcome.name.rpartition("/")[2] if one_model else outcome.name
        style: Style = "solid" if outcome.status == "solved" else "dotted"
        lines.append(Line(*_within(x[order], u[order], span), label, style=style, width=0.9))
    axes = Axis(quantities.label("x", units), span), Axis(quantities.label(name, units))
    if one_model and len(group[0].outcome.values) == 1:
        (key,) = group[0].outcome.values
        kind = kind_of(key)
        values, unit = [p.outcome.values[key] for p in group], kind.unit(group[0].units)
        if kind.dimension == "viscosity":  # which spans powers of ten
            values, unit = np.log10(values).tolist(), quantities.unit("viscosity", group[0].units)
        return family_chart(lines, *axes, values, quantities.with_unit(key, unit), measured=True)
    return family_chart(lines, *axes, [p.row for p in group], f"Row of {TABLE}", measured=False)
