"""Opening raster files: GeoTIFF, netCDF and two plain grids by GDAL, and MintPy's by h5py.

Both libraries are slow to import, so each is loaded with the first file that needs it.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyproj
from affine import Affine

from solver.arrays import Real
from solver.errors import InputError, Question
from solver.files import file_status, reported
from solver.maps.raster import Raster, Window

# GDAL has drivers that follow addresses, so it never chooses one itself. It does not look beside
# the file either, where a mask or an overview could be of any format.
_BY_START = {
    (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"): "GTiff",
    (b"CDF\1", b"CDF\2", b"\x89HDF"): "netCDF",
    (b"ncols", b"NCOLS"): "AAIGrid",
}
_BY_ENDING = {".tif": "GTiff", ".tiff": "GTiff", ".grd": "netCDF", ".nc": "netCDF"}
_BY_ENDING |= {".hgt": "SRTMHGT", ".vrt": "VRT"}
_GDAL = {
    "GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR",
    "GDAL_PAM_ENABLED": "NO",
    "GDAL_NETCDF_IGNORE_XY_AXIS_NAME_CHECKS": "YES",  # axes need not carry attributes
    "GDAL_CACHEMAX": 64 * 2**20,
    "GDAL_NUM_THREADS": "ALL_CPUS",
}
MINTPY = "MintPy"


def raster_format(path: Path) -> str | None:
    """GDAL's name for it, or MINTPY. None for a table."""
    file_status(path)
    if path.suffix.lower() in (".h5", ".hdf5"):
        return MINTPY
    with reported(path, "read"), path.open("rb") as file:
        start = file.read(8)
    known = (name for starts, name in _BY_START.items() if start.startswith(starts))
    return next(known, _BY_ENDING.get(path.suffix.lower()))


def open_raster(path: Path, layer: str | None = None, crs: str | None = None) -> Raster:
    """`layer` names a band or a variable, and `crs` a coordinate system that the file lacks."""
    path, format = path.absolute(), raster_format(path)
    if format in (None, "VRT"):
        cause = "this only refers to other files." if format else "this is not a raster."
        raise InputError(f"{cause} Give a GeoTIFF, a netCDF grid or a MintPy file.", source=path)
    if format == MINTPY:
        return _mintpy(path, layer, crs)
    raster = _gdal(path, format, layer, crs)
    raster.values(np.array([0, complex(*raster.shape[::-1]) - 1 - 1j]))  # fails if it is cut short
    return raster


def _damaged(path: Path, format: str) -> InputError:
    name = {"GTiff": "GeoTIFF", MINTPY: "HDF5", "AAIGrid": "ESRI ASCII"}.get(format, format)
    cause = f"the file is cut short or damaged, or is not {name}. Copy or download it again."
    return InputError(cause, source=path)


def _unplaced(path: Path, remedy: str) -> InputError:
    cause = "the raster has no georeference, so its pixels have no place on the Earth."
    return InputError(f"{cause} {remedy}", source=path)


def _coordinate_system(path: Path, name: str | None) -> pyproj.CRS:
    if not name:
        text = "the raster's georeference lacks its coordinate system, such as EPSG:32611."
        raise Question(text, path, "crs", answers=["EPSG:CODE"])
    try:
        return pyproj.CRS(name)
    except pyproj.exceptions.CRSError:
        raise InputError(f'"{name[:60]}" is not a known coordinate system.', source=path) from None


def _chosen(path: Path, layer: str | None, layers: list[str]) -> str:
    if layer in layers or (not layer and len(layers) == 1):
        return layer or layers[0]
    if not layers:
        raise InputError("the file holds no grid of values.", source=path)
    text = f'the file has no layer "{layer}".' if layer else "the file has several layers."
    raise Question(text, path, "layer", answers=layers[:30])


@contextmanager
def _dataset(path: Path, format: str, variable: str = "") -> Iterator[Any]:
    import rasterio

    name = f'NETCDF:"{path}":{variable}' if variable else path
    try:
        with rasterio.Env(**_GDAL):
            with warnings.catch_warnings(action="ignore"):  # of a missing georeference
                dataset = rasterio.open(name, driver=format)
            with dataset:
                yield dataset
    except rasterio.errors.RasterioError:
        raise _damaged(path, format) from None


