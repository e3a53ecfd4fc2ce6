"""The first stage of training, where the modulus varies: div(mu grad u) = 0 inside each patch.

The residual is tested against the LOW neurons of lowest degree, in weak form, so that the modulus
is never differentiated. Setting those moments to zero fixes all but MODES of a patch's weights.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from solver.arrays import Index, Real
from solver.methods.trefftz import neurons
from solver.methods.trefftz.load import Load
from solver.methods.trefftz.neurons import DEGREE, FREE, LOW, tensor
from solver.methods.trefftz.patches import Patches
from solver.methods.trefftz.points import Faces, interior_points, sum_rows


@dataclass(frozen=True, eq=False)
class Start:
    """Weights that balance a load inside the varying patches, to which the modes are added."""

    weights: Tensor
    work: Tensor  # of the stress of these weights and of u_slip, on each neuron
    source: Tensor  # the moments of the residual that u_slip leaves
    doubt: Tensor  # see Equilibrium._doubt
    value: Tensor  # on the patches' sides
    traction: Tensor


class Equilibrium:
    """Its tensors have a row for each varying patch, or for each of their sides."""

    def __init__(
        self,
        patches: Patches,
        faces: Faces,
        frames: Real,
        modulus: Tensor,
        unit: float,
        checkpoint: Callable[[], None],
    ) -> None:
        """`frames` and `modulus`, which is over `unit`, are the Trainer's, at all the sides."""
        self._patches, self._unit = patches, unit
        chosen, sides = (
            np.flatnonzero(patches.varying),
            np.flatnonzero(patches.varying[faces.patch]),
        )
        self.patch, self.side = tensor(chosen), tensor(sides)
        owner = faces.patch[sides]
        self._side_owner = tensor(np.searchsorted(chosen, owner))
        self._side_modulus = modulus[self.side]
        self._weight = tensor(faces.sides(faces.weight)[sides])
        self._features = neurons.activations(frames[:, sides])
        self._value, traction = self._features.chunk(2, dim=2)

        self.points = interior_points(patches)
        self._stiffness = self._integrate(chosen, checkpoint)
        checkpoint()
        outflow = (self._value * self._weight[:, None]) @ traction.mT
        self._residual = self._stiffness - sum_rows(outflow, self._side_owner, len(chosen))
        self._factors = torch.linalg.lu_factor_ex(self._residual[:, :LOW, FREE])[:2]

    def _integrate(self, chosen: Index, checkpoint: Callable[[], None]) -> Tensor:
        """The neurons' stiffness. It also keeps the points that a load needs."""
        patches, inside = self._patches, self.points
        owner = np.searchsorted(chosen, inside.patch)
        modulus = patches.modulus(inside.z, inside.patch, checkpoint) / self._unit
        s, t = (
            neurons.powers(v, 2 * DEGREE - 2).transpose(0, 1)
            for v in patches.coordinates(inside.z, inside.patch)
        )
        rows = (s * tensor(modulus * inside.weight)[:, None]) @ t.mT

        # Where the modulus is even after all, u_slip does its work on the sides alone.
        self._some_modulus = modulus[np.searchsorted(owner, np.arange(len(chosen))), 0]
        change = np.abs(modulus / self._some_modulus[owner, None] - 1).max(axis=1)
        used = np.flatnonzero(np.bincount(owner, change)[owner] > 1e-6)
        self._uneven = inside.z[used], inside.weight[used], modulus[used], owner[used]
        self._powers = [v[:, :DEGREE].index_select(0, tensor(used)) for v in (s, t)]

        sizes = tensor(patches.half_length[chosen]), tensor(patches.half_width[chosen])
        return neurons.stiffness(sum_rows(rows, tensor(owner), len(chosen)), *sizes)

    def balanced(self, modes: Tensor) -> tuple[Tensor, Tensor]:
        """The harmonic modes, corrected in place for the modulus, and their energies."""
        correction = self._balancing(self._residual[:, :LOW] @ modes[:, :, 1:])
        modes[:, :, 1:].index_add_(1, FREE, correction, alpha=-1)
        return modes, modes.mT @ self._stiffness @ modes

    def on_sides(self, weights: Tensor) -> Tensor:
        """The values, then outward tractions, for weights of shape (patches, outputs, neurons)."""
        return weights.contiguous().index_select(0, self._side_owner) @ self._features

    def start(self, load: Load, flux: Tensor) -> Start:
        """`flux` is the outward derivative of u_slip on the patches' sides."""
        work, level = self._slip_work(load)
        moduli = torch.broadcast_tensors(level[self._side_owner, None], self._side_modulus)
        rows = (torch.stack(moduli, dim=1) * (flux * self._weight)[:, None]) @ self._value.mT
        on_level, outflow = sum_rows(rows, self._side_owner, len(self.patch)).unbind(1)
        work += on_level
        source = work - outflow
        weights = torch.zeros_like(work)
        weights[:, FREE] = -self._balancing(source[:, :LOW, None])[:, :, 0]
        work += (weights[:, None] @ self._stiffness.mT)[:, 0]
        value, traction = self.on_sides(weights[:, None])[:, 0].chunk(2, dim=1)
        return Start(weights, work, source, self._doubt(load, level), value, traction)

    def imbalance(self, weights: Tensor, start: Start | None) -> Tensor:
        """The error in u, times the modulus, that each output's residual may cause in its patch.

        It is judged by the moments that were not trained on.
        """
        moments = weights @ self._residual[:, LOW:].mT
        if start:
            moments += start.source[:, None, LOW:]
        aspect = tensor(self._patches.half_width / self._patches.half_length)[self.patch, None]
        return 4 * aspect * moments.abs().amax(2) + (start.doubt[:, None] if start else 0)

    def _doubt(self, load: Load, level: Tensor) -> Tensor:
        """The same for the error of the Gauss points, where a fault runs between them.

        Across a fault, grad u_slip jumps by the slope of the slip. And the level takes out the pole
        of only one tip in a patch.
        """
        patches, (z, change) = self._patches, load.slip_changes
        doubt: np.ndarray = np.zeros(len(patches))
        if len(z):
            patch, levels = patches.locate(z), np.zeros(len(patches))
            levels[self.patch.numpy()] = level.numpy()
            excess = patches.section.modulus(z, patches.region[patch]) / self._unit - levels[patch]
            doubt = np.bincount(patch, 0.02 * change * np.abs(excess), len(patches))
        return tensor(doubt)[self.patch]

    def _balancing(self, moments: Tensor) -> Tensor:
        """The weights of the FREE neurons whose residual has these moments."""
        return torch.linalg.lu_solve(*self._factors, moments).nan_to_num_(0, 0, 0)

    def _slip_work(self, load: Load) -> tuple[Tensor, Tensor]:
        """The integral of (mu - level) grad u_slip . grad of each neuron, and each patch's level.

        The level is the modulus where u_slip is steepest, which takes the pole of a fault's tip
        out of the integrand. The level's own part of the work is done on the patch's sides.
        """
        z, weight, modulus, owner = self._uneven
        gradient = load.gradient(z.ravel()).reshape(z.shape)
        steepest = np.arange(len(owner)), np.abs(gradient).argmax(axis=1)
        order = np.argsort(np.abs(gradient[steepest]))
        level = self._some_modulus.copy()
        level[owner[order]] = modulus[steepest][order]
        force = gradient * ((modulus - level[owner, None]) * weight)
        parts = np.stack(self._patches.local(force, self.patch.numpy()[owner]), axis=1)
        s, t = self._powers
        rows = (tensor(parts)[:, :, None] * s[:, None]).flatten(1, 2) @ t.mT
        moments = sum_rows(rows, tensor(owner), len(level)).chunk(2, dim=1)
        return neurons.work(*moments), tensor(level)
