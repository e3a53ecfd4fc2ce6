"""Interval arithmetic for formulas: bounds on a result, from bounds on the variables.

An interval is a pair of arrays, low and high; a constant is a float. Bounds are too wide where a
variable appears twice, but they close in as the intervals shrink.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import product
from typing import Any

import numpy as np

from solver.arrays import Real

Interval = tuple[Real, Real]

_TINY = 1e-300


def bounded(function: Callable[..., Any]) -> Callable[..., Any]:
    """The same function on intervals. Its extremes lie at their ends or at its turning points."""
    position, turns = _TURNS.get(function, (0, None))

    def bounds(*arguments: Interval | float) -> Any:
        if not any(isinstance(argument, tuple) for argument in arguments):
            return function(*arguments)
        if function in (np.add, np.subtract):  # most of a formula, and worth a shorter way
            a, b = (x if isinstance(x, tuple) else (x, x) for x in arguments)
            return tuple(map(function, a, b if function is np.add else b[::-1]))
        places: list[list[Any]] = [list(a) if isinstance(a, tuple) else [a] for a in arguments]
        if turns and len(ends := places[position]) > 1:
            ends += [np.minimum(np.maximum(turn, ends[0]), ends[1]) for turn in turns(ends[0])]
        values = [function(*place) for place in product(*places)]
        return reduce(np.fmin, values), reduce(np.fmax, values)  # which pass over the undefined

    return bounds


def _next(low: Real, phase: float) -> Real:
    """The first of phase + k pi that is not under `low`."""
    return phase + np.pi * np.ceil((low - phase) / np.pi)


def _zero(_: Real) -> Sequence[float]:
    return (0.0,)


# For each function that is not monotonic: which argument turns, and where, given its low end.
_TURNS: dict[Any, tuple[int, Callable[[Real], Sequence[Any]] | None]] = {
    np.abs: (0, _zero),
    np.sqrt: (0, _zero),
    np.log: (0, _zero),
    np.power: (0, lambda _: (-_TINY, _TINY)),
    np.divide: (1, lambda _: (-_TINY, _TINY)),
    np.sin: (0, lambda low: [_next(low, np.pi / 2) + k * np.pi for k in (0, 1)]),
    np.cos: (0, lambda low: [_next(low, 0) + k * np.pi for k in (0, 1)]),
    np.tan: (0, lambda low: [_next(low, np.pi / 2) + step for step in (-1e-9, 1e-9)]),
}
