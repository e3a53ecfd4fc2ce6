"""Where the section lies on the Earth, and which files on the map its parts were taken from."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from solver.model.base import LinkedFile, Number, Positive, Table, any_case

SWATH_KEYS = ("lon", "lat", "strike", "half_width", "half_length")


class Place(Table):
    """The [place] table. It is in degrees and kilometres, whatever the model's units."""

    lon: Number  # of x = 0
    lat: Number
    strike: Number  # the direction of view, clockwise from north
    half_width: Positive  # of the swath, along the strike
    half_length: Positive  # across it
    traces: tuple[LinkedFile, ...] = ()  # faults to draw on the map

    @model_validator(mode="after")
    def _on_earth(self) -> Self:
        if abs(self.lat) > 90 or abs(self.lon) > 360 or abs(self.strike) > 360:
            raise ValueError("lat must be within 90 degrees, and lon and strike within 360")
        return self


class MapSource(Table):
    """A file on the map, with all that it takes to read it again for another swath.

    Only moving the section and drawing the map read it. Its files are therefore not links: they
    may be missing, and they are not copied with the model, since a raster can take gigabytes.
    """

    kind: Literal["velocities", "insar", "relief", "depths"]
    file: LinkedFile
    format: str | None = None  # this and the next three are the overrides of any import
    sheet: str | None = None
    columns: tuple[str, ...] = ()  # as ROLE=COLUMN
    units: tuple[str, ...] = ()  # as QUANTITY=UNIT
    layer: str | None = None  # a raster's band or variable
    crs: str | None = None  # for a raster that does not state its coordinate system
    component: Literal["along", "across", "up"] = "along"
    sigma: Positive | None = None  # one for all sites or bins, in mm/yr or mm
    positive: Annotated[Literal["toward", "away"], any_case("toward", "away")] | None = None
    heading: Number | None = None  # of the flight, clockwise from north
    incidence: Number | None = None  # from the vertical
    left_looking: bool = False
    look: tuple[LinkedFile, ...] = ()  # rasters of east, north and up, or MintPy's geometry file
    mask: LinkedFile | None = None
    sigma_file: LinkedFile | None = None
    bin: Positive | None = None  # km along the profile
    top: Number | None = None  # km below sea level, between which a curve is kept
    bottom: Number | None = None

    @property
    def files(self) -> list[Path]:
        return [self.file, *self.look, *filter(None, [self.mask, self.sigma_file])]


# Left out of `model_dump`, which stands for what a result depends on.
Sourced = Annotated[MapSource | None, Field(exclude=True)]
