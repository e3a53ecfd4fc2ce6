"""Where the residuals stay high, the pool gets more points and a disc gets a network of its own."""

import numpy as np
from scipy.spatial import KDTree

from solver.arrays import Complex, Real, as_rows
from solver.budget import Check
from solver.methods.network.layout import WHOLE_REGION, Layout, Planner
from solver.methods.network.loss import Loss
from solver.methods.neural.pool import POINTS, Pool

TRIANGLES = 250  # the fewest for a network
_WORST = 0.3  # of the highest loss of a network, above which others are divided too
_GROWTH = 1 / 3  # the most by which the number of networks grows at once, beyond one
_HELD, _BEYOND = 0.4, 1.5  # a disc is so many times as wide as holds this share of the loss
_CANDIDATES, _SAMPLES = 24, 400  # centres that are tried for a disc, and points that judge them
_ROCK_SHARES = 0.02, 0.75  # the least and the most of its parent's points that a disc takes
_HEAVY, _HALVINGS = 0.01, 3  # a triangle with this share of its network's loss is halved, so often
_SHORTEST = 2e-4  # side of a triangle that is halved for its loss
_ACROSS = 4  # triangles across a disc, at the least
_CLOSEST = 3e-3  # of a network's radius: how near the points come to its singularities
_APART = 1e15  # a third coordinate, by which a search tells regions apart


def divided(loss: Loss, squares: Real, planner: Planner, rng: np.random.Generator) -> Layout:
    """The layout with some new discs, each taken from a network whose loss is high."""
    layout, pool, own_loss = loss.layout, loss.pool, loss.by_network(squares)
    holder, discs = layout.network_at(pool.centre, pool.region), []
    for parent in np.argsort(-own_loss)[: 1 + int(_GROWTH * len(layout))]:
        own, sites = pool.centre[holder == parent], (loss.networks == parent).any(axis=0)
        if own_loss[parent] > _WORST * own_loss.max() and len(own):
            centre, radius = _tightest_disc(loss.z[sites], squares[sites], rng)
            radius = float(np.clip(radius, *np.quantile(np.abs(own - centre), _ROCK_SHARES)))
            region, inside = layout.subdomains[parent].region, own[np.abs(own - centre) <= radius]
            discs.append(planner.subdomain(region, int(parent), centre, radius, inside))
    return Layout((*layout.subdomains, *discs))


def _tightest_disc(z: Complex, squares: Real, rng: np.random.Generator) -> tuple[complex, float]:
    sample = rng.choice(z, _SAMPLES, p=squares / squares.sum())
    centres = sample[:_CANDIDATES]
    radii = np.quantile(np.abs(sample - centres[:, None]), _HELD, axis=1)
    return complex(centres[radii.argmin()]), _BEYOND * float(radii.min())


def denser(loss: Loss, squares: Real) -> Pool:
    """The pool with more points where a few carry much of a network's loss."""
    pool, count, own_loss = loss.pool, len(loss.pool.z), loss.by_network(squares)
    triangle = np.append(np.arange(count) // POINTS, pool.nearest(loss.z[count:]))
    whole = own_loss.clip(_WORST * own_loss.mean() + 1e-30)
    share = np.bincount(triangle, squares / whole[loss.networks[0]])
    for _ in range(_HALVINGS):
        heavy = (share > _HEAVY) & (pool.longest > _SHORTEST)
        pool, share = pool.halved(heavy), (share / (1 + heavy)).repeat(1 + heavy)
    return pool


def fitted(pool: Pool, layout: Layout, check: Check) -> Pool:
    """The pool with enough points for every network."""
    for disc in layout.subdomains:
        while disc.parent != WHOLE_REGION:
            check()
            near = np.abs(pool.centre - disc.centre) < disc.radius + 0.6 * pool.longest
            large = near & (pool.region == disc.region) & (pool.longest > 2 * disc.radius / _ACROSS)
            if not large.any():
                break
            pool = pool.halved(large)
    pool = _toward_singularities(pool, layout, check)
    while True:
        check()
        holder = layout.network_at(pool.centre, pool.region)
        longest = np.zeros(len(layout))
        np.maximum.at(longest, holder, pool.longest / pool.size)
        whole = pool.longest / pool.size > longest[holder] / 4  # and not a sliver of a square
        few = (np.bincount(holder)[holder] < TRIANGLES) & whole
        if not few.any():
            return pool
        pool = pool.halved(few)


def _toward_singularities(pool: Pool, layout: Layout, check: Check) -> Pool:
    """Inputs are steep there, and without points a network could hide a peak in u."""
    used = np.reshape(
        [
            (w.real, w.imag, _APART * each.region, max(core, _CLOSEST * each.radius))
            for each in layout.subdomains
            for w, core in zip(each.singularities.z, each.singularities.core, strict=True)
        ],
        (-1, 4),
    )
    tree, closest = KDTree(used[:, :3]), np.append(used[:, 3], np.inf)
    large = np.ones(len(pool.size), bool)
    while large.any():
        check()
        places = np.column_stack([as_rows(pool.centre), _APART * pool.region])
        distance, nearest = tree.query(places[large])
        large[large] = pool.longest[large] > np.maximum(distance, closest[nearest])
        pool, large = pool.halved(large), large.repeat(1 + large)
    return pool
