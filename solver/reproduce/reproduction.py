"""Training the models in turn, and writing the table and the figures."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from solver.export import prepare_folder
from solver.reproduce import figures, report
from solver.reproduce.comparison import Comparison
from solver.reproduce.models import NAMES, SHAPES, UNIFORM
from solver.reproduce.runs import Run, Runs
from solver.solution import Solution


class Reproduction:
    """`settings` are keys of the [solver] table. The side results come with Model 1A."""

    def __init__(
        self, names: Sequence[str], folder: Path, settings: Mapping[str, Any], transfer: bool = True
    ) -> None:
        self.folder = folder
        self._runs = Runs(folder / "networks", settings, transfer)
        self.names = [name for name in NAMES if name in names]  # sources come first
        if "1A" in names:
            self.names += [*SHAPES, UNIFORM]
        self._runs.model(self.names[0])  # a wrong setting is reported before a folder is made
        prepare_folder(folder)
        prepare_folder(self._runs.folder)
        self._done: dict[str, Run] = {}
        self._comparisons: list[Comparison] = []
        self.rows: list[dict[str, Any]] = []

    def train(self, watch: Callable[[str, Solution], None]) -> Iterator[Run]:
        """Give each run as it ends. Those that the folder already holds are not trained again."""
        for name in self.names:
            run = self._runs.kept(name) or self._runs.train(name, partial(watch, name))
            self._done[name] = run
            if name in NAMES:
                self._comparisons.append(Comparison.of(run))
                self.rows += self._comparisons[-1].rows()
                report.write_tables(self.rows, {}, self.folder)
            yield run

    def write(self) -> list[str]:
        """Write the tables and the figures, and return their names."""
        side = self._done if UNIFORM in self._done else {}
        report.write_tables(self.rows, side, self.folder)
        written = ["table.csv", "table.md"]
        for family in (1, 2, 3):
            if members := [c for c in self._comparisons if c.run.name[0] == str(family)]:
                written.append(f"figure-{family + 1}.png")
                figures.write_models(members, self.folder / written[-1])
        if side:
            figures.write_tip(side, self.folder / "tip.png")
            figures.write_sampling(side, self.folder / "sampling.png")
            written += ["tip.png", "sampling.png"]
        return written
