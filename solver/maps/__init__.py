"""From files on the map to a section: GNSS, InSAR, relief and buried surfaces.

Name a file with `velocities`, `insar`, `relief` or `depths`; `project` it on a swath; and `add` the
result to a model, which then knows where it is. `place` moves the section.
"""

from solver.data import Swath
from solver.maps.placing import add, add_boundary, add_fault, add_traces, place, swath_of
from solver.maps.projecting import depths, project, relief, velocities
from solver.maps.sources import Projection
from solver.maps.tracks import insar

__all__ = [
    "Projection",
    "Swath",
    "add",
    "add_boundary",
    "add_fault",
    "add_traces",
    "depths",
    "insar",
    "place",
    "project",
    "relief",
    "swath_of",
    "velocities",
]
