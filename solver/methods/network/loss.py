"""The residuals at every point of the pool, and the batches that are drawn from them.

    PDE           rock        the misfit of Hooke's law between u and the stress function psi
    FS            ground      psi
    MB-u, MB-T    boundaries  the jumps of u and of psi
    seams         circles     the same two jumps, between networks in one region

Equilibrium and the conditions on the faults hold by construction. Each square is weighted so that
its sum stands for an energy. A jump d over a length L stores about mu d^2 whatever L is, so points
on a curve count by their length over the local size of the pool's squares.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch

from solver.arrays import Complex, Index, Real
from solver.geometry.adjacency import OUTSIDE
from solver.methods.network.inputs import Inputs
from solver.methods.network.law import Antiplane
from solver.methods.network.layout import Layout
from solver.methods.network.pool import POINTS, Pool
from solver.methods.neural.batch import Batch, Block
from solver.physics.stress_function import tip_dislocations

TERMS = ("PDE", "FS", "MB-u", "MB-T", "seams")
_CURVE_WEIGHT = 1.0
# The energy has the power 1. With less, soft rock counts for more, as it does in the error of u.
_MODULUS_POWER = 0.5
_DEEP = 1.0
_BY_TIP = 0.02
_BLOCK = 8192  # points between checkpoints
_SHARES = 0.7, 0.15, 0.15


@dataclass(frozen=True, eq=False)
class _Sites:
    """Points that each have as many residuals as the law has outputs."""

    z: Complex
    networks: Index  # (sides, points). The first side adds, and the second subtracts
    coefficients: Real  # (residuals, 3, points, outputs): what multiplies the jet
    term: Index  # (points, residuals)


class Loss:
    def __init__(
        self,
        law: Antiplane,
        pool: Pool,
        layout: Layout,
        device: str,
        checkpoint: Callable[[], None],
    ) -> None:
        self.law, self.pool, self.layout, self._checkpoint = law, pool, layout, checkpoint
        section = law.section
        self._unit = float(
            np.median(section.modulus(section.in_rock(np.append(section.fault_ends, 0))))
        )
        groups = self._rock(), self._edges(), self._seams()
        self.z = np.concatenate([sites.z for sites in groups])
        self.networks = np.hstack([sites.networks for sites in groups])
        coefficients = np.concatenate([s.coefficients for s in groups], axis=2)
        self._live = coefficients.any(axis=(1, 3)).T
        self._members = [np.nonzero(self.networks == k) for k in range(len(layout))]
        coefficients *= self._emphasis()[:, None]
        offset = np.zeros(self._live.shape)
        blocks = [self._block(k, coefficients, offset, device) for k in range(len(layout))]
        term = np.concatenate([sites.term for sites in groups]).ravel()
        self.batch = Batch(
            blocks, torch.from_numpy(-offset.ravel()).float().to(device), term, TERMS
        )

    def squares(self, residuals: torch.Tensor) -> Real:
        """What each point adds to the loss."""
        return residuals.square().cpu().numpy().reshape(len(self.z), -1) @ np.ones(self.law.outputs)

    def by_network(self, squares: Real) -> Real:
        return np.array([squares[sites].sum() for _, sites in self._members])

    def chances(self, squares: Real, counts: Real) -> Real:
        """The chance of each residual to be in a batch that has so many for each network.

        Most follow the size of the residuals. The rest are even, in the rock and on the curves.
        """
        size, chance = np.sqrt(squares) + 1e-30, np.zeros(len(self.z))
        for (_, sites), count in zip(self._members, counts, strict=True):
            if count and len(sites):
                on_curve = sites >= len(self.pool.z)
                parts = size[sites], ~on_curve, on_curve
                share = sum(s * p / (p.sum() or 1) for s, p in zip(_SHARES, parts, strict=True))
                chance[sites] = np.maximum(chance[sites], count / self.law.outputs * share)
        return (chance.clip(max=1)[:, None] * self._live).ravel()

    def draw(self, chances: Real, rng: np.random.Generator) -> tuple[Batch, Complex]:
        """A batch whose expected loss is the pool's, and its points.

        The draw is systematic, and the pool lists neighbours together, so no place is missed.
        """
        total = np.cumsum(chances.reshape(len(self.z), -1).T.ravel())
        marks = np.arange(rng.random(), total[-1])
        equation, site = np.divmod(np.searchsorted(total, marks), len(self.z))
        kept = np.unique(site * self.law.outputs + equation)
        return self.batch.only(kept, chances[kept] ** -0.5), self.z[site]

    def _emphasis(self) -> Real:
        """A factor on each point's residuals, for how much a misfit there can move the ground."""
        section = self.law.section
        depth = section.ground.depth(self.z).clip(0)
        weight = _DEEP + (1 - _DEEP) / (1 + depth / (0.1 + 0.1 * np.abs(self.z)))
        for tip in tip_dislocations(section):
            r = np.abs(self.z - tip)
            weight *= r / (r + min(_BY_TIP, float(section.ground.depth(np.array(tip)))))
        return np.sqrt(weight)

    def _rock(self) -> _Sites:
        z, region = self.pool.z, self.pool.region.repeat(POINTS)
        modulus = self.law.section.modulus(z, region)
        area = self.pool.area.repeat(POINTS) / POINTS
        weight = np.sqrt(area * (modulus / self._unit) ** _MODULUS_POWER)
        coefficients = self.law.hooke(modulus) * weight[:, None]
        networks = np.stack([self.layout.network_at(z, region), np.full(len(z), OUTSIDE)])
        return _Sites(z, networks, coefficients, np.zeros((len(z), self.law.outputs), int))

    def _edges(self) -> _Sites:
        """The ground and the boundaries. The far box has no condition."""
        section = self.law.section
        edges, limit = section.edges, section.frame.reach * (1 - 1e-9)
        middle = (edges.start + edges.end) / 2
        real = np.flatnonzero(np.maximum(np.abs(middle.real), -middle.imag) < limit)
        z, length, segment = self.pool.along(edges.start[real], edges.end[real])
        left, right = edges.left[real][segment], edges.right[real][segment]
        ground = right == OUTSIDE
        regions = np.stack([left, np.where(ground, left, right)])
        networks = np.stack([self.layout.network_at(z, region) for region in regions])
        networks[1, ground] = OUTSIDE
        coefficients = self._jumps(z, length / self.pool.cell[self.pool.nearest(z)], regions)
        coefficients[: self.law.displacements, :, ground] = 0
        jumps = np.repeat([TERMS.index("MB-u"), TERMS.index("MB-T")], self.law.displacements)
        term = np.where(ground[:, None], TERMS.index("FS"), jumps)
        return _Sites(z, networks, coefficients, term)

    def _seams(self) -> _Sites:
        start, end, disc = self.layout.rims(self.law.section)
        z, length, segment = self.pool.along(start, end)
        networks = np.stack(self.layout.beside_rim(z, disc[segment]))
        real = networks[0] != networks[1]
        z, discs = z[real], [self.layout.subdomains[k] for k in disc[segment[real]]]
        size = np.minimum(self.pool.cell[self.pool.nearest(z)], [d.radius / 3 for d in discs])
        regions = np.array([[d.region for d in discs]] * 2, int)
        coefficients = self._jumps(z, length[real] / size, regions)
        term = np.full((len(z), self.law.outputs), TERMS.index("seams"))
        return _Sites(z, networks[:, real], coefficients, term)

    def _jumps(self, z: Complex, share: Real, regions: Index) -> Real:
        """The coefficients of each output's own value. The softer side takes up a jump in u, and
        the stiffer side a force."""
        moduli = [self.law.section.modulus(z, region) for region in regions]
        soft, stiff = np.minimum(*moduli), np.maximum(*moduli)
        weights = [
            np.sqrt(_CURVE_WEIGHT * share * (modulus / self._unit) ** _MODULUS_POWER)
            for modulus in (soft, stiff)
        ]
        weights = np.repeat([weights[0], weights[1] / stiff], self.law.displacements, axis=0)
        coefficients = np.zeros((self.law.outputs, 3, len(z), self.law.outputs))
        for output, weight in enumerate(weights):
            coefficients[output, 0, :, output] = weight
        return coefficients

    def _block(self, network: int, coefficients: Real, offset: Real, device: str) -> Block:
        """It also adds the closed form's part of the network's residuals to the offset."""
        subdomain, (side, sites) = self.layout.subdomains[network], self._members[network]
        inputs, jets, known = Inputs(self.law, subdomain), [], []
        for z in np.array_split(self.z[sites], len(sites) // _BLOCK + 1):
            self._checkpoint()
            jets.append(inputs(z))
            known.append(self.law.slip_field(z, subdomain.region))
        factors = coefficients[:, :, sites] * (1 - 2 * side[:, None])
        closed = np.hstack(known)
        closed[0, :, : self.law.displacements] = 0  # its jump in u is the slip, as it should be
        offset[sites] += np.einsum("ecpo,cpo->pe", factors, closed)
        scaled = torch.from_numpy(factors * inputs.output_units).float().contiguous()
        rows = sites * self.law.outputs + np.arange(self.law.outputs)[:, None]
        return Block(network, torch.hstack(jets).to(device), scaled.to(device), rows)
