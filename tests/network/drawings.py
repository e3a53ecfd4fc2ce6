"""Models and helpers for the tests of the neural network."""

from dataclasses import replace

import numpy as np

import solver
from solver import Boundary, Fault, Ground, Material, Model, Stroke
from solver.geometry import build


def two_faults_and_paint():
    """A curved fault and a blind one, under relief, with a basin and two strokes of paint."""
    return Model(
        ground=Ground(points=[(-30, 0), (-8, 1), (0, 0), (30, 0)]),
        faults=[
            Fault(points=[(0, 0), (1, -6), (4, -12)], smooth=True, slip="2 * (1 - t**2)**1.5"),
            Fault(points=[(-12, -3), (-10, -9)], slip=-1),
        ],
        boundaries=[Boundary(points=[(8, 0), (12, -2), (20, 0)])],
        materials=[Material(modulus=30), Material(at=(12, -1), modulus=10)],
        strokes=[
            Stroke(points=[(-8, -2), (-2, -4), (3, -3)], radius=2.5, modulus=10),
            Stroke(points=[(8, -9)], radius=3, modulus=55),
        ],
    )


def layer(**fault):
    """A soft layer that one fault cuts."""
    return Model(
        faults=[Fault(points=[(0, 0), (2, -10)], **fault or {"slip": 1})],
        boundaries=[Boundary(points=[(-1, -3), (1, -3)], start="left", end="right")],
        materials=[Material(modulus=30), Material(at=(5, -1), modulus=10)],
    )


def section_of(model):
    return replace(build(model), in_plane=model.has_dip_slip)


def briefly(model, previous=None, seed=0, **network):
    settings = {"max_steps": 5, "width": 6} | network
    return solver.solve(model, method="network", previous=previous, seed=seed, network=settings)


def errors(solution, truth, names=("u", "ux", "uy")):
    """The largest on the ground and inside, as shares of the largest slip."""
    frame, rng = solution.section.frame, np.random.default_rng(0)
    x = frame.origin.real + frame.length * np.sinh(np.linspace(-6, 6, 2000))
    z = frame.unscaled(rng.uniform(-3, 3, 2000) - 1j * rng.uniform(0, 2.5, 2000))
    found = []
    for points in ((x,), (z.real, z.imag)):
        ours, theirs = solution.at(*points), truth.at(*points)
        differences = np.abs([getattr(ours, name) - getattr(theirs, name) for name in names])
        found.append(np.nanmax(differences) / solution.section.largest_slip)
    return found
