"""A fit as files: the model, the residuals, the slip, the summary and the figures."""

from collections.abc import Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import numpy as np

from solver.csv_files import write_table
from solver.export.bundle import save_with_links
from solver.export.figure import write_page
from solver.export.output import prepare_folder
from solver.export.results import Outputs, ResultsFolder
from solver.export.summary import read_summary
from solver.files import Destination, among, reported
from solver.fitting.likelihood import DataMisfit
from solver.fitting.misfit import MisfitMap
from solver.fitting.result import FitResult, SlipDistribution
from solver.geometry import build
from solver.model import Model
from solver.model.methods import METHODS
from solver.plots.pages import Overlay, fit_page
from solver.solution import Solution

if TYPE_CHECKING:
    from solver.verification import Verification

FITTED, RESIDUALS, SLIP, MISFIT = "fitted.toml", "residuals.csv", "slip.csv", "misfit.csv"
_OCCASIONAL = {SLIP, MISFIT, "fit.png", "fit.pdf", "fit.svg"}


def write_residuals(comparison: DataMisfit, path: Destination) -> None:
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
    write_table({key: np.concatenate([part[key] for part in parts]) for key in parts[0]}, path)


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
    write_page(fit_page(result, misfit, overlays), path)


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


class FitFolder(ResultsFolder):
    """Made before a fit, so that a wrong folder is reported before time is spent."""

    def __init__(self, path: Destination, model: Model, outputs: Outputs) -> None:
        super().__init__(path, build(model), outputs)
        self._figures = [f"fit.{kind}" for kind in dict.fromkeys(outputs.figures)]
        self._verification: Verification | None = None
        prepare_folder(self.path, [FITTED, RESIDUALS, SLIP, MISFIT, *self._figures], self._inputs)

    def write_fit(self, result: FitResult, misfit: MisfitMap | None = None) -> dict[str, Any]:
        """Write everything, and return the summary."""
        with reported(self.path):
            for name in _OCCASIONAL.intersection(
                map(str, read_summary(self.path).get("fit_files", ()))
            ):
                if not among(self.path / name, self._inputs):
                    (self.path / name).unlink(missing_ok=True)
        save_with_links(result.model, self.path / FITTED)
        write_residuals(result.comparison, self.path / RESIDUALS)
        files = [FITTED, RESIDUALS]
        if result.distributions:
            write_slip(result.distributions, self.path / SLIP)
            files.append(SLIP)
        if misfit:
            write_misfit(misfit, self.path / MISFIT)
            files.append(MISFIT)
        self._verification = check = super()._verified(result.solution)
        overlays = [(METHODS[check.other.method].title, check.other)] if check else []
        for name in self._figures:
            write_fit_figure(result, self.path / name, misfit, overlays)
        summary = summarise_fit(result) | {"fit_files": files + self._figures}
        return self.write(result.solution, summary)

    def _verified(self, solution: Solution) -> "Verification | None":
        return self._verification  # made once, for the fit's figure too


def write_fit(
    result: FitResult, folder: Destination, misfit: MisfitMap | None = None, **outputs: Any
) -> dict[str, Any]:
    """Write what `python -m solver fit` does, and return the summary.

    The other keywords are the fields of `solver.export.Outputs`.
    """
    return FitFolder(folder, result.start, Outputs(**outputs)).write_fit(result, misfit)
