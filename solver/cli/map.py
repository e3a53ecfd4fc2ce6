"""`map`: a figure of where a model's section lies."""

import argparse
from pathlib import Path

from solver.cli import NOT_CONVERGED, SOLVED
from solver.cli.options import add_appearance, given
from solver.cli.terminal import progress
from solver.errors import InputError
from solver.files import prepare_file
from solver.model.place import ARROWS
from solver.options import FIGURE_ENDINGS

HELP = "Draw the map of a model: the coast, traces, sites and a raster, with the swath"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL.toml")
    add("--out", type=Path, required=True, metavar="FILE", help="A .png, .pdf or .svg file")
    text = "What the sites show. For residuals the model is solved"
    add("--arrows", type=str.lower, choices=tuple(ARROWS), default="motion", help=text)
    text = 'The data set, fault or boundary whose raster is shown, "ground", or "none"'
    add("--raster", metavar="NAME", help=text)
    edges = ("WEST", "EAST", "SOUTH", "NORTH")
    add("--bounds", nargs=4, type=float, metavar=edges, help="What the map must hold, in degrees")
    add_appearance(parser)


def run(args: argparse.Namespace) -> int:
    from solver import solve
    from solver.export.map import write_map
    from solver.fitting import compare
    from solver.maps import swath_of
    from solver.model import load
    from solver.plots.map_content import rasters

    swath_of(model := load(args.model))
    choices = {**rasters(model), "none": False}
    named = [each for name, each in choices.items() if name.lower() == (args.raster or "").lower()]
    if args.raster and not named:
        raise InputError(f'There is no raster "{args.raster}". Use one of: {", ".join(choices)}.')
    prepare_file(args.out, FIGURE_ENDINGS)
    with progress("Drawing the map"):
        solution = solve(model) if args.arrows == "residuals" else None
        options = {"arrows": args.arrows, "bounds": args.bounds, "raster": next(iter(named), True)}
        write_map(model, args.out, misfit=solution and compare(solution), **options, **given(args))
    print(f"Wrote {args.out}.")
    if solution and not solution.converged:
        print("NOT CONVERGED: the residuals are those of a solve that missed its tolerance.")
        return NOT_CONVERGED
    return SOLVED
