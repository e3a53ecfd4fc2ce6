"""Published files as users bring them: velocities, profiles, relief and seismic models.

Each `read_...` takes a path, and the overrides of `open_file` as keywords.
"""

from solver.data.imported import Imported
from solver.data.matching import open_file
from solver.data.profiles import add_observations, read_profile, write_observations
from solver.data.projection import Swath, project
from solver.data.relief import add_relief, read_relief
from solver.data.rock import add_rock
from solver.data.seismic import read_seismic
from solver.data.velocities import read_velocities
from solver.errors import Question

__all__ = [
    "Imported",
    "Question",
    "Swath",
    "add_observations",
    "add_relief",
    "add_rock",
    "open_file",
    "project",
    "read_profile",
    "read_relief",
    "read_seismic",
    "read_velocities",
    "write_observations",
]
