"""The options that the solving commands share. Those of the settings derive from the schema."""

import argparse
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

from solver.model.base import Table
from solver.model.paper import PaperSettings
from solver.model.settings import Settings
from solver.quantities import FIGURES

if TYPE_CHECKING:
    from solver.export import Outputs

_METHOD_HELP = "auto is the network, with finite elements taking over where it would be slow"
_METAVARS = {int: "N", float: "X", Path: "FILE"}


def add_settings(parser: argparse.ArgumentParser, paper: bool = True) -> None:
    """An option for each key of [solver] and, unless `paper` is false, of [solver.paper]."""
    overrides = "These override the model's [solver] table."
    _add_fields(parser.add_argument_group("settings", overrides), Settings)
    if paper:
        _add_fields(parser.add_argument_group("settings of --method paper"), PaperSettings)


def settings(args: argparse.Namespace) -> dict[str, Any]:
    """The settings that were given, as keywords for `solver.solve`."""
    given, paper = (
        {key: value for key in table.model_fields if (value := vars(args).get(key)) is not None}
        for table in (Settings, PaperSettings)
    )
    return given | {"paper": paper} if paper else given


def add_outputs(parser: argparse.ArgumentParser) -> None:
    """--out, and an option for each field of `solver.export.Outputs`."""
    add = parser.add_argument_group("results").add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="The folder for the results")
    add(
        "--at",
        type=Path,
        metavar="POINTS.csv",
        help="Write points.csv, the field at these x,y rows; without y, on the ground",
    )
    add("--verify", action="store_true", help="Solve by the other method too, and compare")
    add(
        "--grid",
        type=int,
        nargs=2,
        metavar=("COLUMNS", "ROWS"),
        help="Write field.csv, the field on a grid that covers the view",
    )
    add(
        "--figure",
        dest="figures",
        type=_formats,
        default=("png",),
        metavar="FORMATS",
        help="Any of png,pdf,svg, or none (default: png)",
    )
    add(
        "--quantity",
        type=str.lower,
        default="u",
        metavar="NAME",
        help=f"The field in the figure: {', '.join(FIGURES)} (default: u)",
    )
    add(
        "--view",
        type=float,
        nargs=4,
        metavar=("LEFT", "RIGHT", "BOTTOM", "TOP"),
        help="What the figure, the grid and the profile cover, in the model's lengths",
    )


def outputs(args: argparse.Namespace) -> "Outputs":
    from solver.export import Outputs

    return Outputs(**{field.name: getattr(args, field.name) for field in fields(Outputs)})


def flag(key: str) -> str:
    return f"--{key.replace('_', '-')}"


def _formats(text: str) -> tuple[str, ...]:
    return tuple(kind for kind in text.lower().replace(",", " ").split() if kind != "none")


def _add_fields(group: Any, table: type[Table]) -> None:
    for key, field in table.model_fields.items():
        kinds = list(_kinds(field.annotation))
        if words := next((get_args(k) for k in kinds if get_origin(k) is Literal), None):
            reading = {"type": str.lower, "choices": words}
        elif kind := next((k for k in _METAVARS if k in kinds), None):
            reading = {"type": kind, "metavar": _METAVARS[kind]}
        else:
            continue
        text = field.description or (_METHOD_HELP if key == "method" else "")
        default = "1e-3; 3e-3 for paper" if key == "tolerance" else field.default
        text += "" if default is None else f" (default: {default})"
        group.add_argument(flag(key), help=text.replace("%", "%%"), **reading)


def _kinds(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _kinds(argument)
