"""How a solve went: a light record of each round or step, without its field."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from solver.methods.contract import Progress


class Record(NamedTuple):
    step: int
    seconds: float  # since training began, less any time for which it was stopped
    losses: Mapping[str, float]
    error: float  # of u along the ground, as a share of the largest slip


class History:
    """Records in the order of their steps. A history never changes.

    Those of one run share a list that only grows, so a step costs the same however late it comes.
    """

    def __init__(self, records: list[Record] | None = None) -> None:
        self._records = records or []
        self._count = len(self._records)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> Record:
        return self._records[range(self._count)[index]]

    def __iter__(self) -> Iterator[Record]:
        return islice(self._records, self._count)

    def columns(self) -> dict[str, list[float | None]]:
        """step, seconds, each term of the loss, and error. A term is None where not measured."""
        terms = dict.fromkeys(term for record in self for term in record.losses)
        return {
            "step": [record.step for record in self],
            "seconds": [record.seconds for record in self],
            **{term: [record.losses.get(term) for record in self] for term in terms},
            "error": [record.error for record in self],
        }


class Recorder:
    """Keeps the history of one run."""

    def __init__(self, earlier: Iterable[Record] = ()) -> None:
        """A method that goes on with `earlier` training says so by counting on from its steps."""
        self._records = list(earlier)
        self._before: float | None = None  # the seconds of the earlier training

    def add(self, progress: Progress, seconds: float) -> History:
        if self._before is None:
            if self._records and progress.step <= self._records[-1].step:
                self._records = []
            self._before = self._records[-1].seconds if self._records else 0.0
        losses, error = dict(progress.losses), progress.error_estimate
        self._records.append(Record(progress.step, self._before + seconds, losses, error))
        return History(self._records)
