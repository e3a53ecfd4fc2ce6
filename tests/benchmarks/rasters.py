"""Time and memory of `profile` on rasters of 10,000 by 10,000: python tests/benchmarks/rasters.py

The pixels are 30 m wide and full of noise, which is the worst case for their compression. The swath
is 200 by 50 km, and oblique. It needs 1 GB of disk, and Linux or macOS.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
import rasterio
from affine import Affine

SIZE, BAND = 10_000, 512
SWATH = "--origin -117.2 35.4 --strike 320 --half-width 25 --half-length 100"
LAYOUTS = {"strips": {}, "tiles": {"tiled": True}}


def write(path, layout):
    grid = "EPSG:32611", Affine(30, 0, 330e3, 0, -30, 4070e3)
    random, packing = np.random.default_rng(0), {"compress": "deflate", "zlevel": 1, **layout}
    with (
        rasterio.Env(GDAL_CACHEMAX=2**25),  # a child's peak memory starts at its parent's
        rasterio.open(
            path, "w", "GTiff", SIZE, SIZE, 1, *grid, "float32", np.nan, **packing
        ) as file,
    ):
        for top in range(0, SIZE, BAND):
            values = random.standard_normal((min(BAND, SIZE - top), SIZE), "float32")
            file.write(values, 1, window=((top, top + len(values)), (0, SIZE)))


def measure(path, options):
    words = ["profile", path, *SWATH.split(), *options, "--out", path.with_name("bins.csv")]
    start = perf_counter()
    run = subprocess.Popen([sys.executable, "-m", "solver", *words], stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(run.pid, 0)
    assert status == 0
    megabytes = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    seconds = used.ru_utime + used.ru_stime
    return f"{seconds:.1f} s of CPU, {perf_counter() - start:.1f} s in all, {megabytes:.0f} MB"


if __name__ == "__main__":
    for name, layout in LAYOUTS.items():
        with tempfile.TemporaryDirectory() as folder:
            write(path := Path(folder, "vel.geo.tif"), layout)
            print(f"{name}, alone:", measure(path, ["--heading", "-12", "--incidence", "38"]))
            same = ["--mask", path, "--sigma-file", path, "--look", path, path, path]
            print(f"{name}, read for five companions too:", measure(path, same))
