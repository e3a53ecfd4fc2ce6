"""A fit as files: the model, the residuals, the slip, the summary and the figures."""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from solver.csv_files import write_table
from solver.export.bundle import write_bundle
from solver.export.figure import write_page
from solver.export.results import Outputs, ResultsFolder
from solver.files import Destination
from solver.fitting.likelihood import DataMisfit
from solver.fitting.misfit import MisfitMap
from solver.fitting.result import FitResult, SlipDistribution
from solver.fitting.unknowns import free_parameters
from solver.geometry import build
from solver.model import Model
from solver.model.links import input_files
from solver.plots.pages import Overlay, fit_page
from solver.plots.profile import Profile
from solver.verification import verify

FITTED, RESIDUALS, SLIP, MISFIT = "fitted.toml", "residuals.csv", "slip.csv", "misfit.csv"


def write_residuals(comparison: DataMisfit, path: Destination, inputs: Sequence[Path] = ()) -> None:
    """Every site with its value, sigma, prediction and residual. Both include the offset."""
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
            "offset": np.full(len(data.predicted), data.offset),
            "used": data.sites.used,
        }
        for data in comparison.sets
    ]
    write_table(
        {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}, path, inputs
    )


def write_slip(distributions: Sequence[SlipDistribution], path: Destination) -> None:
    names = [d.parameter.owner for d in distributions for _ in d.t]
    keys = [field.name for field in fields(SlipDistribution)[1:]]
    columns = {key: np.concatenate([getattr(d, key) for d in distributions]) for key in keys}
    write_table({"fault": names, **columns}, path)


def write_misfit(misfit: MisfitMap, path: Destination) -> None:
    x, y = np.meshgrid(misfit.x, misfit.y)
    across, up = misfit.across.parameter.name, misfit.up.parameter.name
    write_table({across: x.ravel(), up: y.ravel(), "chi2": misfit.chi2.ravel()}, path)


def write_fit_figure(
    result: FitResult,
    path: Destination,
    misfit: MisfitMap | None = None,
    overlays: Sequence[Overlay] = (),
) -> None:
    """Write a PNG, PDF or SVG file, by the ending of `path`. It is 183 mm wide."""
    write_page(fit_page(result, misfit, overlays), path, input_files(result.start))


def summarise_fit(result: FitResult) -> dict[str, Any]:
    """What a fit adds to summary.json."""
    facts = ("value", "sigma", "scaled_sigma", "at_bound", "resolved")
    return {
        "converged": result.converged,
        "chi2": result.chi2,
        "observations": result.comparison.count,
        "degrees_of_freedom": result.freedom,
        "reduced_chi2": result.reduced_chi2,
        "parameters": {
            name: {key: getattr(estimate, key) for key in facts} | {"unit": estimate.parameter.unit}
            for name, estimate in result.estimates.items()
        },
        "correlation": result.correlation,
        "data_sets": [
            {
                "name": data.sites.table.label,
                "observations": data.sites.used.sum(),
                "offset": data.offset,
                "chi2": data.chi2,
            }
            for data in result.comparison.sets
        ],
        "smoothing": result.smoothing,
        "warnings": result.warnings,
        "fit_seconds": result.seconds,
    }


class FitFolder:
    """Made before a fit, so that a wrong folder is reported before time is spent."""

    def __init__(self, path: Destination, model: Model, outputs: Outputs, mapped: bool) -> None:
        """`mapped` says whether there will be a map of the misfit."""
        distributed = any(each.kind.distributed for each in free_parameters(model))
        tables = [RESIDUALS] + [SLIP] * distributed + [MISFIT] * mapped
        self._names = [FITTED, *tables, *outputs.figure_names("fit")]
        self._results = ResultsFolder(path, build(model), outputs, self._names)

    def write(self, result: FitResult, misfit: MisfitMap | None) -> dict[str, Any]:
        """Write everything, and return the summary."""
        folder, outputs = self._results.folder, self._results.outputs
        check = verify(result.solution) if outputs.verify else None
        overlays = [Profile.of(check.other, "check")] if check else []
        with folder.draft() as draft:
            write_bundle(result.model, folder.path / FITTED, draft)
            write_residuals(result.comparison, draft / RESIDUALS)
            if result.distributions:
                write_slip(result.distributions, draft / SLIP)
            if misfit:
                write_misfit(misfit, draft / MISFIT)
            for name in outputs.figure_names("fit"):
                write_fit_figure(result, draft / name, misfit, overlays)
            summary = summarise_fit(result) | {"fit_files": self._names}
            return self._results.fill(draft, result.solution, check, summary)


def write_fit(
    result: FitResult, folder: Destination, misfit: MisfitMap | None = None, **outputs: Any
) -> dict[str, Any]:
    """Write what `python -m solver fit` does, and return the summary.

    The other keywords are the fields of `solver.export.Outputs`.
    """
    return FitFolder(folder, result.start, Outputs(**outputs), bool(misfit)).write(result, misfit)
