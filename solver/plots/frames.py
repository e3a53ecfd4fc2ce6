"""Profiles along the ground at any time, from one evaluation of each solution's terms."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from solver.errors import InputError
from solver.plots.chart import Range
from solver.plots.profile import Profile
from solver.solution import Samples, Solution

_FAMILY = 8  # curves that a legend has room for


def family_times(times: Sequence[float]) -> tuple[float, ...]:
    """Those that are drawn together, in order. One time alone is no family."""
    distinct = np.unique(times)
    places = np.linspace(0, len(distinct) - 1, min(len(distinct), _FAMILY)).round().astype(int)
    return tuple(distinct[places].tolist()) if len(distinct) > 1 else ()


class ProfileFrames:
    """The first profile is the result, and the others are compared with it."""

    def __init__(self, profiles: Sequence[Profile], span: Range) -> None:
        self._profiles = profiles
        self._terms = [
            source.by_term().profile(*span) if isinstance(source, Solution) else source
            for _, source, *_ in profiles
        ]

    def at(
        self, now: Solution, family: Sequence[float] = (), stops: Sequence[Solution] = ()
    ) -> list[Profile]:
        """The result, the same at the times of a family and of a scale's stops, and the others.

        Those are taken at the same time, and are left out if they do not reach it.
        """
        terms, first = self._terms[0], self._profiles[0]
        profiles = [first._replace(label="" if family else first.label, source=now.summed(terms))]
        for time in family:
            profiles.append(Profile(f"{time:g} yr", now.at_time(time).summed(terms), "time"))
        profiles += [Profile("", stop.summed(terms), "range") for stop in stops]
        for other, own in zip(self._profiles[1:], self._terms[1:], strict=True):
            with suppress(InputError):
                samples = _at_same_time(other.source, own, now)
                shifted = samples.replace(u=samples.u + other.offset * (now.kind == "total"))
                profiles.append(Profile(other.label, shifted, other.role))
        return profiles


def _at_same_time(source: Solution | Samples, terms: Samples, now: Solution) -> Samples:
    if isinstance(source, Samples):
        return source
    return (source if source.only else source.at_time(now.time, now.kind)).summed(terms)
