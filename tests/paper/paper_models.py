"""Models and helpers for the tests of the paper's network."""

from pathlib import Path

import numpy as np

import solver
from solver import Boundary, Fault, Ground, Material, Model, Stroke
from solver.model import Units

CASES = Path(__file__).parents[1] / "cases"
TINY = {"layers": 2, "width": 8, "rock_points": 32, "max_steps": 3} | dict.fromkeys(
    ("fault_points", "ground_points", "boundary_points"), 8
)


def case(name):
    return solver.load(CASES / f"{name}.toml")


def ground_reference(name):
    table = np.genfromtxt(CASES / f"{name}.reference.csv", delimiter=",", names=True)
    return table[table["on_ground"] == 1]


def briefly(model, previous=None, seed=0, **paper):
    return solver.solve(model, method="paper", previous=previous, seed=seed, paper=TINY | paper)


def with_fault(points, ground=None, **keys):
    fault = Fault(points=points, **{"slip": 1, **keys})
    return Model(ground=ground, faults=[fault], materials=[Material(modulus=1)])


def everything():
    """A listric fault through a layer, under relief and paint, in real units."""
    return Model(
        units=Units(length="km", slip="m", modulus="GPa"),
        ground=Ground(points=[(60, 0), (90, 1.5), (100, 0.3), (140, 0)], smooth=True),
        faults=[
            Fault(points=[(100, 2), (102, -4), (108, -9), (120, -12)], smooth=True, slip="-2 + t")
        ],
        boundaries=[Boundary(points=[(90, -5), (110, -5)], start="left", end="right")],
        materials=[Material(modulus="25 + 0.5 * min(depth, 30)"), Material(at=(0, -1), modulus=9)],
        strokes=[Stroke(points=[(110, -20), (125, -25)], radius=8, modulus=15)],
    )
