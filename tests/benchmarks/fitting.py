"""How often a fit's 1-sigma intervals hold the truth, and how long fits take.

    python -m tests.benchmarks.fitting [--draws 100] [CASE ...]

The data come from finite elements, with Gaussian noise. Every first guess is poor.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

import resources
import solver
from solver.editing.slip import along
from solver.fitting import fit
from solver.geometry.curves import Relief
from solver.model import Fault
from solver.parameters import parameter, value_of, with_values
from tests.fitting.synthetic import by_elements, deep, observing, realistic, uniform

SITES = np.sort(np.random.default_rng(0).uniform(-1, 1, 60) ** 3 * 90 + np.linspace(-10, 10, 60))
SHAPE = "30 * (1 - t**2)**1.5 * (0.5 + 2 * t)"


def rupture(slip, bottom):
    return Fault(name="Main", points=((0, 1), bottom), slip=slip)


CASES = {  # the true faults, the first guess, and what is free
    "deep": ([deep(30, 14, 3)], [deep(-5, 40, -25)], ("slip", "locking_depth", "position")),
    "two": (
        [deep(-20, 10, -15), deep(-12, 7, 20, "East")],
        [deep(1, 20, -8), deep(1, 20, 30, "East")],
        [f"{f}.{key}" for f in ("Main", "East") for key in ("slip", "locking_depth", "position")],
    ),
    "dip": ([rupture(30, (5, -11))], None, ("slip", "dip")),
    "distribution": ([rupture(SHAPE, (2, -14))], [rupture(1, (2, -14))], ("slip_distribution",)),
    "creep": (
        [
            deep(30, 14),
            rupture(((0, 12), (0.3, 12), (0.6, 3), (1, 0)), (0, -10)).replace(name="Creep"),
        ],
        [deep(1, 25), rupture(1, (0, -10)).replace(name="Creep")],
        ("slip", "locking_depth", "Creep.slip_distribution"),
    ),
}


def coverage(name, draws, folder):
    faults, guess, free = CASES[name]
    truth, random = realistic(*faults), np.random.default_rng(1)
    u, scores, seconds = by_elements(truth, SITES), [], []
    if guess is None:  # the true fault, turned about its trace
        guess = with_values(truth, {"Main.dip": 130, "Main.slip": 1}).faults
    for draw in range(draws):
        noisy = u + 4 + random.normal(0, 0.3, len(u))
        model = observing(realistic(*guess), folder / f"{name}{draw}.csv", SITES, noisy, 0.3, free)
        start = time.process_time()
        result = fit(model)
        seconds.append(time.process_time() - start)
        row = [
            (e.value - value_of(truth, parameter(truth, key))) / e.sigma
            for key, e in result.estimates.items()
        ]
        for found in result.distributions:
            true = along(truth.faults[found.parameter.fault], Relief(truth.ground), found.t)[2]
            row += list((found.slip - true)[:-1] / found.sigma[:-1])
        scores.append(row)
    inside = np.abs(scores) < 1
    each = " ".join(f"{share:.0%}" for share in inside.mean(axis=0))
    print(
        f"{name}: {inside.mean():.0%} of {inside.size} intervals ({each}); worst "
        f"{np.abs(scores).max():.1f} sigma; median {np.median(seconds):.2f} s",
        flush=True,
    )


def speed(folder):
    real = solver.load(resources.example("carrizo"))
    models = {
        "Carrizo, uniform": real.replace(ground=None, boundaries=(), materials=uniform().materials),
        "Carrizo, layered": real.replace(ground=None),
        "Carrizo, layered, with relief": real,
    }
    x = np.linspace(-100, 100, 100_000)
    u = solver.solve(realistic(deep(30, 14))).at(x).u + np.random.default_rng(0).normal(
        0, 2, len(x)
    )
    free = ("slip", "locking_depth", "position")
    models["100,000 sites, layered"] = observing(
        realistic(deep(1, 5)), folder / "a.csv", x, u, 2, free
    )
    for title, model in models.items():
        fit(model)
        start, clock = time.process_time(), time.perf_counter()
        fit(model)
        wall, cpu = time.perf_counter() - clock, time.process_time() - start
        print(f"{title}: {wall:.2f} s ({cpu:.2f} s of CPU)", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=["speed", *CASES])
    parser.add_argument("--draws", type=int, default=100)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for case in args.cases:
            speed(Path(scratch)) if case == "speed" else coverage(case, args.draws, Path(scratch))
