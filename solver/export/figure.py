"""The figure of a solution: the surface profile over the field and the section."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from solver import quantities
from solver.arrays import Real
from solver.export.view import PANEL_SHAPE, checked_view, default_view
from solver.files import Destination
from solver.model.methods import METHODS
from solver.solution import Samples, Solution

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURE_FORMATS = ("png", "pdf", "svg")

Overlay = tuple[str, Solution | Samples]  # a label, and a profile or the solution that gives it


@dataclass(frozen=True, eq=False)
class Observed:
    """One data set, in the model's units. It is drawn less its offset."""

    label: str
    x: Real
    u: Real
    sigma: Real
    offset: float = 0.0


def write_figure(
    solution: Solution,
    path: Destination,
    *,
    quantity: str = "u",
    view: Sequence[float] | None = None,
    overlays: Sequence[Overlay] = (),
    observations: Sequence[Observed] | None = None,
    dpi: float = 200,
) -> None:
    """Write a PNG, PDF or SVG file, by the ending of `path`. It is 183 mm wide.

    `quantity` is the field that is shown, `view` is (left, right, bottom, top), overlays are
    dashed over the profile, and observations get error bars and a panel of residuals.
    """
    from solver.export import page

    figure = make_figure(solution, quantity, view, overlays, observations or (), dpi)
    page.save(figure, path)


def make_figure(
    solution: Solution,
    quantity: str = "u",
    view: Sequence[float] | None = None,
    overlays: Sequence[Overlay] = (),
    observations: Sequence[Observed] = (),
    dpi: float = 200,
) -> "Figure":
    """The Matplotlib figure that `write_figure` saves."""
    from solver.export import page, panels

    quantities.check(quantity)
    sites = np.concatenate([[], *(data.x for data in observations)])
    view = default_view(solution, sites) if view is None else checked_view(view)
    true_height = page.PANEL_WIDTH * (view.top - view.bottom) / (view.right - view.left)
    usual = page.PANEL_WIDTH / PANEL_SHAPE
    height = true_height if 0.6 * usual <= true_height <= 1.7 * usual else usual

    curves = list(dict.fromkeys(["u", quantities.QUANTITIES[quantity].profile or "u"]))
    images = list(dict.fromkeys([quantity, "modulus"]))
    heights = {f"{name} profile": 1.7 if name == "u" else 1.1 for name in curves}
    if observations:
        heights = {"u profile": 2.0, "residuals": 0.8} | dict(list(heights.items())[1:])
    heights |= dict.fromkeys(images, height)
    units = solution.model.units
    profiles = [
        (label, other.profile(view.left, view.right) if isinstance(other, Solution) else other)
        for label, other in [(METHODS[solution.method].title, solution), *overlays]
    ]
    with page.style():
        figure, stack = page.stacked(list(heights.values()), solution.model.name, dpi)
        axes = dict(zip(heights, stack, strict=True))
        for name in curves:
            panels.draw_profiles(axes[f"{name} profile"], profiles, name, units)
        if observations:
            panels.draw_observations(axes["u profile"], axes["residuals"], solution, observations)
        if observations or overlays:
            page.legend(stack[0])
        for name in images:
            panels.draw_field(axes[name], solution, name, view)
        panels.draw_sense(axes["modulus"], solution, view)
        stack[-1].set(xlim=(view.left, view.right), xlabel=quantities.label("x", units))
        page.align_labels(stack)
        page.footnote(figure, _caption(solution, height / true_height), warn=not solution.converged)
    return figure


def _caption(solution: Solution, exaggeration: float) -> str:
    state = "" if solution.converged else ", NOT CONVERGED"
    text = f"{METHODS[solution.method].title}{state}."
    if np.isfinite(solution.error_estimate):
        text += f" Estimated error in u: {solution.error_estimate:.1e} of the largest slip."
    return (
        text
        if exaggeration == 1
        else f"{text} Vertical exaggeration {float(f'{exaggeration:.2g}'):g}."
    )
