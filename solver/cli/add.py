"""`add`: data, relief, rock or a buried surface, into a model file."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from solver.cli import SOLVED, importing, mapping
from solver.files import prepare_file
from solver.model import Model, load, save
from solver.model.place import MapSource

if TYPE_CHECKING:
    from solver.maps import Projection

HELP = "Add data, relief, a seismic model, a buried surface or fault traces to a model"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(title="what to add", metavar="KIND", required=True)

    def kind(name: str, text: str) -> argparse.ArgumentParser:
        own = kinds.add_parser(name, help=text, description=text)
        own.add_argument("file", type=Path, metavar="FILE", help="The file as it was published")
        own.add_argument("--to", type=Path, required=True, metavar="MODEL.toml", help="The model")
        text = "The changed model"
        own.add_argument("--out", type=Path, required=True, metavar="NEW.toml", help=text)
        return own

    for name, text in (
        ("velocities", "Observations, from GNSS or levelling on the map"),
        ("insar", "Observations, from a raster or a table of motion along a line of sight"),
    ):
        motion = kind(name, text)
        mapping.add_swath(motion)
        mapping.add_motion(motion, gnss=name == "velocities", insar=name == "insar")
        motion.add_argument("--name", help="Of the data set")
        motion.set_defaults(add=_motion, kind=name)

    relief = kind("relief", "The ground, from a raster, or a table of elevations")
    mapping.add_swath(relief)
    mapping.add_surface(relief, "distance elevation, or lon lat value", "distance elevation")
    relief.add_argument("--bin", type=float, metavar="KM", help="The step between its points")
    relief.set_defaults(add=_relief)

    for name in ("fault", "boundary"):
        curve = kind(name, f"A {name}, from a grid of depths such as Slab2")
        mapping.add_swath(curve)
        mapping.add_surface(curve, "lon lat value", "depth")
        curve.add_argument("--name", help=f"Of the {name}")
        for flag, text in (("--top", "Leave out what is shallower"), ("--bottom", "Or deeper")):
            curve.add_argument(flag, type=float, metavar="KM", help=text)
        for flag in ("--slip", "--dip-slip") if name == "fault" else ():
            curve.add_argument(flag, type=float, metavar="X", help="In the model's unit")
        curve.set_defaults(add=_curve, kind=name)

    kind("traces", "Faults for the map, from GeoJSON, KML or GMT lines").set_defaults(add=_traces)

    rock = kind("rock", "Layers from a 1-D seismic model, or a grid from a 2-D section")
    roles = "distance depth elevation modulus vs vp ratio density"
    measures = "distance depth modulus speed density"
    formats = "nd", "tvel", "model96", "ucvm", "hyposat"
    add = importing.add_overrides(rock, roles, measures, formats).add_argument
    add("--datum", choices=("sea-level", "ground"), help="What the depths are measured from")
    meanings = "samples", "tops", "bases", "thicknesses"
    add("--depths", choices=meanings, help="What the depths of a 1-D table are")
    add("--density", type=float, metavar="G/CM3", help="One density, for a file without any")
    add("--deepest", type=float, metavar="KM", help="Where the layers end (default: 150)")
    rock.set_defaults(add=_rock)

    profile = kind("profile", "Observations, from a table of distance, value and sigma")
    importing.add_component(profile)
    roles = "name distance value sigma look_x look_y look_z time since use exclude"
    add = importing.add_overrides(profile, roles, "distance value errors").add_argument
    add("--sigma", type=float, metavar="X", help="One sigma for all sites, in the file's unit")
    text = "The share of u in the values"
    add("--line-of-sight", type=float, default=1.0, metavar="X", help=text)
    profile.set_defaults(add=_profile)


def run(args: argparse.Namespace) -> int:
    model = load(args.to)
    prepare_file(args.out, [".toml"], [args.file])
    with importing.asking():
        model = args.add(model, args)
    save(model, args.out)
    print(f"Wrote {args.out}.")
    return SOLVED


def _beside(args: argparse.Namespace, what: str) -> Path:
    """A new file beside the changed model."""
    from solver.editing.links import free_path

    return free_path(args.out.with_name(f"{args.out.stem}-{what}.csv"))


def _projected(model: Model, source: MapSource, args: argparse.Namespace) -> "Projection":
    from solver.data.profiles import units_of
    from solver.maps.placing import moving

    units_of(model)
    found = mapping.projected(source, mapping.swath(args, model), args)
    if model.place and mapping.swath(args, model) != mapping.swath(None, model):
        print(moving(model))
    return found


def _motion(model: Model, args: argparse.Namespace) -> Model:
    from solver import maps

    source = getattr(maps, args.kind)(args.file, **mapping.source_keys(args))
    keys = {"name": args.name} if args.name else {}
    return maps.add(model, _projected(model, source, args), args.out.parent, **keys)


def _curve(model: Model, args: argparse.Namespace) -> Model:
    from solver import maps

    found = _projected(model, maps.depths(args.file, **mapping.source_keys(args)), args)
    keys = {k: v for k in ("name", "slip", "dip_slip") if (v := vars(args).get(k)) is not None}
    return getattr(maps, f"add_{args.kind}")(model, found, args.out.parent, **keys)


def _traces(model: Model, args: argparse.Namespace) -> Model:
    from solver import maps

    return maps.add_traces(model, args.file)


def _relief(model: Model, args: argparse.Namespace) -> Model:
    from solver import maps
    from solver.data import add_relief, read_relief
    from solver.maps.projecting import is_on_map

    columns = dict(args.column)
    said = args.origin or "lon" in columns or args.format == "xyz"
    if "distance" not in columns and (said or is_on_map(args.file, args.sheet)):
        source = maps.relief(args.file, **mapping.source_keys(args))
        return maps.add(model, _projected(model, source, args), args.out.parent)
    points = read_relief(args.file, **importing.overrides(args))
    model = add_relief(model, points)
    importing.report(points, "point", args)
    x, y = points.rows["x"], points.rows["y"] * 1e3
    span = f"x = {x.min():g} to {x.max():g} km"
    print(f"The ground runs from {span}, at {y.min():g} to {y.max():g} m.")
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
