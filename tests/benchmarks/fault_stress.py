"""The stress along the first two faults of random sections, against a solve at a tolerance of 2e-5.

python -m tests.benchmarks.fault_stress FIRST_SEED LAST_SEED
"""

import sys

import numpy as np

import solver
from tests.random_sections import random_section

METHODS = ("trefftz", "fem")


def errors(seed):
    """Each method's errors, over the stress there, or of the fault's median if it is more."""
    model = random_section(seed)
    truth = solver.solve(model, tolerance=2e-5)
    solutions = {method: solver.solve(model, method=method) for method in METHODS}
    for index in range(min(2, len(model.faults))):
        t, _, true = truth.fault_stress(index)
        scale = np.maximum(np.abs(true), np.nanmedian(np.abs(true)))
        for method, solution in solutions.items():
            at, _, stress = solution.fault_stress(index)
            if len(at) == len(t) and (np.isnan(stress) == np.isnan(true)).all():
                yield method, (np.abs(stress - true) / scale)[np.isfinite(true)]
            else:
                print(f"seed {seed}, fault {index}: {method} has other rows than the truth")


def main(first, last):
    found = [row for seed in range(first, last) for row in errors(seed)]
    for method in METHODS:
        own = [values for name, values in found if name == method]
        shares = np.percentile(np.concatenate(own), [50, 95, 99, 100])
        print(
            f"{method}, {len(own)} faults: median, 95%, 99%, worst", *(f"{s:.2%}" for s in shares)
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
