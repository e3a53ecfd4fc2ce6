"""The options that the solving commands share. Those of the settings derive from the schema."""

import argparse
from collections.abc import Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from solver.errors import InputError
from solver.model.methods import METHODS
from solver.model.settings import TRAINING, Settings
from solver.physics.coulomb import FRICTION
from solver.quantities import FIGURES, MOTION_STYLES, TIME_KINDS

if TYPE_CHECKING:
    from solver.export import Outputs

_METHOD_HELP = "auto is trefftz, with finite elements taking over where it falls short"
_METAVARS = {int: "N", float: "X", Path: "FILE"}
_TRAINING_KEYS = dict.fromkeys(key for table in TRAINING.values() for key in table.model_fields)


def add_settings(parser: argparse.ArgumentParser, training: bool = True) -> None:
    """An option for each key of [solver] and, with `training`, of the networks' tables."""
    overrides = "These override the model's [solver] table."
    group = parser.add_argument_group("settings", overrides)
    for key, field in Settings.model_fields.items():
        _add_option(group, key, {"": field})
    if training:
        group = parser.add_argument_group("training", "These go to the network that is chosen.")
        for key in _TRAINING_KEYS:
            owners = {name: TRAINING[name].model_fields[key] for name in _takers(key)}
            _add_option(group, key, owners)


def settings(args: argparse.Namespace) -> dict[str, Any]:
    """The settings that were given, as keywords for `solver.solve`."""
    given, training = (
        {key: value for key in keys if (value := vars(args).get(key)) is not None}
        for keys in (Settings.model_fields, _TRAINING_KEYS)
    )
    return given | {"training": training} if training else given


def check_training(args: argparse.Namespace, method: str) -> None:
    """Raise InputError if an option was given that this method would ignore."""
    for key in settings(args).get("training", ()):
        if METHODS[method].table not in _takers(key):
            raise InputError(f"{flag(key)} needs --method {' or '.join(_takers(key))}.")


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
        metavar="NAME",
        help=f"The field in the figure: {', '.join(FIGURES)} "
        "(default: u; uy with dip-slip; coulomb with --receiver)",
    )
    add(
        "--motion",
        type=str.lower,
        choices=MOTION_STYLES,
        help="How the figure draws motion in the plane (default: arrows over u, ux or uy)",
    )
    add(
        "--receiver",
        type=float,
        nargs=2,
        metavar=("DIP", "RAKE"),
        help="Add the column coulomb, the change of Coulomb stress on such planes. A dip over 90 "
        "is toward -x. Rake 0 is left-lateral, 90 reverse, 180 right-lateral and -90 normal",
    )
    add(
        "--fault-stress",
        action="store_true",
        help="Write fault-stress.csv: shear, normal and Coulomb stress along every fault",
    )
    add(
        "--friction",
        type=float,
        metavar="X",
        help=f"The effective friction for Coulomb stress (default: {FRICTION})",
    )
    add(
        "--kind",
        type=str.lower,
        choices=TIME_KINDS,
        default="total",
        help="With time: the total motion, its change since time 0, or its rate (default: total)",
    )
    add(
        "--figure-time",
        type=float,
        metavar="YEARS",
        help="With time: when the figure shows the field (default: the model's last time)",
    )
    add("--animate", action="store_true", help="With time: write animation.gif")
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


def _takers(key: str) -> list[str]:
    """The networks whose table has this key."""
    return [name for name, table in TRAINING.items() if key in table.model_fields]


def _add_option(group: Any, key: str, owners: Mapping[str, FieldInfo]) -> None:
    """One option for a key that several tables may have. The first says what it takes."""
    kinds = list(_kinds(next(iter(owners.values())).annotation))
    if words := next((get_args(k) for k in kinds if get_origin(k) is Literal), None):
        reading = {"type": str.lower, "choices": words}
    elif kind := next((k for k in _METAVARS if k in kinds), None):
        reading = {"type": kind, "metavar": _METAVARS[kind]}
    else:
        return
    texts = {name: _help(key, field) for name, field in owners.items()}
    text = next(iter(texts.values()))
    if "" not in owners and (len(owners) < len(TRAINING) or len(set(texts.values())) > 1):
        text = ". ".join(f"{name}: {own}" for name, own in texts.items())
    group.add_argument(flag(key), help=text.replace("%", "%%"), **reading)


def _help(key: str, field: FieldInfo) -> str:
    default = "1e-3; 3e-3 for paper" if key == "tolerance" else field.default
    text = field.description or _METHOD_HELP
    return text if default is None else f"{text} (default: {default})"


def _kinds(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _kinds(argument)
