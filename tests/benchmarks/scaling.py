"""Time and peak memory as a drawing grows, as a Markdown table.

    python -m tests.benchmarks.scaling [NAME ...] [--methods auto network fem]

Each solve has a fresh process. The memory is its peak above that of the loaded libraries.
"""

import argparse
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

import solver
from solver.model import Boundary, Fault, Grid, Ground, Material, Model, Stroke, Units
from tests.benchmarks.timing import header, row

MAIN = Fault(points=[(0, 3), (1, -6), (3, -15)], smooth=True, slip="2 * (1 - t**2)**1.5")
PLAIN = Model(units=Units(length="km", slip="m"), faults=[MAIN], materials=[Material(modulus=30)])


def _rough(shape, power):
    """Seeded noise of unit variance, whose amplitudes fall as the wavenumber to a power."""
    rng = np.random.default_rng(0)
    k = np.sqrt(sum(f**2 for f in np.meshgrid(*map(np.fft.fftfreq, shape), indexing="ij")))
    noise = np.fft.ifftn(np.fft.fftn(rng.normal(size=shape)) * (k + 2 / max(shape)) ** -power).real
    return (noise - noise.mean()) / noise.std()


def points(count, folder=None):
    """200 km of mountains, rough at every scale."""
    rows = np.stack([np.linspace(-100, 100, count), 0.6 * _rough((count,), 1.1)], axis=1)
    return PLAIN.replace(ground=Ground(points=rows.tolist()))


def faults(count, folder=None):
    """Curved strands, some crossing, in a layer over a half-space."""
    rng, strands = np.random.default_rng(0), []
    for k, x in enumerate(rng.uniform(-60, 60, count)):
        lean, depth, slip = rng.normal(0, 4), rng.uniform(6, 15), round(rng.uniform(0.5, 2), 2)
        path = [(x, 0), (x + lean / 3, -depth / 2), (x + lean, -depth)]
        strands.append(
            Fault(points=path, smooth=True, slip=slip if k % 2 else f"{slip} * (1 - t**2)**1.5")
        )
    return layers(1).replace(faults=strands)


def layers(count, folder=None):
    """Level layers, from 30 m thick at the top to a base at 35 km."""
    bases = np.geomspace(0.03, 35, count) if count > 1 else np.array([4.0])
    middles = (bases + np.append(0, bases[:-1])) / 2
    moduli = (5 + 8 * np.sqrt(middles)) * np.random.default_rng(0).uniform(0.6, 1.4, count)
    return PLAIN.replace(
        boundaries=[Boundary(points=[(-1, -y), (1, -y)], start="left", end="right") for y in bases],
        materials=[
            Material(modulus=60),
            *(Material(at=(20, -y), modulus=mu) for y, mu in zip(middles, moduli, strict=True)),
        ],
    )


def strokes(count, folder=None):
    """Wandering brush strokes, 1 to 4 km in radius."""
    rng, painted = np.random.default_rng(0), []
    for _ in range(count):
        turns = rng.uniform(0, 7) + np.cumsum(rng.normal(0, 0.3, 20))
        z = complex(rng.uniform(-30, 30), rng.uniform(-20, 0)) + np.cumsum(0.5 * np.exp(1j * turns))
        rows = np.stack([z.real, z.imag], axis=1).tolist()
        painted.append(Stroke(points=rows, radius=rng.uniform(1, 4), modulus=rng.uniform(5, 60)))
    return PLAIN.replace(strokes=painted)


def grid(columns, folder):
    """A tomographic model, 100 by 50 km, that varies by 20% down to the size of a cell."""
    x, y = np.meshgrid(np.linspace(-50, 50, columns), np.linspace(-50, 0, columns // 2))
    modulus = (60 - 45 * np.exp(y / 12)) * np.exp(0.2 * _rough(x.shape, 1.5))
    path = Path(folder, "grid.csv")
    rows = np.stack([x, y, modulus], axis=-1).reshape(-1, 3)
    np.savetxt(path, rows, "%.6g", ",", header="x,y,modulus", comments="")
    return PLAIN.replace(materials=[Material(modulus=Grid(grid=path))])


# The usual size, ten times that, and what must work if it is more.
SIZES = {
    points: (200, 2000, 5000),
    faults: (3, 30, 50),
    layers: (3, 30),
    strokes: (10, 100),
    grid: (100, 316, 1000),
}


def _peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def _measure(path, method, tolerance):
    solver.solve(layers(1), method=method)  # loads the libraries
    model, before, start = solver.load(path), _peak_megabytes(), time.process_time()
    solution = solver.solve(model, method=method, tolerance=tolerance)
    seconds, megabytes = time.process_time() - start, round(_peak_megabytes() - before)
    return solution.method, seconds, megabytes, solution.converged


def _save(make, size, folder):
    solver.save(make(size, folder), Path(folder, "model.toml"))


def _alone(work, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(f.__name__ for f in SIZES)}")
    parser.add_argument("--methods", nargs="+", default=["auto", "trefftz", "fem"])
    parser.add_argument("--tolerance", type=float, default=1e-3)
    args = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    header("model", "size", "method", "answered by", "CPU seconds", "megabytes", "converged")
    for make, sizes in SIZES.items():
        for size in sizes if make.__name__ in (args.names or [make.__name__]) else ():
            with tempfile.TemporaryDirectory() as folder:
                _alone(_save, make, size, folder)
                label = f"{size} x {size // 2}" if make is grid else size
                for method in args.methods:
                    result = _alone(_measure, Path(folder, "model.toml"), method, args.tolerance)
                    row(make.__name__, label, method, *result)


if __name__ == "__main__":
    main()
