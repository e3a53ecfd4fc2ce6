"""The real error of the paper's network, along the ground in its window."""

from solver.methods.contract import Field, Job
from solver.methods.neural.reference import Reference
from solver.methods.paper.polar import Polar


class RealError:
    def __init__(self, job: Job, polar: Polar) -> None:
        self.reference = Reference(job)
        ground = self.reference.ground()
        self._z = ground[polar.in_window(ground.real + 1j * polar.centre.imag)]
        self._u = self.reference.displacement(self._z)

    def __call__(self, field: Field) -> float:
        """The largest difference from the reference, plus the reference's own error."""
        return self.reference.bound(self._z, field.evaluate(self._z).displacement - self._u)
