"""The paper's network on the paper's models, as Markdown tables.

    python -m tests.benchmarks.paper [seeds] [transfer] [published] [others]

It trains on one thread, so CPU seconds are what a quiet machine takes.
"""

import argparse
import sys
from functools import cache
from statistics import mean
from time import process_time

import numpy as np

import solver
from solver.reproduce.models import SOURCES
from tests.benchmarks.timing import CASES, header, row

MODELS = ("1A", "1B", "1C", "2A", "2B", "3A", "3B")
SEEDS = (0, 1, 2)


@cache
def trained(name, seed=0, recipe="gauss-newton", source=None, max_steps=None):
    """The solution, its CPU seconds, and its two errors against the case's stored reference."""
    path = CASES / f"{f'paper-{name.lower()}' if name in MODELS else name}.toml"
    previous = trained(source, seed)[0] if source else None
    paper = {"recipe": recipe, "max_steps": max_steps}
    model, start = solver.load(path), process_time()
    solution = solver.solve(model, method="paper", seed=seed, paper=paper, previous=previous)
    seconds = process_time() - start
    table = np.genfromtxt(path.with_suffix(".reference.csv"), delimiter=",", names=True)
    ground = table[table["on_ground"] == 1]
    difference = (solution.at(ground["x"]).u - ground["u"]) / solution.section.largest_slip
    errors = (np.nanmax(np.abs(difference - mean)) for mean in (0, np.nanmean(difference)))
    return solution, seconds, *errors


COLUMNS = (
    "steps",
    "seconds",
    "CPU seconds",
    "validation loss",
    "error",
    "a constant aside",
    "converged",
)


def outcome(solution, seconds, *errors):
    progress = solution.progress
    times = f"{solution.seconds:.1f}", f"{seconds:.1f}"
    loss = f"{progress.losses['validation']:.1e}"
    return progress.step, *times, loss, *(f"{error:.1e}" for error in errors), solution.converged


def seeds():
    """Each model from three seeds, without transfer"""
    header("model", "seed", *COLUMNS)
    for name in MODELS:
        for seed in SEEDS:
            row(name, seed, *outcome(*trained(name, seed)))


def transfer():
    """With and without transfer: the means of three seeds"""
    header(
        "model", "from", "steps without", "with", "CPU seconds without", "with", "ratio", "error"
    )
    for name, source in SOURCES.items():
        cold = [trained(name, seed) for seed in SEEDS]
        warm = [trained(name, seed, source=source) for seed in SEEDS]
        steps = [round(mean(run[0].progress.step for run in runs)) for runs in (cold, warm)]
        times = [mean(run[1] for run in runs) for runs in (cold, warm)]
        error = f"{max(run[2] for run in warm):.1e}"
        row(name, source, *steps, *(f"{t:.1f}" for t in times), times[0] / times[1], error)


def published():
    """The two recipes, each to the stopping rule"""
    header("model", "recipe", *COLUMNS, "CPU time over the default's")
    for name in ("1A", "1C"):
        runs = {"gauss-newton": trained(name), "published": trained(name, recipe="published")}
        for recipe, run in runs.items():
            row(name, recipe, *outcome(*run), f"{run[1] / trained(name)[1]:.0f}")


def others():
    """Models in real units, to the stopping rule or 500 steps"""
    header("case", *COLUMNS)
    for name in ("tip-on-boundary", "layers", "basin", "painted"):
        row(name, *outcome(*trained(name, max_steps=500)))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (seeds, transfer, published, others)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)} (default: all)")
    sys.stdout.reconfigure(line_buffering=True)
    solver.solve(solver.load(CASES / "paper-2a.toml"), method="paper", paper={"max_steps": 2})
    for part in map(parts.__getitem__, parser.parse_args().parts or parts):
        print(f"\n## {part.__doc__}\n")
        part()
