"""The stress along the first two faults of random sections, against a much finer solve.

python -m tests.benchmarks.fault_stress FIRST_SEED LAST_SEED [strike|dip|viscous] [METHOD ...]

With `dip`, each fault's slip becomes dip-slip, and both shear and normal stress are judged.
"""

import sys
from unittest.mock import patch

import numpy as np

import solver
from solver import exact_fault
from solver.fault_stress import focus
from solver.solving import configured
from tests.hard_sections import viscous
from tests.random_sections import random_section


def with_dip_slip(seed):
    model = random_section(seed)
    return model.replace(faults=[f.replace(slip=0, dip_slip=f.slip) for f in model.faults])


FAMILIES = {"strike": random_section, "dip": with_dip_slip, "viscous": viscous}


def tractions(solution):
    """For each fault, the shear stress + i times the normal stress, with a row for each time."""
    for index in range(min(2, len(solution.model.faults))):
        found = (each.fault_traction(index)[2] for each in solution.each_time())
        yield np.array([f.right_lateral + f.reverse + 1j * f.normal for f in found])


def errors(seed, family, methods):
    """Each method's errors, over the stress there, or over the fault's median if that is more."""
    model = configured(FAMILIES[family](seed), max_seconds=300)  # for the sake of a busy machine
    truth = solver.solve(model, tolerance=5e-5, max_megabytes=4000)
    if not truth.converged:
        print(f"seed {seed} is left out, as the finer solve did not converge")
        return
    with (
        patch.object(focus, "_CELL", focus._CELL / 3),
        patch.object(exact_fault, "_PIECES", 3 * exact_fault._PIECES),
    ):
        truths = list(tractions(truth))
    for method in methods:
        found = tractions(solver.solve(model, method=method))
        for index, (stress, true) in enumerate(zip(found, truths, strict=True)):
            if stress.shape != true.shape or (np.isnan(stress) != np.isnan(true)).any():
                print(f"seed {seed}, fault {index}: {method} has other rows than the truth")
                continue
            scale = np.maximum(np.abs(true), np.nanmedian(np.abs(true), axis=1, keepdims=True))
            shares = (np.abs(stress - true) / scale)[np.isfinite(true)]
            if shares.max() > 0.02:
                print(f"seed {seed}, fault {index}: {method} is {shares.max():.1%} out")
            yield method, shares


def main(first, last, family="strike", *methods):
    methods, seeds = methods or ("auto", "fem"), range(int(first), int(last))
    found = [row for seed in seeds for row in errors(seed, family, methods)]
    for method in methods:
        own = [values for name, values in found if name == method]
        shares = np.percentile(np.concatenate(own), [50, 95, 99, 100])
        print(
            f"{method}, {len(own)} faults: median, 95%, 99%, worst", *(f"{s:.2%}" for s in shares)
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
