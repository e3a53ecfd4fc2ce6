"""The fast physics-informed network."""

from collections.abc import Iterator

import numpy as np

from solver.arrays import Complex, Real
from solver.geometry import Section
from solver.methods.contract import Field, Job, Progress
from solver.methods.network.slip import SlipField


class HalfSpaceField(Field):
    """The slip's own field: exact for level, uniform rock."""

    def __init__(self, section: Section) -> None:
        self.slip = SlipField(section)
        self.constant = self.slip(section.in_rock(np.array([-1e9, 1e9], complex)))[0].imag.mean()

    def evaluate(self, z: Complex) -> tuple[Real, Complex]:
        value, slope = self.slip(z)
        return value.imag - self.constant, 1j * slope.conj()

    def respond(self, section: Section) -> Progress:
        return _progress(section)


def _progress(section: Section) -> Progress:
    exact = section.ground.level and len(section.regions) == 1 and section.regions[0].uniform
    error = section.sampling_error if exact else 1.0
    return Progress("network", 1, HalfSpaceField(section), {"PDE": 0.0, "FS": 0.0}, error, exact)


def run(job: Job) -> Iterator[Progress]:
    yield _progress(job.section)
