"""The mask, sigma and look vectors that InSAR processors save beside a velocity."""

import re
from pathlib import Path
from typing import Any

from solver.maps.formats import MINTPY, raster_format

# As LiCSBAS_flt2geotiff.py names them: vel.geo.tif, or FRAME.vel.filt.mskd.geo.tif.
_LICSBAS = re.compile(r"(.*[._-])?vel(?:[._-].*)?\.geo\.tiff?", re.IGNORECASE)


def maker(path: Path) -> str:
    """The processor whose conventions a velocity file follows, if it shows one."""
    format = raster_format(path)
    licsbas = format == "GTiff" and _LICSBAS.fullmatch(path.name)
    return "LiCSBAS" if licsbas else MINTPY if format == MINTPY else ""


def companions(path: Path) -> dict[str, Any]:
    """Those of a source's `look`, `mask` and `sigma_file` that lie where the maker puts them."""
    find = {"LiCSBAS": _licsbas, MINTPY: _mintpy}.get(maker(path))
    return {key: files for key, files in find(path).items() if files} if find else {}


def _licsbas(path: Path) -> dict[str, Any]:
    """A folder may hold several tracks, so a companion must begin as its velocity does."""
    named = _LICSBAS.fullmatch(path.name)
    assert named
    files = list(path.parent.iterdir())
    # The look vectors of a bare vel.geo.tif may still have LiCSAR's name, FRAME.geo.E.tif.
    starts = [re.escape(named[1])] if named[1] else ["", r"\d{3}[AD]_\d{5}_\d{6}[._]"]

    def find(word: str) -> Path | None:
        for start in starts:
            pattern = rf"{start}(?:{word}\.geo|geo\.{word})\.tiff?"
            found = [file for file in files if re.fullmatch(pattern, file.name, re.IGNORECASE)]
            if len(found) == 1:
                return found[0]
        return None

    look = tuple(map(find, "ENU"))
    return {"look": all(look) and look, "mask": find("mask"), "sigma_file": find("vstd")}


def _mintpy(path: Path) -> dict[str, Any]:
    """Files that MintPy geocodes begin with geo_. Those that it loads geocoded are in inputs/."""
    geometry = ["geometryGeo.h5", "inputs/geometryGeo.h5", "geo_geometryRadar.h5"]
    masks = ["maskTempCoh.h5", "geo_maskTempCoh.h5"]
    order = -1 if path.name.startswith("geo_") else 1

    def find(names: list[str]) -> Path | None:
        return next(filter(Path.is_file, (path.parent / name for name in names[::order])), None)

    look = find(geometry)
    return {"look": look and (look,), "mask": find(masks)}
