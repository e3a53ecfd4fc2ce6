"""The default: the Trefftz method, and finite elements where it would be slow or falls short.

The Trefftz method sizes each round before it starts it. So a section that is too much for it, such
as a huge grid of noise, is handed over before the first round, at the cost of laying out boxes.
"""

from collections.abc import Iterator
from dataclasses import replace

from solver.budget import OutOfTime
from solver.errors import InputError
from solver.methods import trefftz
from solver.methods.contract import Job, Progress

_TREFFTZ_SHARE = 0.25  # of the time budget


def run(job: Job) -> Iterator[Progress]:
    for best in trefftz.run(replace(job, budget=job.budget.part(_TREFFTZ_SHARE))):
        yield replace(best, note="")
    if best.converged:
        return
    from solver.methods import fem  # rarely needed, and slow to import

    step, cause = best.step, ""
    try:
        for progress in fem.run(job):
            step, cause = best.step + progress.step, progress.note
            yield replace(progress, step=step)
        if progress.converged or progress.error_estimate <= best.error_estimate:
            return
    except InputError as too_large:
        cause = too_large.problems[0].message
    except OutOfTime:
        cause = f"Finite elements reached the time budget of {job.budget.seconds:g} s."
        if step > best.step and progress.error_estimate < best.error_estimate:
            raise
    yield replace(best, step=step + 1, note=f"{best.note} {cause}")
