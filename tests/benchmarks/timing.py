"""What the parts of the benchmark share."""

from pathlib import Path
from time import perf_counter

ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT / "tests" / "cases"


def best(work, repeats):
    """The shortest of several runs, in seconds."""
    times = []
    for _ in range(repeats):
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return min(times)


def header(*names):
    row(*names)
    row(*["---"] * len(names))


def row(*cells):
    print(f"| {' | '.join(map(_cell, cells))} |")


def _cell(value):
    if isinstance(value, float):
        return (
            f"{value:.2f}" if value >= 0.1 else f"{value:.3f}" if value >= 0.01 else f"{value:.4f}"
        )
    return "" if value is None else str(value)
