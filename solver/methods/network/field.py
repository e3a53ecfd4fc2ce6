"""The networks at one step of their training, as a field."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from torch import Tensor

from solver.arrays import Complex, Index, Real
from solver.methods.contract import Motion
from solver.methods.network.inputs import Inputs
from solver.methods.network.law import Antiplane
from solver.methods.network.layout import Layout
from solver.methods.network.saving import layout_tensors
from solver.methods.neural.device import one_thread
from solver.methods.neural.network import forward
from solver.methods.neural.weights import NeuralField

_BLOCK = 2048  # points that fit in the cache


@dataclass(frozen=True, eq=False)
class NetworkField(NeuralField):
    """The slip's closed form, plus what the networks add. With none, it is the closed form."""

    law: Antiplane
    layout: Layout
    points: Complex  # those of the last batch
    step: int
    transfer: str  # where the starting weights came from, if not from the seed

    def evaluate(self, z: Complex) -> Motion:
        jet = self.law.slip_displacement(z) + self._learned(z)[..., : self.law.displacements]
        return Motion((jet[0] - self._constant).T, jet[1:].transpose(2, 0, 1))

    def residual(self, z: Complex) -> Real:
        """The size of the misfit of Hooke's law, in largest slips for each fault depth."""
        jet = self._learned(z)
        for region, own in members(self.law.section.region_of(z)):
            jet[:, own] += self.law.slip_field(z[own], region)
        coefficients = self.law.hooke(self.law.section.modulus(z))
        return np.linalg.norm(np.einsum("ecpo,cpo->ep", coefficients, jet), axis=0)

    def cells(self) -> Complex:
        """The seams between the networks of one region."""
        if not len(self.layout):
            return super().cells()
        start, end, disc = self.layout.rims(self.law.section)
        inside, outside = self.layout.beside_rim((start + end) / 2, disc)
        return np.stack([start, end], axis=1)[inside != outside]

    def collocation_points(self) -> Complex:
        return self.points

    def tensors(self) -> dict[str, Tensor]:
        return super().tensors() | layout_tensors(self.layout, self.law.section.frame)

    @cached_property
    def _constant(self) -> Real:
        """The mean displacement of the two remote ends of the ground."""
        section = self.law.section
        ends = section.in_rock(section.ground.vertices[[0, -1]])
        learned = self._learned(ends)[0, :, : self.law.displacements]
        return (self.law.slip_displacement(ends)[0] + learned).mean(axis=0)

    @one_thread()
    def _learned(self, z: Complex) -> Real:
        """The jet of what the networks add, as (3, points, outputs)."""
        jet, section = np.zeros((3, len(z), self.law.outputs)), self.law.section
        if len(self.layout):
            for network, own in members(self.layout.network_at(z, section.region_of(z))):
                inputs = Inputs(self.law, self.layout.subdomains[network])
                matrices = self.architecture.matrices(self.weights[network])
                for part in np.array_split(own, len(own) // _BLOCK + 1):
                    jet[:, part] = forward(matrices, inputs(z[part])).numpy() * inputs.output_units
        return jet


def members(network: Index) -> list[tuple[int, Index]]:
    """Each network that has some of the points, with those points."""
    return [(int(k), np.flatnonzero(network == k)) for k in np.unique(network)]
