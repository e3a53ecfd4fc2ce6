"""`fit`: a model's free parameters, from its observations."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from solver.cli import options, terminal

if TYPE_CHECKING:
    from solver.fitting import FitResult

HELP = "Fit slip and geometry to a model's observations, and write the fitted model"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL.toml", help="The model file")
    parser.add_argument(
        "--misfit",
        nargs=2,
        metavar=("ACROSS", "UP"),
        help="Map chi2 over two free parameters, in misfit.csv and in the figure of the fit",
    )
    options.add_outputs(parser)
    options.add_settings(parser, training=False)


def run(args: argparse.Namespace) -> int:
    from solver.export.fit import FitFolder
    from solver.fitting import check, misfit_map, steps
    from solver.fitting.misfit import check_pair
    from solver.model import load
    from solver.solving import configured

    model = configured(load(args.model), **options.settings(args))
    check(model)
    if args.misfit:
        check_pair(model, *args.misfit)
    folder = FitFolder(args.out, model, options.outputs(args), bool(args.misfit))
    with terminal.progress("Starting") as show:
        for step in steps(model):
            show(f"{step.stage}, chi2 {step.chi2:.5g}" if step.chi2 >= 0 else step.stage)
        assert step.result
        show("Mapping the misfit")
        misfit = misfit_map(step.result, *args.misfit) if args.misfit else None
        show("Verifying" if args.verify else "Writing the results")
        summary = folder.write(step.result, misfit)
    _report(step.result)
    files = summary["fit_files"] + summary["files"]
    note = summary["note"] or ("" if step.result.settled else "The search did not come to rest.")
    return terminal.report(summary | {"files": files, "note": note}, args.out)


def _report(result: "FitResult") -> None:
    width = max(map(len, result.estimates), default=0)
    for name, estimate in result.estimates.items():
        value, sigma, scaled = (text.replace("∞", "inf") for text in estimate.figures())
        unit = estimate.parameter.unit.replace("°", "degrees")
        print(f"{name:{width}} = {value} +- {sigma} {unit}".strip() + f" (scaled: +- {scaled})")
    for found in result.distributions:
        print(f"{found.parameter.name}: {found}, smoothing {result.smoothing:g}")
    print(
        f"chi2 = {result.chi2:.4g} from {result.comparison.count:,} sites, with "
        f"{result.freedom:.6g} degrees of freedom. The fit took {result.seconds:.2f} s."
    )
    for warning in result.warnings:
        print(warning)
