"""The default method: the network, and finite elements where it would be slow or falls short.

The network sizes each round before training it. So a section that is too much for it, such as a
huge grid of noise, is handed over before the first round, at the cost of laying out boxes.
"""

from collections.abc import Iterator
from dataclasses import replace

from solver.errors import InputError
from solver.methods import trefftz
from solver.methods.contract import Job, Progress

_NETWORK_SHARE = 0.25  # of the time budget


def run(job: Job) -> Iterator[Progress]:
    def allowed(share: float) -> Job:
        seconds = share * job.settings.time_limit
        return replace(job, settings=job.settings.replace(max_seconds=seconds))

    for best in trefftz.run(allowed(_NETWORK_SHARE)):
        yield replace(best, note="")
    if best.converged:
        return
    from solver.methods import fem  # rarely needed, and slow to import

    try:
        for progress in fem.run(allowed(1 - _NETWORK_SHARE)):
            yield replace(progress, step=best.step + progress.step)
    except InputError as too_large:
        yield replace(best, note=f"{best.note} {too_large.problems[0].message}")
        return
    if not progress.converged and best.error_estimate < progress.error_estimate:
        yield replace(best, step=best.step + progress.step + 1, note=f"{best.note} {progress.note}")
