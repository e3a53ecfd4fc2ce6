"""Trained networks, kept in a folder so that an interrupted reproduction can go on."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from solver import __version__
from solver.errors import InputError
from solver.files import write_bytes
from solver.methods.paper import save_weights
from solver.model import Model
from solver.reproduce.models import SOURCES, UNIFORM, model_named
from solver.solution import Solution
from solver.solving import configured, rounds, solve


@dataclass(frozen=True, eq=False)
class Run:
    name: str
    solution: Solution
    transfer: str  # the model whose weights it started from, if any
    kept: bool  # it was trained by an earlier run


@dataclass(frozen=True)
class Runs:
    folder: Path
    settings: Mapping[str, Any]
    transfer: bool

    def model(self, name: str) -> Model:
        model = configured(model_named(name), **{**self.settings, "method": "paper"})
        return configured(model, paper={"sampling": "uniform"} if name == UNIFORM else None)

    def kept(self, name: str) -> Run | None:
        """The run in the folder, if it is whole and was made with the same model and settings."""
        with suppress(OSError, ValueError, KeyError, TypeError, InputError):
            record = json.loads((self.folder / f"{name}.json").read_bytes())
            if record["inputs"] == self._inputs(name):
                # The only step measures the saved weights, and ends before it changes them.
                reload = {"weights": self.folder / f"{name}.safetensors", "max_steps": 1}
                solution = solve(self.model(name), paper=reload)
                progress = replace(solution.progress, **record["outcome"])
                solution = replace(solution, progress=progress, seconds=float(record["seconds"]))
                return Run(name, solution, record["transfer"], kept=True)
        return None

    def train(self, name: str, watch: Callable[[Solution], None]) -> Run:
        """It starts from the weights of its source, if that has been trained."""
        source = self.kept(SOURCES[name]) if self.transfer and name in SOURCES else None
        for solution in rounds(self.model(name), previous=source.solution if source else None):
            watch(solution)
        outcome = "step", "losses", "converged", "note"
        record = {
            "inputs": self._inputs(name),
            "outcome": {key: getattr(solution.progress, key) for key in outcome},
            "seconds": solution.seconds,
            "transfer": source.name if source else "",
        }
        # The record goes first and comes last, so that it never vouches for other weights.
        (self.folder / f"{name}.json").unlink(missing_ok=True)
        save_weights(solution, self.folder / f"{name}.safetensors")
        write_bytes(json.dumps(record, indent=2).encode(), self.folder / f"{name}.json")
        return Run(name, solution, source.name if source else "", kept=False)

    def _inputs(self, name: str) -> dict[str, Any]:
        model = self.model(name).model_dump(mode="json")
        return {"version": __version__, "transfer": self.transfer and name in SOURCES, **model}