def _gdal(path: Path, format: str, layer: str | None, crs: str | None) -> Raster:
    variable = ""
    with _dataset(path, format) as dataset:
        if format == "netCDF" and not dataset.count:
            names = [name.rpartition(":")[2] for name in dataset.subdatasets]
            variable, layer = _chosen(path, layer, names), None
    if format == "netCDF":
        _check_classic(path)
    with _dataset(path, format, variable) as dataset:
        band = int(_chosen(path, layer, list(map(str, dataset.indexes))))
        if dataset.transform.is_identity or dataset.transform.is_degenerate:
            raise _unplaced(path, "Geocode it, or save it as a GeoTIFF that holds its own.")
        if dataset.dtypes[band - 1].startswith("complex"):
            raise InputError("the values are complex, as a wrapped phase is.", source=path)
        left, bottom, right, top = np.abs(dataset.bounds)
        # GMT does not always say that x and y are degrees, and Slab2's grids do not.
        degrees = format != "GTiff" and max(left, right) < 361 and max(bottom, top) < 91
        stated = dataset.crs and dataset.crs.to_wkt()
        return Raster(
            path,
            dataset.shape,
            dataset.transform,
            _coordinate_system(path, stated or crs or "EPSG:4326" * bool(degrees)),
            partial(_gdal_window, path, format, variable, band),
            dataset.block_shapes[band - 1][0],
            dataset.units[band - 1] or dataset.tags().get("UNIT", ""),
            dataset.nodata is not None,
            dataset.tags(),
        )


def _check_classic(path: Path) -> None:
    """The netCDF library gives zeros for what a file of its older format lacks. SciPy fails."""
    with path.open("rb") as file:
        if file.read(3) == b"CDF":
            from scipy.io import netcdf_file

            file.seek(0)
            try:
                with warnings.catch_warnings(action="ignore"):
                    netcdf_file(file, mmap=True).close()
            except (ValueError, TypeError, IndexError):
                raise _damaged(path, "netCDF") from None


@contextmanager
def _gdal_window(path: Path, format: str, variable: str, band: int) -> Iterator[Window]:
    with _dataset(path, format, variable) as dataset:
        scale, offset = dataset.scales[band - 1], dataset.offsets[band - 1]

        def window(rows: slice, columns: slice) -> Real:
            span = (rows.start, rows.stop), (columns.start, columns.stop)
            values = dataset.read(band, window=span, out_dtype=np.result_type(kind, np.float32))
            if dataset.nodata is not None:
                values[values == np.array(dataset.nodata).astype(values.dtype)] = np.nan
            return values if (scale, offset) == (1, 0) else values * scale + offset

        kind = dataset.dtypes[band - 1]
        yield window


@contextmanager
def _hdf5(path: Path) -> Iterator[Any]:
    import h5py

    try:
        with h5py.File(path, "r", locking=False) as file:  # some network drives cannot lock
            yield file
    except OSError:
        raise _damaged(path, MINTPY) from None


def mintpy_layers(path: Path) -> list[str]:
    with _hdf5(path) as file:
        return [name for name, each in file.items() if getattr(each, "ndim", 0) == 2]


def _mintpy(path: Path, layer: str | None, crs: str | None) -> Raster:
    """As MintPy's docs/api/attributes.md gives them, X_FIRST and Y_FIRST are a pixel's corner."""
    layers = mintpy_layers(path)
    usual = [name for name in ("velocity", "height", "dem") if name in layers]
    layer = _chosen(path, layer or next(iter(usual), None), layers)
    with _hdf5(path) as file:
        tags = {k: v.decode() if isinstance(v, bytes) else str(v) for k, v in file.attrs.items()}
        shape, chunks = file[layer].shape, file[layer].chunks
    try:
        x, dx, y, dy = (float(tags[f"{axis}_{key}"]) for axis in "XY" for key in ("FIRST", "STEP"))
    except (KeyError, ValueError):
        x = dx = y = dy = 0
    if not dx * dy:
        raise _unplaced(path, "Give the geocoded file, which MintPy calls geo/geo_velocity.h5.")
    if tags.get("EPSG", "").isdecimal():
        crs = f"EPSG:{tags['EPSG']}"
    elif (zone := tags.get("UTM_ZONE", "").upper())[:-1].isdecimal():
        crs = f"EPSG:{(32700 if zone.endswith('S') else 32600) + int(zone[:-1])}"
    elif tags.get("X_UNIT", "deg").lower().startswith("deg") and abs(y) <= 90:
        crs = "EPSG:4326"
    return Raster(
        path,
        shape,
        Affine(dx, 0, x, 0, dy, y),
        _coordinate_system(path, crs),
        partial(_hdf5_window, path, layer),
        chunks[0] if chunks else 1,
        "m" if layer == "height" else tags.get("UNIT", ""),
        False,
        tags,
    )


@contextmanager
def _hdf5_window(path: Path, layer: str) -> Iterator[Window]:
    with _hdf5(path) as file:
        yield lambda rows, columns: file[layer][rows, columns]
