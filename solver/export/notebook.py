"""What a notebook shows of a model, a solution or a fit: a picture over a short summary."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import replace
from html import escape

from solver import quantities
from solver.editing import sense, timing
from solver.editing.outlines import relief_of
from solver.errors import InputError
from solver.export.figure import drawn
from solver.fitting import DataMisfit, FitResult, compare
from solver.geometry import problems
from solver.geometry.sketch import sketch
from solver.geometry.words import in_words
from solver.model import Model
from solver.options import FigureOptions
from solver.plots.fit_pages import fit_lines, fit_page
from solver.plots.pages import Page, Row
from solver.plots.sections import panel_size, rock_chart
from solver.plots.solution_page import solution_page
from solver.plots.tables import chi2_text
from solver.plots.view import section_view
from solver.solution import Solution

_SHARPNESS = 1.5  # pixels of the picture for each of the page's, of which an inch has 96
_LOOK = FigureOptions(width=165, dpi=96 * _SHARPNESS, title="", footnote=False)
_LISTED = 6  # faults, or problems


def as_html(subject: Model | Solution | FitResult) -> str:
    """A picture and a summary, as HTML that needs no other file. Users' text stays text."""
    if isinstance(subject, Model):
        return _html(subject, *_model(subject))
    if isinstance(subject, Solution):
        options = replace(_LOOK, panels=["profile", "field"])
        page = solution_page(subject, options, data=(data := _misfit(subject)))
        return _html(subject.model, page, [page.caption, *_solution_lines(subject, data)])
    page = fit_page(subject, None, (), _LOOK)
    state = [] if subject.converged else ["NOT CONVERGED."]
    return _html(subject.model, page, [*state, *fit_lines(subject), *subject.warnings])


def _model(model: Model) -> tuple[Page | None, list[str]]:
    """An unfinished model shows as much as it can, and says what it lacks."""
    section, found = sketch(model), problems(model)
    lines = [f"Not ready to solve: {problem.message}" for problem in found[:_LISTED]]
    if not (section and section.faults):
        return None, lines
    if not found:
        relief, named = (
            relief_of(model.ground),
            zip(model.names("faults"), model.faults, strict=True),
        )
        senses = [f"{name}: {sense.in_words(fault, relief)}." for name, fault in named]
        lines += [f"{in_words(section)}.", " ".join(senses[:_LISTED])]
        lines += timing.in_words(model) if model.changes_with_time else []
    if model.observations:
        lines.append(f"Data: {quantities.listed([data.label for data in model.observations])}.")
    view = section_view(section)
    inches, stretch = panel_size(view, _LOOK)
    chart = rock_chart(section, quantities.structure(section.model), view, inches)
    chart = replace(chart, note=stretch)
    return Page("", [Row(0, [chart])], ""), lines


def _misfit(solution: Solution) -> DataMisfit | None:
    try:
        return compare(solution.with_kind("total"))
    except InputError:  # the file of the data is gone, which leaves the solution as good
        return None


def _solution_lines(solution: Solution, data: DataMisfit | None) -> list[str]:
    now = solution.at_time(solution.times[-1])
    ground, unit = now.profile(), quantities.unit("u", now.units)
    motions = {name: getattr(ground, name) for name in now.model.motions}
    spans = (f"{name} runs from {u.min():.3g} to {u.max():.3g}" for name, u in motions.items())
    ranges = [f"{span} {unit}".strip() for span in spans]
    when = f" at {quantities.years(now.time)}" * timing.evolves(now.model)
    lines = [solution.progress.note, f"Along the ground{when}, {quantities.listed(ranges)}."]
    if data and data.sets:
        lines.append(f"χ² = {chi2_text(data.chi2)} from {data.count:,} sites.")
    return lines


def _html(model: Model, page: Page | None, lines: Sequence[str]) -> str:
    from solver.export.style import encoded  # Matplotlib is slow to import

    parts = [f"<strong>{escape(model.name or 'Model')}</strong>"]
    if page:
        figure = drawn(page, _LOOK)
        png, width = b64encode(encoded(figure, "png")).decode(), figure.bbox.width / _SHARPNESS
        source = f"data:image/png;base64,{png}"
        parts.append(f'<img src="{source}" width="{width:.0f}" alt="Its figure">')
    parts += [escape(line) for line in lines if line]
    # These classes keep a notebook from reading dollar signs in a name as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"<br>".join(parts)}</div>'
