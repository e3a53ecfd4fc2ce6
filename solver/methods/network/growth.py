"""Where the residuals stay high, the pool gets more points and a disc gets a network of its own."""

from collections.abc import Callable

import numpy as np

from solver.arrays import Complex, Real
from solver.methods.network.layout import WHOLE_REGION, Layout, Planner
from solver.methods.network.loss import Loss
from solver.methods.network.pool import POINTS, Pool

_WORST = 0.3  # of the highest loss of a network, above which others are divided too
_MOST = 3
_HELD = 0.4  # of a network's residuals, which its new disc is to hold
_CANDIDATES = 24  # centres that are tried for a disc
TRIANGLES = 250  # the fewest for a network
_ACROSS = 4  # triangles along the radius of a disc, at the least
_HEAVY = 0.01  # of its network's loss, above which a triangle is halved


def divided(loss: Loss, squares: Real, planner: Planner, rng: np.random.Generator) -> Layout:
    """The layout with some new discs, each taken from a network whose loss is high."""
    layout, pool, own_loss = loss.layout, loss.pool, loss.by_network(squares)
    holder, discs = layout.network_at(pool.centre, pool.region), []
    for parent in np.argsort(-own_loss)[: 1 + len(layout) // _MOST]:
        if own_loss[parent] >= _WORST * own_loss.max():
            sites = (loss.networks == parent).any(axis=0)
            centre, radius = _tightest_disc(loss.z[sites], squares[sites], rng)
            own = pool.centre[holder == parent]
            distance = np.sort(np.abs(own - centre))
            # The disc must hold some of the parent's rock, and leave it some.
            radius = float(np.clip(radius, *distance[[len(own) // 50, len(own) * 3 // 4]]))
            region, inside = layout.subdomains[parent].region, own[np.abs(own - centre) <= radius]
            discs.append(planner.subdomain(region, int(parent), centre, radius, inside))
    return Layout((*layout.subdomains, *discs))


def _tightest_disc(z: Complex, squares: Real, rng: np.random.Generator) -> tuple[complex, float]:
    sample = rng.choice(z, 400, p=squares / squares.sum())
    centres = sample[:_CANDIDATES]
    radii = np.quantile(np.abs(sample - centres[:, None]), _HELD, axis=1)
    return complex(centres[radii.argmin()]), _GROW * float(radii.min())


_GROW = 1.5


def denser(loss: Loss, squares: Real) -> Pool:
    """The pool with more points where a few carry much of a network's loss."""
    pool, count = loss.pool, len(loss.pool.z)
    triangle = np.append(np.arange(count) // POINTS, pool.nearest(loss.z[count:]))
    share = (
        squares
        / loss.by_network(squares).clip(0.1 * squares.sum() / len(loss.layout))[loss.networks[0]]
    )
    weight = np.bincount(triangle, share)
    for _ in range(3):
        heavy = (weight > _HEAVY) & (pool.longest > 2e-4)
        pool, weight = pool.halved(heavy), (weight / (1 + heavy)).repeat(1 + heavy)
    return pool


def fitted(pool: Pool, layout: Layout, checkpoint: Callable[[], None]) -> Pool:
    """The pool with enough points for every network."""
    for disc in layout.subdomains:
        checkpoint()
        while disc.parent != WHOLE_REGION:
            near = np.abs(pool.centre - disc.centre) < disc.radius + 0.6 * pool.longest
            large = near & (pool.region == disc.region) & (pool.longest > 2 * disc.radius / _ACROSS)
            if not large.any():
                break
            pool = pool.halved(large)
    while True:
        checkpoint()
        holder = layout.network_at(pool.centre, pool.region)
        few = np.bincount(holder)[holder] < TRIANGLES
        if not (few & (pool.longest > 0.3 * pool.size)).any():
            return pool
        pool = pool.halved(few & (pool.longest > 0.3 * pool.size))
