"""`check`: is a model fit to solve?"""

import argparse
from pathlib import Path

from solver.cli import SOLVED

HELP = "Check a model and the files that it links to, without solving it"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL.toml", help="The model file")


def run(args: argparse.Namespace) -> int:
    from solver.editing.timing import in_words
    from solver.geometry import build
    from solver.model import load
    from solver.model.units import unit_of

    model = load(args.model)
    section = build(model)
    if model.observations or model.fit:
        from solver.fitting import check

        check(model)
    counts = [
        f"{len(things)} {noun}{'s' * (len(things) != 1)}"
        for noun, things in (("fault", model.faults), ("region", section.regions))
    ]
    depth = f"{section.frame.length:.4g} {unit_of('length', model.units)}".strip()
    slip = f"{section.largest_slip:.4g} {unit_of('slip', model.units)}".strip()
    if model.has_dip_slip:
        slip += " (strike-slip and dip-slip)" if "u" in model.motions else " (dip-slip)"
    print(f"{args.model}: OK. {', '.join(counts)}, fault depth {depth}, largest slip {slip}.")
    if model.time or model.changes_with_time:
        print(*in_words(model), sep="\n")
    return SOLVED
