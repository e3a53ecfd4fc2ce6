"""The fast physics-informed network: a shallow network on each of many patches of rock.

The slip's own field is built in (`slip`, `cauchy`). Boxes (`boxes`, `layout`, `detail`) cut the
regions into `patches`, each with the same hidden layer (`neurons`). A round trains the output
weights (`equilibrium`, `training`, `sparse`), measures the error (`assessment`), and adds patches
(`growth`).
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from time import perf_counter

import numpy as np

from solver.geometry.corners import Corners
from solver.methods.contract import Job, Progress
from solver.methods.neural.threads import one_thread
from solver.methods.trefftz.assessment import Assessor
from solver.methods.trefftz.field import HalfSpaceField, NetworkField
from solver.methods.trefftz.growth import grow
from solver.methods.trefftz.layout import first_boxes
from solver.methods.trefftz.load import Load
from solver.methods.trefftz.patches import Patches, cut
from solver.methods.trefftz.training import Trainer

_PATCH_MEGABYTES = 0.45  # measured at a round's peak, as are those in `_megabytes`
_POLISHING = 4  # rounds that strain and the interior may add once u on the ground is good
_STALLED = 8  # rounds in which the error must halve

# Once it has freed a block this large, glibc reuses the memory of smaller ones. Until then each
# round would get its arrays afresh from the system, which makes it a quarter slower.
np.empty(31 << 20, np.uint8)


def run(job: Job) -> Iterator[Progress]:
    """The first round is held only to the memory budget; later ones to the time budget too."""
    started, section, settings = perf_counter(), job.section, job.settings
    progress = HalfSpaceField(section).progress()
    if progress.converged:
        yield progress
        return
    load, corners = Load(section), Corners(section)
    with one_thread():
        most = int(settings.max_megabytes / _PATCH_MEGABYTES)
        boxes, kinks = first_boxes(load, corners, most, job.checkpoint)
    errors: list[float] = []
    seconds_per_megabyte = 0.0
    for step in count(1):
        began = perf_counter()
        patches = None if boxes.full else cut(section, boxes.frozen())
        if not patches or (size := _megabytes(patches)) > settings.max_megabytes:
            limit = f"its memory budget of {settings.max_megabytes:g} MB"
            break
        if errors and began - started + 1.3 * size * seconds_per_megabyte > settings.time_limit:
            limit = f"its time budget of {settings.time_limit:g} s"
            break
        with one_thread():
            field = NetworkField(Assessor(Trainer(patches, job.checkpoint), corners), load)
            excess = field.assessment.excess()
        progress = replace(field.progress(), step=step)
        seconds_per_megabyte = (perf_counter() - began) / size
        errors.append(progress.error_estimate)
        polished = sum(error <= section.tolerance for error in errors) > _POLISHING
        if progress.converged and (excess.none or polished):
            yield progress
            return
        paused = perf_counter()
        yield replace(progress, converged=False)
        started += perf_counter() - paused  # the caller's time is not the network's
        if step > _STALLED and not min(errors[-_STALLED:]) < 0.5 * min(errors[:-_STALLED]):
            limit = "the point where more neurons stop helping"
            break
        grow(boxes, patches, excess, kinks)
        job.checkpoint()
    yield replace(progress, note="" if progress.converged else f"The network reached {limit}.")


def _megabytes(patches: Patches) -> float:
    varying = patches.varying[patches.segments.left]
    return _PATCH_MEGABYTES * len(patches) + 0.008 * len(varying) + 0.022 * int(varying.sum())
