"""From model files and a sweep to named runs."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from solver.batch.runs import Run
from solver.batch.sweep import MOST_RUNS
from solver.errors import InputError
from solver.fitting.free import held
from solver.model import Model, load
from solver.parameters import with_values
from solver.solving import configured

_NAME_BYTES = 200  # file systems allow 255, and a Chinese or Devanagari letter takes three


def plan(
    models: Iterable[Model | str | PathLike[str]],
    sweep: Mapping[str, Sequence[float]],
    settings: Mapping[str, Any],
    reserved: Iterable[str] = (),
    fit: bool = False,
) -> list[Run]:
    """The runs are named STEM, or STEM/VALUES in a sweep. A wrong model is a run without one."""
    models = [models] if isinstance(models, Model | str | PathLike) else list(models)
    sweep = {key: _distinct_numbers(values) for key, values in sweep.items()}
    count = len(models) * math.prod(map(len, sweep.values()))
    if not 0 < count <= MOST_RUNS:
        raise InputError(f"a batch must have from 1 to {MOST_RUNS:,} runs, not {count:,}.")
    configured(Model(), **settings)  # a wrong setting is one error, not one for each model
    combinations = [dict(zip(sweep, row, strict=True)) for row in product(*sweep.values())]
    labels = _distinct(_label(values) for values in combinations)

    files = [m.source.path if isinstance(m, Model) else Path(m) for m in models]
    wanted = (_safe(file.stem) if file else "model" for file in files)
    stems, runs = _distinct(wanted, reserved), []
    for given, file, stem in zip(models, files, stems, strict=True):
        try:
            model = configured(given if isinstance(given, Model) else load(given), **settings)
        except InputError as error:
            runs.append(Run(stem, file, {}, None, str(error)))
            continue
        for values, label in zip(combinations, labels, strict=True):
            name = f"{stem}/{label}" if values else stem
            try:
                runs.append(Run(name, file, values, (held if fit else with_values)(model, values)))
            except InputError as error:
                runs.append(Run(name, file, values, None, str(error)))
    if sweep and not any(run.model for run in runs):  # an earlier batch's summary is then kept
        raise InputError(*dict.fromkeys(run.error for run in runs))
    return runs


def _distinct_numbers(values: Any) -> list[float]:
    several: Any = [values] if np.isscalar(values) else values
    try:
        return list(dict.fromkeys(map(float, several)))
    except (TypeError, ValueError):
        raise InputError('a sweep needs lists of numbers: {"Main.dip": [30, 60]}.') from None


def _label(values: Mapping[str, float]) -> str:
    """NAME.KEY=VALUE,... Where that is too long, the names are cut and the values stay."""
    parts = [f"{key}={value:.12g}" for key, value in values.items()]
    if len(",".join(parts).encode()) > _NAME_BYTES:
        split = ((*key.rpartition("."), value) for key, value in values.items())
        parts = [f"{_cut(name, 24)}.{key}={value:.12g}" for name, _, key, value in split]
    return _safe(",".join(parts))


def _safe(name: str) -> str:
    """A folder's name that every system accepts, and that stays inside the batch's folder."""
    return _cut(re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", name), _NAME_BYTES).strip(". ") or "model"


def _cut(text: str, size: int) -> str:
    return text.encode(errors="replace")[:size].decode(errors="ignore")


def _distinct(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Names made different, even where letter case is ignored: a, a-2, ..."""
    names, used = list(names), {name.casefold() for name in taken}
    wished, counts, made = {name.casefold() for name in names}, Counter[str](), []
    for wish in names:
        name = wish
        while name.casefold() in used or (name != wish and name.casefold() in wished):
            counts[wish] += 1
            name = f"{wish}-{counts[wish] + 1}"
        used.add(name.casefold())
        made.append(name)
    return made
