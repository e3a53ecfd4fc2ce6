"""Make up the two InSAR tracks of the tutorial: python docs/example_tracks.py

The San Andreas slips at 35 mm/yr below 22 km. Each track adds an offset, a ramp and noise that is
correlated over about 10 km. One is saved as LiCSBAS saves a track, and the other as MintPy does.
"""

from pathlib import Path

import h5py
import numpy as np
import rasterio
from affine import Affine
from scipy.ndimage import gaussian_filter

from solver.maps import Swath
from solver.maps.looks import from_heading
from solver.maps.traces import land

FOLDER = Path(__file__).resolve().parents[1] / "resources" / "examples"
SWATH = Swath(-119.827, 35.271, 319, 25, 100)
WEST, NORTH, STEP, SHAPE = -121.2, 36.3, 0.02, (105, 140)


def track(heading, seed):
    """The velocity in mm/yr, which is NaN off the frame; the mask; and the incidence."""
    rows, columns = np.indices(SHAPE) + 0.5
    places = (WEST + STEP * columns + 1j * (NORTH - STEP * rows)).ravel()
    z, strike = SWATH.locate(places)
    frame = z * np.exp(1j * np.radians(heading - SWATH.strike))  # range + i (along the flight)
    incidence = np.round(38 + frame.real / 18, 1)
    east, north, _ = from_heading(heading, incidence).T
    u = 35 / np.pi * np.arctan(z.real / 22)
    random = np.random.default_rng(seed)
    noise, coherence = (gaussian_filter(random.normal(size=SHAPE), 3).ravel() for _ in range(2))
    velocity = -u * (east * np.sin(strike) + north * np.cos(strike)) + 0.6 * noise / noise.std()
    velocity += random.normal(0, 3) + 0.015 * frame.real
    mask = coherence > np.percentile(coherence, 6)
    velocity += ~mask * random.normal(0, 15, len(mask))
    seen = (np.abs(frame.real) < 110) & (np.abs(frame.imag) < 95) & on_land(places)
    layers = np.where(seen, velocity.round(1), np.nan), mask & seen, incidence
    return [layer.reshape(SHAPE) for layer in layers]


def on_land(places):
    from matplotlib.path import Path as Outline

    rings = land(-125, -115, 30, 40)[0]
    mainland = max(np.split(rings, np.flatnonzero(np.isnan(rings)) + 1), key=len)[:-1]
    return Outline(np.c_[mainland.real, mainland.imag]).contains_points(
        np.c_[places.real, places.imag]
    )


def licsbas(folder, heading):
    velocity, mask, incidence = track(heading, 1)
    look = np.moveaxis(from_heading(heading, incidence).round(3), -1, 0)
    layers = {
        "vel": velocity,
        "mask": mask,
        "vstd": 0.5 * mask,
        **dict(zip("ENU", look, strict=True)),
    }
    grid = {"crs": "EPSG:4326", "transform": Affine(STEP, 0, WEST, 0, -STEP, NORTH)}
    keys = {"count": 1, "dtype": "float32", "nodata": np.nan, "compress": "deflate", **grid}
    folder.mkdir(exist_ok=True)
    for name, values in layers.items():
        with rasterio.open(
            folder / f"{name}.geo.tif", "w", "GTiff", *SHAPE[::-1], **keys, blockysize=SHAPE[0]
        ) as file:
            file.write(values.astype("float32"), 1)


def mintpy(folder, heading):
    velocity, mask, incidence = track(heading, 2)
    files = {
        "velocity.h5": {"velocity": np.nan_to_num(velocity + 0.01) / 1e3},
        "maskTempCoh.h5": {"mask": mask},
        "inputs/geometryGeo.h5": {
            "incidenceAngle": incidence,
            "azimuthAngle": np.full(SHAPE, (270 - heading) % 360 - 180.0),
        },
    }
    grid = {"X_FIRST": WEST, "Y_FIRST": NORTH, "X_STEP": STEP, "Y_STEP": -STEP, "X_UNIT": "degrees"}
    (folder / "inputs").mkdir(parents=True, exist_ok=True)
    for name, layers in files.items():
        with h5py.File(folder / name, "w") as file:
            file.attrs.update({key: str(value) for key, value in grid.items()})
            file.attrs["UNIT"] = "m/year" if "velocity" in layers else "1"
            for key, values in layers.items():
                kind = bool if key == "mask" else "float32"
                file.create_dataset(key, SHAPE, kind, values, chunks=SHAPE, compression="gzip")


if __name__ == "__main__":
    licsbas(FOLDER / "ascending", -12)
    mintpy(FOLDER / "descending", -168)
