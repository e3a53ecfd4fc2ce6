"""`profile`: published GNSS, levelling or InSAR, to a profile across a fault."""

import argparse
from pathlib import Path

from solver.cli import SOLVED, importing, mapping
from solver.errors import InputError
from solver.model.observations import LOOK, compass_ends

HELP = (
    "Project GNSS, levelling or InSAR on a profile across a fault, as a table that a model can fit"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="The table or raster as it was published")
    add("--out", type=Path, required=True, metavar="FILE.csv", help="The table of x, u and sigma")
    add("--normal", action="store_true", help="Also write the motion normal to the fault")
    mapping.add_swath(parser, required=True)
    mapping.add_motion(parser, gnss=True, insar=True)


def run(args: argparse.Namespace) -> int:
    from solver import maps
    from solver.csv_files import write_table
    from solver.files import prepare_file
    from solver.maps.projecting import is_insar

    swath, keys = mapping.swath(args), mapping.source_keys(args)
    source = maps.insar(args.file, **keys)
    with importing.asking():
        insar = any(keys[k] is not None for k in mapping.INSAR_KEYS.split()) or is_insar(source)
    if insar and (args.normal or args.component != "along"):
        raise InputError("InSAR has one motion, so --component and --normal are not for it.")
    if args.normal and args.component == "up":
        cause = "--normal needs the horizontal motion, which --component up does not read."
        raise InputError(cause)
    source = source if insar else maps.velocities(args.file, **keys)
    prepare_file(args.out, [".csv", ".txt", ".dat"], source.files)
    found = mapping.projected(source, swath, args)
    wanted = ["name"] * (not insar) + ["x", "u", "sigma", *LOOK]
    wanted += ["normal", "normal_sigma"] * args.normal
    units = dict.fromkeys(["u", "sigma", "normal", "normal_sigma"], found.unit) | {"x": "km"}
    units |= dict.fromkeys(LOOK, "1")
    write_table(dict(found.rows.filter(wanted).items()), args.out, units=units)
    left, right = compass_ends(swath.strike)
    print(
        f"Wrote the {len(found.rows):,} in the swath to {args.out}: "
        f"x in km, from {left} to {right}; u in {found.unit}."
    )
    return SOLVED
