"""The command line. Each command is a module with HELP, add_arguments(parser) and run(args).

A command imports NumPy and the rest inside `run`, so that `--help` is quick.
"""

import argparse
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from solver import __version__
from solver.errors import InputError, did_you_mean

COMMANDS = (
    "check",
    "solve",
    "reproduce",
    "profile",
    "add",
    "place",
    "map",
    "fit",
    "compare",
    "batch",
)

SOLVED, WRONG_INPUT, NOT_CONVERGED, INTERRUPTED = 0, 2, 3, 130


class _Parser(argparse.ArgumentParser):
    """It reports a mistake without the page of usage that would hide it."""

    def __init__(self, **keywords: Any) -> None:
        super().__init__(**keywords)
        # Before Python 3.14, argparse takes -5e4 for an option.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        self.exit(WRONG_INPUT, f"error: {message}\nFor the options, run: {self.prog} --help\n")

    def parse_known_args(self, *arguments: Any, **keywords: Any) -> Any:
        """Each command refuses what it does not know, since only it can name a similar option."""
        args, unknown = super().parse_known_args(*arguments, **keywords)
        if unknown:
            hint = did_you_mean(unknown[0].partition("=")[0], self._option_string_actions, 0.75)
            self.error(f'"{unknown[0]}" is not expected here.{hint}')
        return args, unknown


def make_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="python -m solver",
        description="The deformation of a cross-section of the crust by slip on its faults.",
        epilog="Exit status: 0 solved, 2 the input is wrong, 3 the tolerance was not reached.",
    )
    parser.add_argument("--version", action="version", version=f"Crust Studio {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = import_module(f"solver.cli.{name}")
        command = commands.add_parser(name, help=module.HELP, description=module.HELP)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    try:
        args = make_parser().parse_args(arguments)
        return args.run(args)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return WRONG_INPUT
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return INTERRUPTED
