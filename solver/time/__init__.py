"""Time, over any elastic method, with no time steps.

By the correspondence principle (`solver.physics.rheology`), viscous rock is elastic at each value
of the Laplace variable s (`rock`). A few such problems are solved on one mesh (`laplace`). The
motion at any time is then a weighted sum of their solutions (`inversion`, `field`), with weights
that follow from the history of the slip (`solver.physics.slip_history`).

Steady slip has gone on for ever, so its velocity is the limit of the solution as s goes to 0. A
cycle of earthquakes is that steady slip, plus back-slip.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import inf

import numpy as np

from solver.arrays import Complex, Real
from solver.geometry import Section, build
from solver.methods import oblique
from solver.methods.contract import Job, Progress
from solver.physics.slip_history import SlipHistory
from solver.time.field import Group, Term, TimeField
from solver.time.inversion import Inversion, fewest_variables
from solver.time.laplace import Method, solve_all
from solver.time.rock import at_laplace_variable, rate_range

_ELASTIC_SHARE = 0.75  # of the tolerance, for the elastic solves
_INVERSION_SHARE = 0.2  # and for the inversion
_ATTEMPTS = 3  # each with tighter shares than the last
_STEADY = 1e-8  # this share of the slowest rate of relaxation stands for s = 0
_SOFTEST = 1e-10  # but no rock is made softer than this share of itself, for the sake of rounding
_EARLIEST = 1e-4, 0.05  # the least share of the last time, or of a cycle, that is always covered
_NEAR_ZERO = 3.0  # a solve at this many times that s shows how far it is from the limit
_JUDGED = 100.0  # fault depths beyond the faults; farther out the motion takes ever longer to come
_RATE_DATUM = 20.0  # times that distance, where a velocity has reached its remote values


@dataclass(frozen=True, eq=False)
class _Solved:
    """A group of faults, with what its error is made of."""

    group: Group
    records: Sequence[Progress]
    on_ground: Real  # each term's displacement, as (terms, components, points)
    limit_error: float = 0.0  # of steady slip, for stopping short of s = 0

    def error(self, time: float) -> float:
        """As a share of the largest slip, without the share that is due to the polylines.

        For a history of slip it is the sum of four parts: the error of the elastic response, that
        of the modes, the inversion's miss times the size of the modes, and magnified rounding.
        """
        sampling = self.group.terms[0].section.sampling_error
        elastic, *relaxed = (record.error_estimate - sampling for record in self.records)
        history, inversion = self.group.history, self.group.inversion
        if history is None:
            return elastic + self.limit_error
        on_elastic, on_modes = history.factors(inversion.rates if inversion else np.zeros(0), time)
        if not inversion:
            return abs(on_elastic) * elastic
        # The error in the modes near a rate is no more than that of the solve near that s.
        of_modes = np.interp(np.log(inversion.rates), np.log(inversion.variables), relaxed)
        # The modes' sizes add up to about the distance that the ground moves as s goes to infinity.
        changes = self.on_ground[1:] - self.on_ground[0]
        size = np.abs(np.diff(changes, axis=0, append=0)).sum(axis=0).max()
        return float(
            abs(on_elastic) * elastic
            + (np.abs(on_modes) * of_modes).max()
            + inversion.miss(on_modes) * size
            + inversion.noise(on_modes, changes)
        )


def run(method: Method, job: Job) -> Iterator[Progress]:
    """The best result after each attempt. Its error is the largest at any of the model's times."""
    tolerance, share, best = job.section.tolerance, 1.0, None
    for attempt in range(1, _ATTEMPTS + 1):
        latest = _attempt(method, job, share * tolerance)
        best = best if best and not latest.error_estimate < best.error_estimate else latest
        if best.converged or latest.note or attempt == _ATTEMPTS:
            note = latest.note or "The motion at some time could not be found to the tolerance."
            yield replace(best, step=attempt, note="" if best.converged else note)
            return
        yield replace(best, step=attempt)
        share *= float(np.clip(0.8 * tolerance / latest.error_estimate, 0.1, 0.7))


def _attempt(method: Method, job: Job, aim: float) -> Progress:
    """Its note is that of any elastic solve that fell short."""
    solved = list(_groups(method, job, aim))
    used = solved[0].group.terms[0].section
    section = replace(build(used.model, used.tolerance, job.checkpoint), judged=used.judged)
    error = max(_relative_error(solved, time) for time in section.model.times.years)
    records = [record for part in solved for record in part.records]
    worst = max(records, key=lambda record: record.error_estimate)
    return replace(
        worst,
        field=TimeField(section, [part.group for part in solved], _horizon(section)),
        error_estimate=error,
        converged=error <= job.section.tolerance,
        note=next((record.note for record in records if record.note), ""),
        details={**worst.details, "elastic_solves": len(records)},
    )


def _relative_error(solved: Sequence[_Solved], time: float) -> float:
    """Over the largest slip, or over the ground's largest motion at that time if that is more."""
    motion = sum(np.tensordot(part.group.weights(time), part.on_ground, 1) for part in solved)
    error = sum(part.error(time) for part in solved) / max(float(np.abs(motion).max()), 1.0)
    return error + solved[0].group.terms[0].section.sampling_error


