"""Lines along the thin bands of a formula for the rock, so that they get stretched triangles."""

import numpy as np
import shapely

from solver.arrays import Complex, Mask, Real, subdivide
from solver.budget import Check
from solver.geometry import Section
from solver.geometry.laws import FormulaLaw

_THIN = 0.03  # a band that is thicker, for its distance from the origin, needs no guides
_MOST_LINES = 40  # from one transect
_MOST_POINTS = 10_000  # on the guides of one side; with more, they stop short of the relief
_STEEP = 2.5  # the change of ln(modulus) that a quartic on one triangle can follow
_TRANSECT = 0.03 * np.sinh(np.linspace(1e-4, 13.5, 12_700))  # out to 10,000 fault depths
_NEARBY = 70  # fault depths; guides stop here if there would be too many beyond


def guides(section: Section, check: Check) -> list[Complex]:
    """Scaled polylines in the rock: copies of the ground at some depths, and upright lines."""
    return [line for each in section.by_property for line in _of_modulus(each, check)]


def _of_modulus(section: Section, check: Check) -> list[Complex]:
    formula = np.array([isinstance(region.base, FormulaLaw) for region in section.regions])
    if not formula.any():
        return []
    ground, reach = section.ground, section.frame.reach
    middle = 1j * ground.height(np.zeros(1))
    lines = []
    for side in (-1, 1):
        half = ground.vertices[side * ground.vertices.real > 0][::-side]  # from the far box inward
        half = np.append(half, middle)
        depths = _knots(section, half[0] - 1j * _TRANSECT, formula, check)
        lines += [
            (half if len(half) * len(depths) < _MOST_POINTS else half[:2]) - 1j * d for d in depths
        ]
        level = ground.vertices.imag.min() - 0.1
        for x in side * _knots(section, side * _TRANSECT + 1j * level, formula, check):
            lines.append(x + 1j * np.array([ground.height(x), -reach]))
    return lines


def _knots(section: Section, transect: Complex, formula: Mask, check: Check) -> Real:
    """The distances along a transect that divide its thin bands into smooth parts."""
    region = section.region_of(transect)
    steps = np.diff(np.log(np.where(formula[region], section.modulus(transect, region, check), 1)))
    steps[np.diff(region) != 0] = 0
    # Stretched along the transect, a distance from the graph is a difference in ln(modulus).
    graph = shapely.linestrings(1e6 * _TRANSECT[1:], np.cumsum(steps))
    for misfit in (0.1, 0.2, 0.4, 0.8):
        simple = shapely.simplify(graph, misfit, preserve_topology=False)
        knots, log = shapely.get_coordinates(simple).T / [[1e6], [1]]
        parts = np.ceil(np.abs(np.diff(log)) / _STEEP).clip(1).astype(int)
        knots, steep = subdivide(knots, parts), np.repeat(parts > 1, parts)
        gap = np.minimum(np.diff(knots)[1:], np.diff(knots)[:-1])
        knots = knots[1:-1][(gap < _THIN * (1 + knots[1:-1])) | steep[1:] | steep[:-1]]
        for kept in (knots, knots[knots < _NEARBY]):
            if len(kept) <= _MOST_LINES:
                return kept
    return np.zeros(0)
