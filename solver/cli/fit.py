"""`fit`: a model's free parameters, from its observations."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from solver.cli import NOT_CONVERGED, SOLVED, options, terminal

if TYPE_CHECKING:
    from solver.fitting import FitResult

HELP = "Fit slip, geometry and rock to a model's observations, and write the fitted model"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL.toml", help="The model file")
    text = "Map chi2 over two free parameters, in misfit.csv, and draw their contours"
    parser.add_argument("--misfit", nargs=2, metavar=("ACROSS", "UP"), help=text)
    add_options(parser)
    options.add_outputs(parser)
    options.add_settings(parser, training=False)


def add_options(parser: argparse.ArgumentParser) -> None:
    """That which a batch of fits has too."""
    text = "Stop at least squares, whose formal errors are often too small"
    parser.add_argument("--no-posterior", dest="posterior", action="store_false", help=text)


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
    outputs = options.outputs(args)
    folder = FitFolder(args.out, model, outputs, bool(args.misfit), args.posterior)
    with terminal.progress("Starting") as show:
        for step in steps(model, posterior=args.posterior):
            show(f"{step.stage}, chi2 {step.chi2:.5g}" if step.chi2 >= 0 else step.stage)
        assert step.result
        show("Mapping the misfit")
        misfit = misfit_map(step.result, *args.misfit) if args.misfit else None
        show("Verifying" if outputs.verify else "Writing the results")
        summary = folder.write(step.result, misfit)
    _report(step.result)
    files = summary["fit_files"] + summary["files"]
    solved = summary | {"files": files, "converged": step.result.solution.converged}
    return terminal.report(solved, args.out) or (SOLVED if step.result.converged else NOT_CONVERGED)


def _report(result: "FitResult") -> None:
    from solver.parameters import title_of
    from solver.plots.tables import data_table, parameter_table

    outcome = result.model.outcome
    assert outcome
    names = {title_of(row.name): row.name for row in outcome.parameters}  # as users type them
    for headings, rows in (parameter_table(outcome), data_table(outcome)):
        terminal.table(headings, [[names.get(cell, cell) for cell in row] for row in rows])
    for found in result.distributions:
        print(f"{found.parameter.name}: {found}, smoothing {result.smoothing:g}")
    print(
        f"Least squares: chi2 = {result.chi2:.4g} from {result.comparison.count:,} sites, with "
        f"{result.freedom:.6g} degrees of freedom."
    )
    if posterior := result.posterior:
        print(
            f"Posterior: {posterior.effective_draws:,.0f} effective draws, R-hat "
            f"{posterior.r_hat:.3f}. DIC = {posterior.criterion:.1f}; of two models of the same "
            "data, the lower is better."
        )
    print(f"The fit took {result.seconds:.2f} s.", *result.warnings, sep="\n")
