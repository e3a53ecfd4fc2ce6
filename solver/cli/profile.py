"""`profile`: published GNSS velocities to a profile across a fault."""

import argparse
from pathlib import Path

from solver.cli import SOLVED, importing
from solver.model.observations import LOOK, compass_ends

HELP = "Project GNSS velocities on a profile across a fault, as a table that a model can fit"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("velocities", type=Path, metavar="VELOCITIES", help="The file as it was published")
    add(
        "--origin",
        nargs=2,
        metavar=("LON", "LAT"),
        help="Where x = 0, in degrees",
        type=float,
        required=True,
    )
    for flag, metavar, text in (
        ("--strike", "DEG", "The direction of view along the fault, clockwise from north"),
        ("--half-width", "KM", "How far the swath reaches along the strike"),
        ("--half-length", "KM", "How far the swath reaches on each side of the fault"),
    ):
        add(flag, type=float, required=True, metavar=metavar, help=text)
    add("--out", type=Path, required=True, metavar="FILE.csv", help="The table name,x,u,sigma")
    add("--normal", action="store_true", help="Also write the motion normal to the fault")
    importing.add_component(parser)
    group = importing.add_overrides(
        parser,
        "name lon lat east north sigma_east sigma_north correlation up sigma_up use exclude",
        "velocity errors",
    )
    group.add_argument(
        "--format",
        type=str.lower,
        choices=("pbo", "psvelo", "globk", "midas", "blocks", "celeri", "strain2d", "table"),
        help="The layout, where the file does not show it",
    )
    group.add_argument("--sigma", type=float, metavar="MM/YR", help="One sigma for all sites")


def run(args: argparse.Namespace) -> int:
    from solver.csv_files import write_table
    from solver.data import Swath, project, read_velocities
    from solver.export import prepare_folder

    swath = Swath(args.origin[0], args.origin[1], args.strike, args.half_width, args.half_length)
    with importing.asking():
        sites = read_velocities(
            args.velocities, args.sigma, args.component, **importing.overrides(args)
        )
    profile = project(sites, swath)
    prepare_folder(args.out.parent, [args.out.name], [args.velocities])
    wanted = ["name", "x", "u", "sigma", *LOOK, *["normal", "normal_sigma"] * args.normal]
    write_table(dict(profile.filter(wanted).items()), args.out)
    importing.report(sites, "site", args)
    left, right = compass_ends(swath.strike)
    print(
        f"Wrote the {len(profile):,} in the swath to {args.out}: "
        f"x in km, from {left} to {right}; u in {sites.unit}."
    )
    return SOLVED
