"""Where the draws are shaped by something other than the data: bounds, priors, several modes."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np

from solver.arrays import Real
from solver.fitting.free import Bounds
from solver.fitting.unknowns import Unknowns
from solver.parameters import Parameter
from solver.quantities import amount

_AT_BOUND = 0.0075  # the share of draws within a twentieth of the 95% interval of a bound
_FOLLOWS = 0.9  # the rank correlation from which one parameter's bound sets another
_MOVED = 0.15  # the share of an interval's width by which another's bound may move it unremarked
_BY_PRIOR = 0.7  # the posterior's sigma over the prior's, from which the data have added little
_LEAST_MODE = 0.04  # its share of the draws
_SPAN = 2.5, 50, 97.5  # the percentiles of the 95% interval and the median


def set_by(
    unknowns: Unknowns, values: Mapping[Parameter, Real], reached: Mapping[Parameter, list[float]]
) -> Iterator[tuple[Parameter, tuple[str, str]]]:
    """The parameters that the data do not set, each with what does, and a sentence that says so.

    A later one takes the place of an earlier.
    """
    for which, ends in reached.items():
        for other in values if ends else ():
            ranks = values[which].argsort().argsort(), values[other].argsort().argsort()
            if abs(np.corrcoef(*ranks)[0, 1]) > _FOLLOWS:
                cause = f"trades off against {which.name}, so its interval depends on that bound."
                yield other, ("bounds", f"{other.name} {cause}")
    for which, ends in reached.items():
        if ends:
            numbers = " and ".join(f"{end:.4g}".replace("e+", "e") for end in ends)
            where = amount(numbers, which.unit)
            noun = "bounds" if ends[1:] else "bound"
            cause = f"is limited by its {noun} of {where}, and not by the data."
            yield which, ("bounds", f"{which.name} {cause}")
    for prior in unknowns.priors:
        total = sum(count * values[which] for which, count in prior.terms.items())
        if np.std(total) > _BY_PRIOR * prior.sigma:
            warning = f"{prior.name} is set by its prior more than by the data."
            for which in prior.terms:
                by_prior = len(prior.terms) == 1 or not reached[which]
                yield which, ("prior" if by_prior else "bounds", warning)
    for which in unknowns.undetermined:
        yield which, ("bounds", "")


def moved_by(
    which: Parameter,
    ends: list[float],
    values: Mapping[Parameter, Real],
    known: Collection[Parameter],
) -> list[Parameter]:
    """The parameters, other than those `known` to be limited, whose intervals would move if a bound
    that this one reaches cut off half of its own."""
    own, found = _uniform(which, values[which]), []
    middle = np.mean(np.percentile(own, _SPAN[::2]))
    halves = [own < middle if _uniform(which, end) > middle else own > middle for end in ends]
    for other in (p for p in values if p not in known):
        scaled = _uniform(other, values[other])
        whole = np.percentile(scaled, _SPAN)
        shifts = [np.percentile(scaled[half], _SPAN) - whole for half in halves]
        found += [other] * bool(np.abs(shifts).max(initial=0) > _MOVED * np.ptp(whole))
    return found


def _uniform(which: Parameter, values: Any) -> Any:
    """The measure in which its prior is uniform."""
    return np.log(values) if which.kind.logarithmic else values


def reached_bounds(which: Parameter, values: Real, bounds: Bounds) -> list[float]:
    """The bounds at which the density has not died away."""
    scaled = _uniform(which, values)
    near = np.ptp(np.percentile(scaled, _SPAN[::2])) / 20
    return [end for end in bounds if np.mean(abs(scaled - _uniform(which, end)) < near) > _AT_BOUND]


def modes(values: Real, logarithmic: bool) -> tuple[float, ...]:
    """The peaks of the density that have a deep valley between them, and some weight each."""
    from scipy.ndimage import gaussian_filter1d
    from scipy.signal import find_peaks

    values = np.log(values) if logarithmic else values
    counts, edges = np.histogram(values, 100, tuple(np.percentile(values, (0.5, 99.5))))
    density = np.pad(gaussian_filter1d(counts / len(values), 2.5), 1)
    peaks, found = find_peaks(density, prominence=0)
    peaks = peaks[found["prominences"] > 0.6 * density[peaks]]
    valleys = [a + density[a:b].argmin() for a, b in zip(peaks, peaks[1:], strict=False)]
    weights = np.array([part.sum() for part in np.split(density, valleys)])
    places = (edges[:-1] + np.diff(edges) / 2)[peaks[weights > _LEAST_MODE] - 1]
    return tuple((np.exp(places) if logarithmic else places).tolist())
