"""Made-up rasters, in the layouts of their makers."""

import h5py
import numpy as np
import pyproj
import rasterio
from affine import Affine
from scipy.io import netcdf_file

from solver.maps import Swath

SWATH = Swath(-117.2, 35.4, 320, 15, 60)
OPTIONS = ("--origin", -117.2, 35.4, "--strike", 320, "--half-width", 15, "--half-length", 60)
UTM = Affine(1000, 0, 400e3, 0, -1000, 4000e3), "EPSG:32611"
DEGREES = Affine(0.01, 0, -118.0, 0, -0.01, 36.2), "EPSG:4326"
SHAPE = 160, 170
ASCENDING, DESCENDING = -12.0, -168.0


def places(grid, shape=SHAPE):
    rows, columns = np.indices(shape) + 0.5
    (a, _, c, _, e, f), crs = tuple(grid[0])[:6], grid[1]
    to_degrees = pyproj.Transformer.from_crs(crs, 4326, always_xy=True)
    return to_degrees.transform(c + a * columns, f + e * rows)


def located(grid, swath=SWATH):
    """Each pixel's x, and the azimuth of the strike there, by another route than the product's."""
    lon, lat = places(grid)
    plane = pyproj.Proj(proj="aeqd", lon_0=swath.lon, lat_0=swath.lat, ellps="WGS84", units="km")
    z, strike = np.dot([1, 1j], np.reshape(plane(lon, lat), (2, -1))), np.radians(swath.strike)
    turn = np.radians(lon - swath.lon) * np.sin(np.radians((lat + swath.lat) / 2))
    return (z * np.exp(1j * strike)).real.reshape(SHAPE), strike + turn


def look(heading):
    """East, north and up toward a right-looking radar, whose incidence grows across the scene."""
    incidence = np.radians(np.linspace(32, 44, SHAPE[1])) * np.ones(SHAPE)
    azimuth = np.radians(heading - 90)
    level = np.sin(incidence)
    return level * np.sin(azimuth), level * np.cos(azimuth), np.cos(incidence)


def line_of_sight(grid, heading, motion):
    """`motion(x)` gives ux, uy and u, which is toward one who looks along the strike."""
    x, strike = located(grid)
    ux, uy, u = motion(x)
    east, north = (
        ux * np.cos(strike) - u * np.sin(strike),
        -ux * np.sin(strike) - u * np.cos(strike),
    )
    return sum(a * b for a, b in zip(look(heading), (east, north, uy), strict=True))


def oblique(x):
    return 3 * np.arctan(x / 20), 2 / (1 + (x / 15) ** 2), 8 * np.arctan(x / 12)


def geotiff(path, values, grid, nodata=np.nan, **options):
    path.parent.mkdir(exist_ok=True)
    values = np.asarray(values, options.pop("dtype", "float32")).reshape(-1, *np.shape(values)[-2:])
    count, height, width = values.shape
    with rasterio.open(
        path, "w", "GTiff", width, height, count, grid[1], grid[0], values.dtype, nodata, **options
    ) as file:
        file.write(values)
    return path


def licsbas(folder, grid, heading=ASCENDING, motion=oblique, prefix=""):
    """With a patch of wild values that only the mask removes."""
    velocity, mask = line_of_sight(grid, heading, motion), np.ones(SHAPE)
    velocity[70:80, 60:90], mask[70:80, 60:90] = 300, 0
    layers = {"mask": mask, "vstd": 0.5 * mask, **dict(zip("ENU", look(heading), strict=True))}
    for name, values in layers.items():
        geotiff(folder / f"{prefix}{name}.geo.tif", values, grid)
    return geotiff(folder / f"{prefix}vel.geo.tif", velocity, grid)


def hdf5(path, grid, **layers):
    path.parent.mkdir(exist_ok=True, parents=True)
    with h5py.File(path, "w") as file:
        if grid:
            a, _, c, _, e, f = map(str, tuple(grid[0])[:6])
            file.attrs.update(X_FIRST=c, Y_FIRST=f, X_STEP=a, Y_STEP=e, NO_DATA_VALUE="none")
            file.attrs.update({"X_UNIT": "meters", "UTM_ZONE": "11N"} if grid is UTM else {})
        file.attrs["UNIT"] = "m/year"
        for name, values in layers.items():
            file.create_dataset(name, data=values, chunks=True)
    return path


def mintpy(folder, grid, heading=DESCENDING, motion=oblique):
    """With a patch that was not inverted, and so is 0, and one that only the mask removes."""
    velocity, mask = line_of_sight(grid, heading, motion) / 1e3, np.ones(SHAPE, bool)
    velocity[70:80, 60:90], velocity[90:95, 60:90], mask[90:95, 60:90] = 0, 0.3, False
    incidence, azimuth = np.degrees(np.arccos(look(heading)[2])), np.full(SHAPE, 90 - heading)
    hdf5(folder / "inputs/geometryGeo.h5", grid, incidenceAngle=incidence, azimuthAngle=azimuth)
    hdf5(folder / "maskTempCoh.h5", grid, mask=mask)
    return hdf5(folder / "velocity.h5", grid, velocity=velocity, velocityStd=mask * 5e-4)


def gmt(path, values, grid=DEGREES, east=0, unit=None):
    """GMT's older netCDF, from south to north, with x and y that do not say what they are."""
    lon, lat = places(grid, np.shape(values))
    with netcdf_file(path, "w") as file:
        file.Conventions = "COARDS/CF-1.0"
        for name, axis in (("x", lon[0] + east), ("y", lat[::-1, 0])):
            file.createDimension(name, len(axis))
            variable = file.createVariable(name, "d", (name,))
            variable[:], variable.actual_range = axis, axis[[0, -1]]
        z = file.createVariable("z", "f", ("y", "x"))
        z[:], z._FillValue = values[::-1], np.float32("nan")
        if unit:
            z.units = unit
    return path
