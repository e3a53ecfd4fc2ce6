"""`place`: put a model's section on the map, or move it."""

import argparse
from pathlib import Path

from solver.cli import SOLVED, mapping
from solver.cli.terminal import progress

HELP = "Put a model's section on the map or move it, and project its data again"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL.toml")
    add("--out", type=Path, required=True, metavar="NEW.toml", help="The changed model")
    text = "Whether the model's figures show the map"
    add("--inset", action=argparse.BooleanOptionalAction, help=text)
    mapping.add_swath(parser)


def run(args: argparse.Namespace) -> int:
    from solver import maps
    from solver.files import prepare_file
    from solver.model import load, save

    model = load(args.model)
    swath = mapping.swath(args, model)
    prepare_file(args.out, [".toml"])
    with progress("Projecting") as show:
        folder = args.out.parent
        moved = maps.place(model, swath, folder, lambda done: show(f"Projecting: {done:.0%}"))
    if model.place and moved is not model:
        print(maps.placing.moving(model))
    if args.inset is not None and moved.place:
        moved = moved.replace(place=moved.place.replace(inset=args.inset))
    save(moved, args.out)
    print(f"Wrote {args.out}.")
    return SOLVED
