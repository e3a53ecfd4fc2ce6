"""The options and messages that the importing commands share."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from solver.errors import InputError

if TYPE_CHECKING:
    from solver.data import Imported

_SHOWN = 10  # skipped rows that are listed unasked


def add_overrides(parser: argparse.ArgumentParser, roles: str, measures: str) -> Any:
    group = parser.add_argument_group("reading the file")
    group.add_argument(
        "--column",
        type=_pair,
        action="append",
        default=[],
        metavar="ROLE=COLUMN",
        help=f"The heading or number (from 1) of a column, or none. Roles: {roles}",
    )
    group.add_argument(
        "--unit",
        type=_pair,
        action="append",
        default=[],
        metavar="QUANTITY=UNIT",
        help=f"The unit in the file. Quantities: {measures}",
    )
    group.add_argument("--list-skipped", action="store_true", help="List every skipped row")
    return group


def overrides(args: argparse.Namespace) -> dict[str, Any]:
    columns = {role: None if name.lower() == "none" else name for role, name in args.column}
    return {"format": vars(args).get("format"), "columns": columns, "units": dict(args.unit)}


@contextmanager
def asking() -> Iterator[None]:
    """Add to an importer's question the option that answers it."""
    from solver.data import Question

    try:
        yield
    except Question as asked:
        flag = f"--{asked.option.removesuffix('s') if asked.key else asked.option}"
        many = asked.option == "columns" or not asked.answers
        answer = ("COLUMN" if asked.key else "NUMBER") if many else "|".join(asked.answers)
        hint = f"Add {flag} {f'{asked.key}=' if asked.key else ''}{answer}"
        if asked.option == "columns" and asked.answers:
            hint += f", from: {', '.join(asked.answers)}"
        elif asked.option == "format":
            hint += ", or --column and --unit"
        raise InputError(f"{asked.problems[0].message} {hint}.", source=asked.source) from None


def report(found: "Imported", noun: str, args: argparse.Namespace) -> None:
    """Say what was read, and what was not."""
    print(found.tally(noun))
    skipped = found.skipped if args.list_skipped else found.unusable
    shown = skipped if args.list_skipped else skipped.iloc[:_SHOWN]
    for line, cause in shown.items():
        print(f"Skipped line {line}: {cause}.", file=sys.stderr)
    if len(shown) < len(skipped):
        print(f"Skipped {len(skipped) - len(shown):,} more; see --list-skipped.", file=sys.stderr)
    for note in found.notes:
        print(note, file=sys.stderr)


def _pair(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write it as NAME=VALUE, not {text!r}")
    return key.strip().lower(), value.strip()
