"""Elastic solves at several values of the Laplace variable, all on one mesh.

The weights that turn them into time are large and of both signs. On one mesh the error changes
smoothly with s, and so cancels as the solutions do. On separate meshes it would be magnified.
Because it is smooth, it need only be estimated at a few values of s.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from math import inf

import numpy as np

from solver.arrays import Real
from solver.geometry import Section
from solver.methods import oblique
from solver.methods.contract import Field, Job, Progress
from solver.time.field import Term
from solver.time.rock import at_laplace_variable
from solver.time.sections import ground_points, peak_slip
from solver.time.solved import compact

Method = Callable[[Job], Iterator[Progress]]

_EXCESS = 1.3  # times the tolerance, which a second solve at one s may reach without a finer mesh
_MOST_MESHES = 7


class Solves:
    """The solutions for some loads at each s so far. A load is a section with its own slip.

    The mesh is refined for the job's section, which holds the slip of all the loads.
    """

    def __init__(
        self,
        method: Method,
        job: Job,
        loads: Sequence[Section],
        slack: Callable[[float], float],
        s: float,
    ) -> None:
        """`slack` gives the factor on the tolerance at any s. The first mesh is for this one."""
        self._slack = slack
        self._job, self._loads, self._meshes = replace(job, previous=None), loads, 1
        self._ground = ground_points(job.section)
        self.terms: dict[float, list[Term]] = {}
        self.on_ground: dict[float, Real] = {}  # displacements, as (loads, components, points)
        self.records: dict[float, list[Progress]] = {}  # only where the error was estimated
        self._latest = deque(oblique.run(method, self._at(s)), maxlen=1)[0]
        self.note = self._latest.note  # why the mesh falls short, if it does
        self._keep_latest(s)

    def check(self, variables: Sequence[float]) -> None:
        """Solve at each s with an error estimate, and refine the mesh until it suits them all."""
        earlier = list(self.records)
        while pending := [s for s in (*variables, *earlier) if s not in self.records]:
            s = pending[0]
            job = self._at(s, self._latest.field)
            records = oblique.run(_again, job)
            latest = next(records)
            good = s in earlier and latest.error_estimate <= _EXCESS * job.section.tolerance
            if not (good or latest.converged or self.note) and self._meshes < _MOST_MESHES:
                latest = deque(chain([latest], records), maxlen=1)[0]
                self.note = latest.note
            if latest.step > 1:
                self.terms, self.on_ground, self.records = {}, {}, {}
                self._meshes += 1
            self._latest = latest
            self._keep_latest(s)
            earlier.append(s)

    def solve(self, variables: Real) -> Real:
        """Solve at each s that is new, with no error estimate. Returns those that have an answer.

        Far out along thin layers, rounding may defeat the factorisation at one s and at no other.
        """
        for s in variables.tolist():
            if s not in self.terms:
                job = self._at(s)
                sections = self._sections(job)
                self._keep(s, sections, self._latest.field.for_moduli(job, sections))
        return variables[[np.isfinite(self.on_ground[s]).all() for s in variables.tolist()]]

    def elastic(self, load: Section) -> Term:
        """The first instant of another load on this mesh, with no error estimate."""
        job = self._at(inf)
        section = replace(job.section, faults=load.faults)
        return Term(section, *self._latest.field.for_moduli(job, [section]))

    def _at(self, s: float, previous: Field | None = None) -> Job:
        section = at_laplace_variable(replace(self._job.section, slack=self._slack(s)), s)
        return replace(self._job, section=section, previous=previous)

    def _sections(self, job: Job) -> list[Section]:
        """Part of a method's estimate is a share of the tolerance, which so follows the slip."""
        if len(self._loads) == 1:
            return [job.section]
        section = job.section
        return [
            replace(section, faults=load.faults, slack=section.slack * peak_slip(load))
            for load in self._loads
        ]

    def _keep_latest(self, s: float) -> None:
        job, records = self._at(s, self._latest.field), [self._latest]
        if not self._latest.error_estimate < 1:  # there is no answer at all
            job.checkpoint()
            cause = self.note or "No mesh was found that suits the rock at every time."
            raise job.section.model.error(cause)
        sections = self._sections(job)
        if len(sections) > 1:
            records = [
                oblique.respond(self._latest.field, section)
                or next(oblique.run(_again, replace(job, section=section)))
                for section in sections
            ]
        self.records[s] = list(map(compact, records, sections))
        self._keep(s, sections, [record.field for record in self.records[s]])

    def _keep(self, s: float, sections: Sequence[Section], fields: Sequence[Field]) -> None:
        self.terms[s] = list(map(Term, sections, fields))
        self.on_ground[s] = np.array([f.evaluate(self._ground).displacement for f in fields])


def _again(job: Job) -> Iterator[Progress]:
    assert job.previous
    return job.previous.on_same_mesh(job)
