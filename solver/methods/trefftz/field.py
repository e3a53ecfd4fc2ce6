"""The trained network as a field."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from solver.arrays import Complex, Index, Real, as_rows
from solver.geometry import Section
from solver.methods.contract import Field, Motion, Progress
from solver.methods.neural.threads import one_thread
from solver.methods.trefftz import neurons
from solver.methods.trefftz.assessment import Assessor
from solver.methods.trefftz.load import Load
from solver.methods.trefftz.points import pack
from solver.physics.dislocation import SlipField

_BLOCK = 32_768  # points evaluated at a time


class HalfSpaceField(Field):
    """The slip's own field, which on level, uniform rock leaves nothing to learn."""

    def __init__(self, section: Section) -> None:
        self._section = section

    @cached_property
    def _slip(self) -> SlipField:
        return SlipField(self._section)

    @staticmethod
    def suffices(section: Section) -> bool:
        uniform = all(r.uniform and r.base == section.regions[0].base for r in section.regions)
        return uniform and section.ground.level

    def progress(self) -> Progress:
        exact = self.suffices(self._section)
        error = self._section.sampling_error + 5e-7 if exact else 1.0  # the series' own error
        return Progress("trefftz", 1, self, {"PDE": 0.0, "FS": 0.0}, error, converged=exact)

    def respond(self, section: Section) -> Progress:
        return HalfSpaceField(section).progress()

    @one_thread()
    def evaluate(self, z: Complex) -> Motion:
        # The free constant is set by the ground's two far ends.
        z = np.append(self._section.in_rock(self._section.ground.vertices[[0, -1]]), z)
        u, gradient = np.empty(len(z)), np.empty(len(z), complex)
        for first in range(0, len(z), _BLOCK):
            block = slice(first, first + _BLOCK)
            u[block], gradient[block] = self._evaluate(z[block])
        return Motion(u[None, 2:] - u[:2].mean(), as_rows(gradient[2:]).T[None])

    def _evaluate(self, z: Complex) -> tuple[Real, Complex]:
        return self._slip(z)

    def residual(self, z: Complex) -> Real:
        return np.zeros(len(z))


class NetworkField(HalfSpaceField):
    """The network, trained for one load."""

    def __init__(self, assessor: Assessor, load: Load) -> None:
        super().__init__(load.section)
        self._assessor, self._patches = assessor, assessor.trainer.patches
        trained = assessor.trainer.train(load)
        self._weights = trained.weights[:, 0]
        self.assessment = assessor(trained, load)

    def progress(self) -> Progress:
        losses, error = self.assessment.losses, self.assessment.error
        details = {"patches": len(self._patches), "neurons": self._weights.numel()}
        return Progress(
            "trefftz", 1, self, losses, error, error <= self._section.tolerance, "", details
        )

    @one_thread()
    def respond(self, section: Section) -> Progress:
        return NetworkField(self._assessor, Load(section)).progress()

    @cached_property
    def _with_slopes(self) -> Tensor:
        return torch.stack([self._weights, *neurons.derivatives(self._weights)], dim=1)

    def _evaluate(self, z: Complex) -> tuple[Real, Complex]:
        patches = self._patches
        u, gradient = super()._evaluate(z)
        patch = patches.locate(z)
        w, along, across = self._outputs(self._with_slopes, z, patch)
        slope = along / patches.half_length[patch] + 1j * (across / patches.half_width[patch])
        return u + w, gradient + slope * patches.heading[patch]

    def _outputs(self, weights: Tensor, z: Complex, patch: Index) -> Real:
        width = int(np.clip(len(z) // len(self._patches), 4, 128))
        group, items, _ = pack(np.bincount(patch), width)
        items = np.argsort(patch, kind="stable")[items]
        s, t = (v.clip(-1.01, 1.01) for v in self._patches.coordinates(z[items], group))
        outputs = neurons.output(weights[neurons.tensor(group)], s, t)
        result = np.empty((weights.shape[1], len(z)))
        result[:, items] = outputs.transpose(0, 1).numpy()
        return result

    @one_thread()
    def residual(self, z: Complex) -> Real:
        """div(mu grad u) / mu, times the square of the length that the local neurons resolve."""
        return np.concatenate([self._residual(b) for b in np.array_split(z, len(z) // _BLOCK + 1)])

    def _residual(self, z: Complex) -> Real:
        patches = self._patches
        if not (len(z) and patches.varying.any()):
            return np.zeros(len(z))
        patch = patches.locate(z)
        second = [neurons.derivatives(self._with_slopes[:, 1 + k])[k] for k in (0, 1)]
        along, across = self._outputs(torch.stack(second, dim=1), z, patch)
        width = patches.half_width[patch]
        steps = 1e-4 * width * np.array([[1], [-1], [1j], [-1j]])
        log = np.log(patches.section.modulus(z + steps, patches.region[patch]))
        slope = (log[0] - log[1] + 1j * (log[2] - log[3])) / (2 * steps[0].real)
        laplacian = along / patches.half_length[patch] ** 2 + across / width**2
        residual = laplacian + (slope * self._evaluate(z)[1].conj()).real
        return residual * (width / neurons.DEGREE) ** 2 * patches.varying[patch]

    def cells(self) -> Complex:
        return np.stack([self._patches.segments.start, self._patches.segments.end], axis=1)

    def collocation_points(self) -> Complex:
        faces, inside = self._assessor.trainer.faces, self._assessor.trainer.inside
        within = inside.points.z[inside.points.weight > 0] if inside else np.zeros(0, complex)
        return np.append(faces.z[faces.weight > 0], within)
