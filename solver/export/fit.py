"""A fit as files: the model, the residuals, the slip, the summary and the figures."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from solver.csv_files import stacked, write_table
from solver.errors import InputError
from solver.export.bundle import essentials, write_bundle
from solver.export.figure import write_chosen, write_page
from solver.export.results import ResultsFolder
from solver.files import Destination, write_bytes
from solver.fitting.free import free_parameters
from solver.fitting.likelihood import DataMisfit
from solver.fitting.misfit import MisfitMap
from solver.fitting.outcome import is_current
from solver.fitting.posterior.summary import Posterior
from solver.fitting.result import FitResult
from solver.geometry import build
from solver.model import Model, loads
from solver.model.links import input_files, linked_files, relinked
from solver.options import FigureOptions, Outputs
from solver.plots.fit_pages import corner_sheet, fit_page, table_sheet
from solver.plots.profile import Overlay, Profile
from solver.plots.variants import variant_profiles
from solver.quantities import column_units
from solver.verification import verify

FITTED, RESIDUALS, SLIP, MISFIT = "fitted.toml", "residuals.csv", "slip.csv", "misfit.csv"
DRAWS, PARAMETERS = "posterior.csv", "parameters.csv"
_NONE = None, None


def write_residuals(comparison: DataMisfit, model: Model, path: Destination) -> None:
    """Every site with its value, sigma, prediction and residual. Both include the offset.

    That is the data set's, with any ramp at the site.
    """
    parts = [
        {
            "data_set": np.full(len(data.predicted), data.sites.table.label, object),
            "name": data.sites.names,
            "x": data.sites.x,
            "observed": data.sites.value,
            "sigma": data.sites.sigma,
            "predicted": data.predicted,
            "residual": data.residual,
            "normalised_residual": data.residual / data.sites.sigma,
            "offset": data.frame,
            "used": data.sites.used,
        }
        for data in comparison.sets
    ]
    if any(data.sites.epochs.times.any() for data in comparison.sets):
        for part, data in zip(parts, comparison.sets, strict=True):
            part |= {"time": data.sites.epochs.time, "since": data.sites.epochs.since}
    units = column_units(model.units) | {"normalised_residual": "1", "since": "yr"}
    units |= dict.fromkeys(["observed", "sigma", "predicted", "residual", "offset"], units["u"])
    write_table(stacked(parts), path, input_files(model), units)


def write_slip(result: FitResult, path: Destination) -> None:
    distributions, units = result.distributions, column_units(result.model.units)
    names = [d.parameter.owner for d in distributions for _ in d.t]
    keys = ("t", "x", "depth", "slip", "sigma", "low", "high")
    columns = {key: np.concatenate([getattr(d, key) for d in distributions]) for key in keys}
    if bands := [d.band for d in distributions if d.band]:
        for name, key in (("median", "median"), ("low95", "low"), ("high95", "high")):
            columns[name] = np.concatenate([getattr(band, key) for band in bands])
    components = [d.parameter.kind.field for d in distributions for _ in d.t]
    units = dict.fromkeys(columns, units["u"]) | units
    write_table({"fault": names, **columns, "component": components}, path, units=units)


def write_misfit(misfit: MisfitMap, path: Destination) -> None:
    x, y = np.meshgrid(misfit.x, misfit.y)
    across, up = misfit.names
    units = {across: misfit.across.parameter.unit, up: misfit.up.parameter.unit, "chi2": "1"}
    write_table({across: x.ravel(), up: y.ravel(), "chi2": misfit.chi2.ravel()}, path, units=units)


def write_fit_figure(
    result: FitResult,
    path: Destination,
    misfit: MisfitMap | None = None,
    overlays: Sequence[Overlay] = (),
    **options: Any,
) -> None:
    """Write a PNG, PDF or SVG file, by the ending of `path`, with any options of a figure."""
    chosen = FigureOptions(**options)
    overlays = [*overlays, *variant_profiles(result.model, result.comparison, chosen)]
    page = fit_page(result, misfit, overlays, chosen)
    write_chosen(page, path, result.start, **options)


def write_corner(result: FitResult, path: Destination, **options: Any) -> None:
    """The posterior of each parameter and of each pair, as a PNG, PDF or SVG file."""
    if not _posterior(result).names:
        raise InputError("A corner plot needs a free parameter that is one number.")
    write_chosen(corner_sheet(result), path, result.start, **options)


def write_draws(result: FitResult, path: Destination) -> None:
    """A column for each parameter, and a row for each draw of the posterior."""
    posterior = _posterior(result)
    units = {name: found.parameter.unit for name, found in posterior.marginals.items()}
    write_table(posterior.draws, path, input_files(result.start), units)


def write_parameters(model: Model, path: Destination, **options: Any) -> None:
    """The outcome that a model holds. A path that ends in .csv gets numbers, any other a figure."""
    if not (outcome := model.outcome):
        raise model.error("The model has not been fitted.")
    if Path(path).suffix.lower() != ".csv":
        write_chosen(table_sheet(model, outcome, is_current(model)), path, model, **options)
        return
    stale = [] if is_current(model) else ["stale"]
    headings = "parameter unit median low68 high68 low95 high95 value sigma scaled_sigma note"
    rows = [
        (p.name, p.unit, p.median, *(p.interval68 or _NONE), *(p.interval95 or _NONE))
        + (p.value, p.sigma, p.scaled_sigma, ", ".join(filter(None, [*stale, p.note])))
        for p in outcome.parameters
    ]
    columns = {key: [row[i] for row in rows] for i, key in enumerate(headings.split())}
    write_table(columns, path, input_files(model))


def _posterior(result: FitResult) -> Posterior:
    if not result.posterior:
        raise InputError("This fit ended at least squares, so it has no posterior.")
    return result.posterior


def summarise_fit(result: FitResult) -> dict[str, Any]:
    """What a fit adds to summary.json."""
    facts = ("value", "sigma", "scaled_sigma", "at_bound", "resolved")
    parameters = {
        name: {key: getattr(estimate, key) for key in facts} | {"unit": estimate.parameter.unit}
        for name, estimate in result.estimates.items()
    }
    data_sets = [
        {"name": data.sites.table.label, "observations": data.sites.used.sum()}
        | {key: getattr(data, key) for key in ("offset", "ramp", "chi2")}
        for data in result.comparison.sets
    ]
    summary = {
        "converged": result.converged,
        "chi2": result.chi2,
        "observations": result.comparison.count,
        "degrees_of_freedom": result.freedom,
        "reduced_chi2": result.reduced_chi2,
        "parameters": parameters,
        "correlation": result.correlation,
        "data_sets": data_sets,
        "smoothing": result.smoothing,
        "warnings": result.warnings,
        "fit_seconds": result.seconds,
    }
    if not (posterior := result.posterior):
        return summary
    for name, found in posterior.marginals.items():
        parameters[name] |= {key: value for key, value in vars(found).items() if key != "parameter"}
    used = (data for data in data_sets if data["observations"])
    for data, noise in zip(used, posterior.noise, strict=True):
        data |= vars(noise)
    return summary | {
        "dic": posterior.criterion,
        "posterior": {
            "converged": posterior.converged,
            "effective_draws": posterior.effective_draws,
            "r_hat": posterior.r_hat,
            "surrogate_error": posterior.checks.surrogate_error,
            "seed": result.model.solver.seed,
            "solves": posterior.checks.solves,
        },
    }


class FitFolder:
    """Made before a fit, so that a wrong folder is reported before time is spent."""

    def __init__(
        self, path: Destination, model: Model, outputs: Outputs, mapped: bool, sampled: bool
    ) -> None:
        """They say whether there will be a map of the misfit, and a posterior."""
        distributed = [each.kind.distributed for each in free_parameters(model)]
        tables = [RESIDUALS, PARAMETERS] + [SLIP] * any(distributed) + [MISFIT] * mapped
        self._corners = outputs.figure_names("corner") if sampled and not all(distributed) else []
        figures = [*outputs.figure_names("fit"), *self._corners]
        self._names = [FITTED, *tables, *[DRAWS] * sampled, *figures]
        self._model = model
        self._results = ResultsFolder(path, build(model), outputs, self._names)

    def write(self, result: FitResult, misfit: MisfitMap | None, **more: Any) -> dict[str, Any]:
        """Write everything, and return the summary, to which `more` is added."""
        folder, outputs = self._results.folder, self._results.outputs
        check = verify(result.solution) if outputs.verify else None
        overlays, pages = [Profile.of(check.other, "check")] if check else [], []
        with folder.draft() as draft:
            write_bundle(result.model, folder.path / FITTED, draft)
            write_residuals(result.comparison, result.model, draft / RESIDUALS)
            write_parameters(result.model, draft / PARAMETERS)
            if result.posterior:
                write_draws(result, draft / DRAWS)
            for name in self._corners:
                write_page(corner_sheet(result), draft / name, options=outputs)
            if result.distributions:
                write_slip(result, draft / SLIP)
            if misfit:
                write_misfit(misfit, draft / MISFIT)
            if outputs.figures:
                loaded = replace(result, solution=replace(result.solution, receiver=outputs.plane))
                overlays += variant_profiles(result.model, result.comparison, outputs)
                when = outputs.figure_time, outputs.kind
                pages.append(fit_page(loaded, misfit, overlays, outputs, *when))
                for name in outputs.figure_names("fit"):
                    write_page(pages[0], draft / name, options=outputs)
            summary = summarise_fit(result) | {"fit_files": self._names} | more
            return self._results.fill(draft, result.solution, check, summary, pages)

    def receive(self, files: Mapping[str, bytes]) -> dict[str, Any]:
        """Take the files that `write` made on another machine, and return their summary."""
        folder, fitted = self._results.folder, loads(files[FITTED].decode())
        sent = essentials(self._model, self._results.outputs.variants)
        ours = dict(zip(linked_files(fitted), linked_files(sent), strict=True))
        fitted = relinked(fitted, ours.__getitem__)
        with folder.draft() as draft:
            write_bundle(fitted, folder.path / FITTED, draft)
            for name in self._names[1:]:
                write_bytes(files[name], draft / name)
            return self._results.fill_from(draft, files, fitted)


def write_fit(
    result: FitResult, folder: Destination, misfit: MisfitMap | None = None, **outputs: Any
) -> dict[str, Any]:
    """Write what `python -m solver fit` does, and return the summary.

    The other keywords are the fields of `solver.export.Outputs`.
    """
    parts = bool(misfit), bool(result.posterior)
    return FitFolder(folder, result.start, Outputs(**outputs), *parts).write(result, misfit)
