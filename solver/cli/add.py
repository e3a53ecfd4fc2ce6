"""`add`: relief, a seismic model or a ready-made profile, into a model file."""

import argparse
from pathlib import Path

from solver.cli import SOLVED, importing
from solver.model import Model

HELP = "Add relief, a seismic model or a ready-made profile to a model"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(title="what to add", metavar="KIND", required=True)

    def kind(name: str, text: str) -> argparse.ArgumentParser:
        own = kinds.add_parser(name, help=text, description=text)
        own.add_argument("file", type=Path, metavar="FILE", help="The file as it was published")
        own.add_argument("--to", type=Path, required=True, metavar="MODEL.toml", help="The model")
        own.add_argument(
            "--out", type=Path, required=True, metavar="NEW.toml", help="The changed model"
        )
        return own

    relief = kind("relief", "The ground, from a table of distance and elevation")
    importing.add_overrides(relief, "distance elevation", "distance elevation")
    relief.set_defaults(add=_relief)

    rock = kind("rock", "Layers from a 1-D seismic model, or a grid from a 2-D section")
    add = importing.add_overrides(
        rock,
        "distance depth elevation modulus vs vp density",
        "distance depth modulus speed density",
    ).add_argument
    add(
        "--format",
        type=str.lower,
        choices=("nd", "tvel", "model96", "ucvm", "hyposat", "table"),
        help="The layout, where the file does not show it",
    )
    add("--datum", choices=("sea-level", "ground"), help="What the depths are measured from")
    add(
        "--depths",
        choices=("samples", "tops", "bases", "thicknesses"),
        help="What the depths of a 1-D table are",
    )
    add("--density", type=float, metavar="G/CM3", help="One density, for a file without any")
    add("--deepest", type=float, metavar="KM", help="Where the layers end (default: 150)")
    rock.set_defaults(add=_rock)

    profile = kind("profile", "Observations, from a table of distance, value and sigma")
    importing.add_component(profile)
    add = importing.add_overrides(
        profile,
        "name distance value sigma look_x look_y look_z use exclude",
        "distance value errors",
    ).add_argument
    add("--sigma", type=float, metavar="X", help="One sigma for all sites, in the file's unit")
    add(
        "--line-of-sight", type=float, default=1.0, metavar="X", help="The share of u in the values"
    )
    profile.set_defaults(add=_profile)


def run(args: argparse.Namespace) -> int:
    from solver.export import prepare_folder
    from solver.files import reported
    from solver.model import load, save
    from solver.model.links import linked_files

    model = load(args.to)
    prepare_folder(args.out.parent, [args.out.name], [args.file, *linked_files(model)])
    with importing.asking():
        model = args.add(model, args)
    with reported(args.out):
        save(model, args.out)
    print(f"Wrote {args.out}.")
    return SOLVED


def _beside(args: argparse.Namespace, what: str) -> Path:
    """A new file beside the changed model."""
    from solver.editing.links import free_path

    return free_path(args.out.with_name(f"{args.out.stem}-{what}.csv"))


def _relief(model: Model, args: argparse.Namespace) -> Model:
    from solver.data import add_relief, read_relief

    points = read_relief(args.file, **importing.overrides(args))
    model = add_relief(model, points)
    importing.report(points, "point", args)
    x, y = points.rows["x"], points.rows["y"] * 1e3
    print(
        f"The ground runs from x = {x.min():g} to {x.max():g} km, at {y.min():g} to {y.max():g} m."
    )
    return model


def _rock(model: Model, args: argparse.Namespace) -> Model:
    from solver.data import add_rock, read_seismic

    seismic = read_seismic(args.file, args.density, args.depths, **importing.overrides(args))
    deepest = {} if args.deepest is None else {"deepest": args.deepest}
    model = add_rock(model, seismic, args.datum, grid_file=_beside(args, "modulus"), **deepest)
    importing.report(seismic, "row", args)
    depth, modulus = seismic.rows["depth"], seismic.rows["modulus"]
    print(
        f"The file's rock has {modulus.min():.3g} to {modulus.max():.3g} GPa, "
        f"at depths of {depth.min():g} to {depth.max():g} km."
    )
    return model


def _profile(model: Model, args: argparse.Namespace) -> Model:
    from solver.data import add_observations, read_profile

    sites = read_profile(args.file, args.sigma, args.component, **importing.overrides(args))
    keys = {"name": sites.label, "line_of_sight": args.line_of_sight}
    model = add_observations(model, sites.rows, sites.unit, _beside(args, "sites"), **keys)
    importing.report(sites, "site", args)
    print(f"They lie from x = {sites.rows['x'].min():g} to {sites.rows['x'].max():g} km.")
    return model
