"""`compare`: a model's variants, or several models, by their misfit to the same data."""

import argparse
from pathlib import Path

from solver.cli import NOT_CONVERGED, SOLVED, WRONG_INPUT, options, terminal
from solver.options import FIGURE_ENDINGS

HELP = "Compare a model and its variants by their misfit and by an information criterion"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL.toml", help="The model, with the data")
    add("others", type=Path, nargs="*", metavar="OTHER.toml", help="Models to take as variants too")
    add("--fit", action="store_true", help="First fit each one whose fit is missing or stale")
    add("--out", type=Path, metavar="TABLE", help="Write the table, as CSV, PNG, PDF or SVG")
    add("--save", type=Path, metavar="NEW.toml", help="Write the model with all these variants")
    options.add_appearance(parser)


def run(args: argparse.Namespace) -> int:
    from solver.editing import variants
    from solver.export.variants import write_variants
    from solver.files import prepare_file
    from solver.fitting import compare_variants, fit_variants, preferred
    from solver.model import load, save
    from solver.model.links import input_files
    from solver.plots.variants import remark, scores_table, values_table

    options.outputs(args)  # a wrong one is reported before any fit
    model = load(args.model)
    if args.others and not variants.as_drawn(model):
        model = variants.keep(model, _name(args.model))
    for path in args.others:
        model = variants.keep(model, _name(path), load(path))
    if args.out:
        prepare_file(args.out, [".csv", *FIGURE_ENDINGS], input_files(model))
    if args.save:
        prepare_file(args.save, [".toml"], args.others)
    with terminal.progress("Solving") as show:
        if args.fit:
            model = fit_variants(model, lambda name: show(f"Fitting {name}"))
        compared = compare_variants(model)
    for table in (scores_table(compared), values_table(compared)):
        terminal.table(*table)
    print(preferred(compared))
    if args.save:
        save(model, args.save)
    if args.out:
        write_variants(compared, args.out, **options.given(args))
    if any(each.problem for each in compared):
        return WRONG_INPUT
    return NOT_CONVERGED if "not converged" in map(remark, compared) else SOLVED


def _name(path: Path) -> str:
    """The path as it was typed, since the fitted models of two runs have one file name."""
    return path.with_suffix("").as_posix()