def _horizon(section: Section) -> float:
    """A cycle repeats and elastic rock does not relax, so those answer for all time."""
    model = section.model
    return max(model.times.years) if model.is_viscous and not _per_year(section) else inf


def _per_year(section: Section) -> bool:
    return bool(section.model.units and section.model.units.per_year)


def _groups(method: Method, job: Job, tolerance: float) -> Iterator[_Solved]:
    section, faults = job.section, job.section.model.faults
    histories = [SlipHistory.of(fault, _per_year(section)) for fault in faults]
    moving = {line.index for line in section.faults if line.slip.any() or line.dip_slip.any()}
    groups: dict[SlipHistory | None, set[int]] = {}  # under None are those that slip steadily
    for index in sorted(moving) or [0]:
        if histories[index].steady and not faults[index].back_slip:
            groups.setdefault(None, set()).add(index)
        if histories[index].recurrence or not histories[index].steady:
            groups.setdefault(histories[index], set()).add(index)
    rates = rate_range(section) if section.model.is_viscous else None
    tolerance /= len(groups) ** 0.5  # their estimates seldom all reach it
    for history, slipping in groups.items():
        solver = _GroupSolver(method, job, slipping, tolerance)
        if rates is None:
            yield solver.elastic(history)
        else:
            yield solver.transient(history, rates[1]) if history else solver.steady(*rates)


@dataclass(frozen=True, eq=False)
class _GroupSolver:
    method: Method
    job: Job
    slipping: set[int]  # the faults' places in the model
    tolerance: float

    def elastic(self, history: SlipHistory | None) -> _Solved:
        job = self._job()
        record = deque(oblique.run(self.method, job), maxlen=1)[0]
        return self._solved(history, [(job.section, record)], None)

    def transient(self, history: SlipHistory, fastest: float) -> _Solved:
        times = self.job.section.model.times.years
        longest = history.recurrence or max(times)
        if not longest:
            return self._solved(history, solve_all(self.method, self._job(), [inf]), None)
        # The times between those asked for are covered too, so that a slider can show them.
        earliest = _EARLIEST[bool(history.recurrence)]
        between = longest * np.geomspace(earliest, 0.999, 12) - history.elapsed

        def miss(inversion: Inversion) -> float:
            # Where the factors are large the motion is too, though less so.
            factors = [history.factors(inversion.rates, t)[1] for t in (*times, *between)]
            if not history.steady:  # and the velocity, times the time, to ten times the error
                factors += [
                    t / 10 * history.velocity_factors(inversion.rates, t)[1] for t in between
                ]
            return max(inversion.miss(f) / max(np.abs(f).max(), 1) ** 0.5 for f in factors)

        inversion = fewest_variables(longest, fastest, miss, _INVERSION_SHARE * self.tolerance)
        variables = [*inversion.variables.tolist(), inf]
        *relaxed, elastic = solve_all(self.method, self._job(variables[0]), variables)
        return self._solved(history, [elastic, *relaxed], inversion)

    def steady(self, slowest: float, fastest: float) -> _Solved:
        s = max(_STEADY * slowest, _SOFTEST * fastest)
        # With the usual box a plate's ends are free, as they are in the limit.
        solutions = solve_all(self.method, self._job(), [s, _NEAR_ZERO * s])
        both = self._solved(None, solutions, None)
        limit_error = float(np.abs(np.diff(both.on_ground, axis=0)).max()) / (_NEAR_ZERO - 1)
        group = replace(both.group, terms=both.group.terms[:1])
        return _Solved(group, both.records[:1], both.on_ground[:1], 1.5 * limit_error)

    def _job(self, least_s: float = inf) -> Job:
        """Its far box suits the rock at that value of s, and only this group's faults slip."""
        job = self.job
        soften = partial(at_laplace_variable, s=least_s) if least_s < inf else None
        section = build(job.section.model, _ELASTIC_SHARE * self.tolerance, job.checkpoint, soften)
        faults = tuple(
            line
            if line.index in self.slipping
            else replace(line, slip=0 * line.slip, dip_slip=0 * line.dip_slip)
            for line in section.faults
        )
        section = replace(section, faults=faults)
        if section.model.is_viscous:
            datum = _RATE_DATUM * _judged(section) if _per_year(section) else inf
            section = replace(section, judged=_judged(section), datum=datum)
        return replace(job, section=section, previous=None)

    def _solved(
        self,
        history: SlipHistory | None,
        solutions: Sequence[tuple[Section, Progress]],
        inversion: Inversion | None,
    ) -> _Solved:
        terms = [Term(section, record.field) for section, record in solutions]
        z = _ground(self.job.section)
        on_ground = np.array([term.field.evaluate(z).displacement for term in terms])
        return _Solved(Group(history, terms, inversion), [r for _, r in solutions], on_ground)


def _judged(section: Section) -> float:
    return _JUDGED + float(np.abs(section.fault_ends).max(initial=0))


def _ground(section: Section) -> Complex:
    """Points along the ground, closest together near the faults."""
    reach = np.arcsinh(_judged(section))
    return section.in_rock(np.sinh(np.linspace(-reach, reach, 150)) + 1j * section.ground.top)
