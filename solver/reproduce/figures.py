"""Figures after the paper's Figures 2 to 4, and those of its two side results."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from solver.export import View, page, panels
from solver.plots import scales
from solver.reproduce.closed_forms import CLOSED_FORMS
from solver.reproduce.comparison import Comparison
from solver.reproduce.models import SHAPES, UNIFORM
from solver.reproduce.runs import Run
from solver.solution import Solution

# In inches. A panel is twice as wide as high, as the window is.
_PANEL, _LEFT, _RIGHT, _GAP, _TOP = 3.0, 0.75, 0.8, 0.5, 0.4
_SOLID: dict[str, Any] = {"color": page.INK, "label": "paper network"}
_DASHED: dict[str, Any] = {
    "linestyle": (0, (4, 3)),
    "color": page.LINE_COLOURS[0],
    "linewidth": 1.3,
}


def write_models(comparisons: Sequence[Comparison], path: Path) -> None:
    """A column for each model: structure, slip, strain, and u and strain along the ground."""
    with page.style():
        figure, axes = _grid(5, len(comparisons))
        for comparison, column in zip(comparisons, axes.T, strict=True):
            run, solution = comparison.run, comparison.run.solution
            structure, slip, field, u, strain = column
            title = solution.model.name.replace(": ", ":\n", 1)
            structure.set_title(title + ("" if solution.converged else " (NOT CONVERGED)"), size=8)
            view = _view(solution)
            panels.draw_field(structure, solution, "modulus", view)
            _draw_slip(slip, solution)
            name = "strain_yz" if run.name.startswith("2") else "strain_xz"
            panels.draw_field(field, solution, name, _view(solution, 2.5))
            ground = solution.at(comparison.x)
            offset = np.mean(ground.u - comparison.u)
            for panel, key, shift in ((u, "u", offset), (strain, "strain_xz", 0)):
                panel.plot(ground.x, getattr(ground, key) - shift, **_SOLID)
                panel.plot(
                    ground.x, getattr(comparison, key), label=comparison.reference, **_DASHED
                )
                panel.set(xlim=view[:2], ylabel=f"Surface {key.replace('_', ' ')}")
            page.legend(u)
            for panel in (structure, field, u, strain):
                panel.set_xlabel("x", labelpad=1)
    page.save(figure, path)


def write_tip(side: Mapping[str, Run], path: Path) -> None:
    """Three faults with one tip and the same uniform slip: u differs, and strain does not."""
    names = ["1A", *SHAPES]
    x = np.linspace(-5, 5, 2001)[1::2]
    with page.style():
        figure, axes = _grid(3, len(names))
        for name, (u, strain, ground) in zip(names, axes.T, strict=True):
            solution = side[name].solution
            u.set_title(name, size=8)
            for panel, key in ((u, "u"), (strain, "strain_xz")):
                panels.draw_field(panel, solution, key, _view(solution, 2.5))
            ground.plot(x, solution.at(x).strain_xz, **_SOLID)
            ground.plot(x, CLOSED_FORMS["1A"](x + 0j)[1].real / 2, label="1A, exact", **_DASHED)
            ground.set(xlim=(-5, 5), xlabel="x", ylabel="Surface strain xz")
            page.legend(ground)
    page.save(figure, path)


def write_sampling(side: Mapping[str, Run], path: Path) -> None:
    """The points of one step over the residual that each sampling leaves, on one colour scale."""
    x, y = np.linspace(-5, 5, 801)[1::2], np.linspace(-5, 0, 401)[1::2]
    colours, window = ListedColormap(scales.colours("residual")), (-5, 5, -5, 0)
    with page.style():
        figure, axes = _grid(2, 2)
        for name, (points, residual) in zip((UNIFORM, "1A"), axes.T, strict=True):
            solution = side[name].solution
            points.set_title(f"1A, {solution.settings.paper.sampling} sampling", size=8)
            z = solution.section.frame.unscaled(solution.progress.field.collocation_points())
            points.plot(z.real, z.imag, ".", markersize=1.5, color=page.INK)
            size = np.abs(solution.residual(x, y))
            image = residual.imshow(size, colours, vmin=0, vmax=0.01, origin="lower", extent=window)
            page.colour_bar(residual, image, "PDE residual", extend="max")
            for panel in (points, residual):
                panel.plot([0, 0], [0, -1], color=page.LINE_COLOURS[1], linewidth=1)
                panel.set(xlim=(-5, 5), ylim=(-5, 0.1), xlabel="x", ylabel="y", aspect="auto")
    page.save(figure, path)


def _grid(rows: int, columns: int) -> tuple[Figure, np.ndarray]:
    """Panels with room for a colour bar to the right of each."""
    width, height = columns * (_LEFT + _PANEL + _RIGHT), _TOP + rows * (_PANEL / 2 + _GAP)
    figure = Figure(figsize=(width, height), dpi=130)
    spacing = {
        "left": _LEFT / width,
        "right": 1 - _RIGHT / width,
        "top": 1 - _TOP / height,
        "bottom": _GAP / height,
        "wspace": (_LEFT + _RIGHT) / _PANEL,
        "hspace": 2 * _GAP / _PANEL,
    }
    return figure, figure.subplots(rows, columns, squeeze=False, gridspec_kw=spacing)


def _view(solution: Solution, half_width: float = 5) -> View:
    """At true scale, about the middle of the window."""
    left, right, _ = solution.progress.details["window"]
    middle, top = (left + right) / 2, solution.section.ground.top + 0.03 * half_width
    return View(middle - half_width, middle + half_width, top - half_width, top)


def _draw_slip(axes: Axes, solution: Solution) -> None:
    """The jump of the network's u across the fault, and the slip that was asked for."""
    section, line = solution.section, solution.section.faults[0]
    stations = np.linspace(0, min(line.stations[-1], 2), 201)[1:-1]
    z = np.interp(stations, line.stations, line.points)
    aside = 1e-4j * np.exp(1j * np.angle(np.gradient(z)))
    left, right = (
        solution.progress.field.evaluate(z + sign * aside).displacement[0] for sign in (1, -1)
    )
    depth = section.ground.depth(z)
    axes.plot(left - right, depth, **_SOLID)
    axes.plot(np.interp(stations, line.stations, line.slip), depth, label="given", **_DASHED)
    axes.set(xlim=(-0.05, 1.15), ylim=(2, 0), ylabel="Depth")
    axes.set_xlabel("Slip", labelpad=1)
    page.legend(axes)
