"""The real error of the networks, on the ground and inside the rock."""

import numpy as np
import shapely
from torch import Tensor

from solver.arrays import Complex, as_rows
from solver.methods.contract import Job
from solver.methods.network.field import NetworkField, members
from solver.methods.network.inputs import Inputs
from solver.methods.network.law import Antiplane
from solver.methods.network.layout import Layout
from solver.methods.neural.network import forward
from solver.methods.neural.reference import Reference

_INSIDE = 2500  # points
_BY_FAULT = 0.005  # nearer to a fault, two samplings of a curve may disagree on the side


class RealError:
    """Measures states of the training against the reference, at fixed points."""

    def __init__(self, job: Job, law: Antiplane, inside: Complex) -> None:
        """`inside` holds points in the rock, closest where the field has most detail."""
        self.reference, section = Reference(job), job.section
        ground, inside = self.reference.ground(), inside[:: len(inside) // _INSIDE + 1]
        faults = shapely.MultiLineString([as_rows(line.vertices) for line in section.faults])
        shapely.prepare(faults)
        inside = inside[~shapely.dwithin(faults, shapely.points(as_rows(inside)), _BY_FAULT)]
        self._z, self._on_ground = np.append(ground, inside), len(ground)
        self._region = section.region_of(self._z)
        job.checkpoint()
        self._slip = law.slip_displacement(self._z)[0]
        self._truth = self.reference.displacement(self._z).T
        self._layout: Layout | None = None
        self._inputs: list[tuple[int, np.ndarray, Tensor]] = []

    def __call__(self, field: NetworkField) -> tuple[float, float]:
        """The largest error on the ground and inside, each with the reference's own added."""
        if field.layout is not self._layout:
            self._layout, self._inputs = field.layout, []
            for k, own in members(field.layout.network_at(self._z, self._region)):
                inputs = Inputs(field.law, field.layout.subdomains[k])
                self._inputs.append((k, own, inputs(self._z[own])[:1]))
        u = self._slip.copy()
        for k, own, inputs in self._inputs:
            learned = forward(field.architecture.matrices(field.weights[k]), inputs)
            u[own] += learned[0, :, : u.shape[1]].numpy()
        constant = u[[0, self._on_ground - 1]].mean(axis=0)
        error = np.abs(u - constant - self._truth).max(axis=1) + self.reference.error
        return float(error[: self._on_ground].max()), float(error[self._on_ground :].max(initial=0))
