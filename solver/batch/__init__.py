"""Many models, or a sweep over values in one, solved in parallel. No torch in this process."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

from solver.batch import report
from solver.batch.cluster import on_cluster
from solver.batch.plan import plan
from solver.batch.runs import Outcome, Run, Task, Work
from solver.errors import InputError
from solver.export import Outputs, prepare_folder
from solver.model import Model
from solver.model.links import input_files

__all__ = ["Outcome", "solve_batch"]


def solve_batch(
    models: Iterable[Model | str | PathLike[str]],
    folder: str | PathLike[str],
    *,
    sweep: Mapping[str, Sequence[float]] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    fit: bool = False,
    posterior: bool = True,
    watch: Callable[[Outcome, int, int], None] | None = None,
    **keywords: Any,
) -> list[Outcome]:
    """Solve each model, at each combination of the sweep's values, into its own folder.

    With `fit`, each is fitted to its observations, with the swept parameters held, and as far as
    its posterior unless `posterior` is false.

    Results that are there already and up to date are kept, unless `force`. `jobs` runs go on at
    once, on local cores or on the Dask cluster at `scheduler`. After each, `watch` gets its
    outcome, the number done and the total. The other keywords are settings, as for `solve`, and
    the fields of `solver.export.Outputs`.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"the number of jobs must be at least 1, not {jobs}.")
    folder = Path(folder)
    outputs = Outputs(
        **{f.name: keywords.pop(f.name) for f in fields(Outputs) if f.name in keywords}
    )
    runs = plan(models, sweep or {}, keywords, reserved=report.FILES, fit=fit)
    work: Work = ("posterior" if posterior else "least squares") if fit else "solve"
    inputs = {path for run in runs if run.model for path in input_files(run.model)}
    prepare_folder(folder, report.FILES, [*inputs, *outputs.inputs])
    report.check_folder(folder, outputs)

    outcomes: dict[str, Outcome] = {}

    def record(outcome: Outcome) -> None:
        outcomes[outcome.name] = outcome
        if watch:
            watch(outcome, len(outcomes), len(runs))

    tasks, own = [], _for_runs(outputs, runs)
    for run in runs:
        step = run.prepare(folder, own, work, force)
        tasks.append((run, step)) if isinstance(step, Task) else record(step)
    if tasks:
        from solver.batch.local import on_local_cores  # a batch that is up to date needs no loky

        results = on_cluster(tasks, scheduler, jobs) if scheduler else on_local_cores(tasks, jobs)
        with closing(results):
            for outcome in results:
                record(outcome)
    ordered = [outcomes[run.name] for run in runs]
    report.write(ordered, folder, outputs)
    return ordered


def _for_runs(outputs: Outputs, runs: Sequence[Run]) -> Outputs:
    """Without the labels that are for the overlay, whose curves go by the names of the runs."""
    names = {name.casefold() for run in runs for name in (run.name, run.name.rpartition("/")[2])}
    labels = {name: text for name, text in outputs.labels.items() if name.casefold() not in names}
    return replace(outputs, labels=labels)
