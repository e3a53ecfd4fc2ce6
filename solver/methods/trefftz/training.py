"""Training the output weights. u = u_slip + w, and the network is w.

The loss is quadratic in the weights, so one Newton step reaches its minimum. Each patch's neurons
are first combined into modes that are in equilibrium inside it. The modes' weights then minimise
the elastic energy, with Nitsche's terms for the continuity of u and of traction between patches.
A traction-free ground is the energy's own condition, and no force can leak between points.

The faults enter only through the load, so one factorisation serves any slip on any fault.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from solver.arrays import Real
from solver.methods.trefftz import neurons
from solver.methods.trefftz.equilibrium import Equilibrium, Start
from solver.methods.trefftz.load import Load
from solver.methods.trefftz.neurons import MODES, tensor
from solver.methods.trefftz.patches import Patches
from solver.methods.trefftz.points import ORDER, face_points, sum_rows
from solver.methods.trefftz.sparse import Cholesky


@dataclass(frozen=True, eq=False)
class Trained:
    """The weights for some loads, and what they leave unbalanced. The second axis is the load."""

    weights: Tensor  # (patches, loads, neurons)
    value: Tensor  # of w, at the sides' points
    traction: Tensor  # outward, less what is applied
    imbalance: Tensor  # of each patch: see Equilibrium.imbalance


class Trainer:
    """All that depends on the rock and not on the faults."""

    def __init__(self, patches: Patches, checkpoint: Callable[[], None]) -> None:
        self.patches = patches
        self.faces = faces = face_points(patches)
        self._owner, self._weight = tensor(faces.patch), tensor(faces.sides(faces.weight))
        z, region = faces.sides(faces.z), patches.region[faces.patch]
        modulus = patches.modulus(z, faces.patch, checkpoint)
        unit = modulus.max()
        self.modulus = tensor(modulus / unit)
        self.mean_modulus = self._around(self.modulus) / self._around(torch.ones(1))
        # Between two patches of the same uniform rock, u_slip is in balance as it is.
        self._loaded = patches.varying[faces.patch[: len(faces.z)]]
        self._loaded[: faces.inner] |= region[: faces.inner] != region[len(faces.z) :]
        self._loaded[faces.inner :] = True

        # At each point of a side: s and t, and the same components of the modulus times the normal.
        outward = faces.sides(faces.normal, -1) * self.modulus.numpy()
        frames = np.stack(
            [*patches.coordinates(z, faces.patch), *patches.local(outward, faces.patch)]
        )
        self.inside = (
            Equilibrium(patches, faces, frames, self.modulus, unit, checkpoint)
            if patches.varying.any()
            else None
        )
        checkpoint()
        self._modes, self._features = self._orthonormal_modes(frames)
        self._value, self._traction = self._features.chunk(2, dim=2)
        self._share, self._penalty = self._nitsche_weights()
        checkpoint()
        self._hessian = self._factorised_hessian(checkpoint)

    def train(self, load: Load) -> Trained:
        """The weights for the faults' load."""
        faces, inside = self.faces, self.inside
        flux = tensor(faces.sides(load.flux(faces, self._loaded), -1))
        traction = flux * self.modulus
        # The work of u_slip's stress is an integral along the sides, where the rock is uniform.
        forces, value, start = traction.clone(), torch.zeros_like(flux), None
        if inside:
            start = inside.start(load, flux[inside.side])
            forces[inside.side], value[inside.side] = 0, start.value
            traction[inside.side] += start.traction
        jump, weighted = value - faces.opposite(value), self._share * traction
        forces -= weighted - faces.opposite(weighted) - self._penalty * jump
        slope = self._on_modes(forces[:, None], -(self._share * jump)[:, None])
        if inside and start:
            slope[inside.patch] += start.work[:, None] @ self._modes[inside.patch]
        return self._descend(slope, value[:, None], traction[:, None], start)

    def press(self, traction: Tensor) -> Trained:
        """The weights for tractions on the ground, of shape (sides, loads, points)."""
        zero = torch.zeros_like(traction)
        return self._descend(self._on_modes(-traction, zero), zero, -traction, None)

    def _descend(
        self, slope: Tensor, value: Tensor, traction: Tensor, start: Start | None
    ) -> Trained:
        """Take the Newton step from a state with the given values and tractions on the sides."""
        step = tensor(self._hessian.solve(-slope.mT.numpy()).transpose(0, 2, 1))
        weights, on_sides = step @ self._modes.mT, step.index_select(0, self._owner)
        imbalance = weights.new_zeros(weights.shape[:2])
        if inside := self.inside:
            if start:
                weights[inside.patch] += start.weights[:, None]
            imbalance[inside.patch] = inside.imbalance(weights[inside.patch], start)
        both = torch.cat([value, traction], dim=2).baddbmm_(on_sides, self._features)
        value, traction = both.chunk(2, dim=2)
        return Trained(weights, value, traction, imbalance / self.mean_modulus[:, None])

    def _by_patch(self, values: Tensor) -> Tensor:
        return sum_rows(values, self._owner, len(self.patches))

    def _around(self, density: Tensor) -> Tensor:
        return self._by_patch((density * self._weight).sum(1))

    def _on_modes(self, forces: Tensor, jumps: Tensor) -> Tensor:
        """Per patch, the integral of forces times each mode plus jumps times its traction."""
        density = torch.stack([forces, jumps], dim=2).mul_(self._weight[:, None, None])
        return self._by_patch(density.flatten(2) @ self._features.mT)

    def _orthonormal_modes(self, frames: Real) -> tuple[Tensor, Tensor]:
        """Each patch's modes, and their values and then tractions on each side."""
        patches, inside = self.patches, self.inside
        aspect = patches.half_width / patches.half_length
        modes = neurons.harmonic_modes(aspect)
        energy = modes.new_zeros(len(patches), MODES, MODES)
        features = modes.new_empty(len(self._owner), MODES, 2 * ORDER)
        uniform = np.flatnonzero(~patches.varying[self.faces.patch])
        if len(uniform):
            sides, owner = tensor(uniform), self._owner[uniform]
            harmonic = neurons.harmonic_activations(frames[:, uniform], aspect[owner.numpy()])
            # Green's identity gives the energy of harmonic modes from their values on the sides.
            value, traction = harmonic.chunk(2, dim=2)
            energy.index_add_(0, owner, (value * self._weight[sides, None]) @ traction.mT)
        if inside:
            modes[inside.patch], energy[inside.patch] = inside.balanced(modes[inside.patch])
        change = _inverse_root(energy, self.mean_modulus)
        modes = modes @ change.mT
        if len(uniform):
            features.index_copy_(0, sides, change.index_select(0, owner) @ harmonic)
        if inside:
            features.index_copy_(0, inside.side, inside.on_sides(modes[inside.patch].mT))
        return modes, features

    def _nitsche_weights(self) -> tuple[Tensor, Tensor]:
        """Each side's share in the traction on its face, and the penalty on a jump in u there.

        The penalty is the least that the patches' own modes prove enough to keep the loss convex.
        The softer or thicker side sets it, so contrasts and slivers do no harm.
        """
        strength = self._traction.square().sum(1).sqrt_().add_(1e-150)
        strength[self.faces.inner : len(self.faces.z)] = 0
        needed = strength * self._around(strength)[self._owner, None]
        other = self.faces.opposite(needed)
        share = other / (needed + other + 1e-300)
        return share, 1.2 * needed * share

    def _factorised_hessian(self, checkpoint: Callable[[], None]) -> Cholesky:
        """The loss's second derivatives have a block for each patch and for each inner face."""
        faces, value = self.faces, self._value
        inner, rows = faces.inner, len(faces.z)
        pull = value * (self._penalty * self._weight / 2)[:, None]
        pull.addcmul_(self._traction, (self._share * self._weight)[:, None], value=-1)
        diagonal = self._by_patch(pull @ value.mT)
        diagonal = diagonal + diagonal.mT
        diagonal.diagonal(dim1=1, dim2=2)[:, 1:] += 1
        diagonal[np.abs(self.patches.centre).argmin(), 0, 0] += 1  # holds the free constant
        coupling = (pull[:inner] @ value[rows:].mT).baddbmm_(value[:inner], pull[rows:].mT)
        first = faces.first_rows[faces.first_rows < inner]
        coupling = sum_rows(coupling, tensor(faces.face[:inner]), len(first)).neg_()
        pairs = faces.patch[first], faces.patch[rows + first]
        return Cholesky(diagonal.numpy(), coupling.numpy(), *pairs, checkpoint)


def _inverse_root(energy: Tensor, modulus: Tensor) -> Tensor:
    """The change that gives each patch's modes unit energy, all but the bias, which has none."""
    energy = (energy + energy.mT) / 2
    energy[:, 0], energy[:, :, 0], energy[:, 0, 0] = 0, 0, modulus
    # On a sliver some modes can hardly be told apart; a ridge holds those still.
    ridge = 1e-12 * energy.diagonal(dim1=1, dim2=2).abs().clamp(min=1e-200)
    for _ in range(9):
        root, failed = torch.linalg.cholesky_ex(energy + torch.diag_embed(ridge))
        if not failed.any():
            break
        ridge[failed > 0] *= 100
    identity = torch.eye(MODES, dtype=root.dtype)
    return torch.linalg.solve_triangular(root, identity, upper=False).contiguous()
