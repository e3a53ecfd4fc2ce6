"""The answer of `auto`, against which a network's real error is measured.

The error is reported, and may end the training. It never enters a loss, a gradient, the choice of
points or the choice of the best state.
"""

from collections import deque
from dataclasses import replace

import numpy as np

from solver.arrays import Complex, Real, subdivide
from solver.geometry import build
from solver.methods import auto
from solver.methods.contract import Job

_SHARE, _FINEST = 0.1, 1e-6  # of the network's tolerance, and the least that can be asked for
_BY_TRACE = 1e-4  # nearer to a trace, two samplings of a curved fault may disagree on the side
_STEP = 0.12  # between points on the ground, as a share of their distance from a landmark
_MOST_VERTICES = 1000


class Reference:
    def __init__(self, job: Job) -> None:
        tolerance = max(_SHARE * job.settings.target, _FINEST)
        settings = job.settings.replace(method="auto", tolerance=tolerance)
        finer = build(job.section.model, tolerance, job.checkpoint)
        self._section = replace(finer, in_plane=job.section.in_plane)
        result = deque(auto.run(Job(self._section, settings, job.budget)), maxlen=1)[0]
        self._job, self._field = job, result.field
        self.method, self.error = result.method, result.error_estimate

    def displacement(self, z: Complex) -> Real:
        """At points of the job's section, which has the same frame but coarser curves."""
        depth = self._job.section.ground.depth(z)
        z = self._section.in_rock(np.where(depth < 1e-9, z.real + 1j * self._section.ground.top, z))
        return self._field.evaluate(z).displacement

    def ground(self) -> Complex:
        """Points along the whole ground, closest where an error can peak.

        That is over the faults' ends, at the ground's corners, and where boundaries come out.
        """
        section = self._job.section
        ends, edges, reach = section.fault_ends, section.edges, section.frame.reach
        corners = np.unique(np.stack([edges.start, edges.end]).real[:, edges.right < 0])
        corners = corners[:: len(corners) // _MOST_VERTICES + 1]
        depth = section.ground.depth(ends)
        scale = np.append(np.maximum(depth, _BY_TRACE), 0.1)[:, None]
        spread = scale * np.sinh(np.arange(0, np.arcsinh(0.1 / _BY_TRACE), 4 * _STEP))
        close = np.append(ends.real, 0)[:, None] + np.hstack([-spread, spread])
        even = np.sinh(np.arange(0, np.arcsinh(reach), _STEP))
        x = np.unique(np.concatenate([corners, close.ravel(), even, -even, [-reach, reach]]))
        x = subdivide(x, np.full(len(x) - 1, 4))
        for trace in ends.real[depth < _BY_TRACE]:
            x = np.where(
                np.abs(x - trace) < _BY_TRACE, trace + np.copysign(_BY_TRACE, x - trace), x
            )
        return section.in_rock(np.unique(x) + 1j * section.ground.top)
