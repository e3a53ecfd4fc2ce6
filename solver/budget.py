"""The time that a solve may take, and its caller's wish to stop it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from math import inf
from time import perf_counter
from types import SimpleNamespace

_LEAST_SECONDS = 1.0  # work is never cut short sooner, so that a tiny budget still gives one round


Check = Callable[[], None]  # long work calls it between its blocks; it raises to stop the work


def never_stop() -> None:
    """The check of work that has no budget."""


class Cancelled(Exception):
    """Raised between blocks of work when the caller has asked a solve to stop."""


class OutOfTime(Exception):
    """Raised between blocks of work when a solve has used up its time."""


class Budget:
    """A clock that starts when it is made. Long work calls `check` between its blocks."""

    def __init__(self, seconds: float = inf, cancelled: Callable[[], bool] = bool) -> None:
        self.seconds, self.cancelled = seconds, cancelled
        self._clock = SimpleNamespace(start=perf_counter())

    def part(self, share: float) -> "Budget":
        """A budget on the same clock that ends after a share of the time that is left."""
        part = copy(self)
        part.seconds = self.spent + share * self.left
        return part

    @property
    def spent(self) -> float:
        return perf_counter() - self._clock.start

    @property
    def left(self) -> float:
        return self.seconds - self.spent

    def check(self) -> None:
        self.require(0.0)

    def require(self, seconds: float) -> None:
        """Check before work that cannot be interrupted, and is expected to take so long."""
        if self.cancelled():
            raise Cancelled
        if self.spent + seconds > max(self.seconds, _LEAST_SECONDS):
            raise OutOfTime

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock, since the time that a caller takes over a round is not the solve's."""
        spent = self.spent
        yield
        self._clock.start = perf_counter() - spent
