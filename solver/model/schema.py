"""The model as a user describes it, in the user's units.

The schema checks only form. A drawing that cannot be solved (no fault, a curve that crosses
itself, a bad formula) is still a Model, so that it can be saved; `solver.geometry` finds its
problems.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import Discriminator, Field, InstanceOf, Tag, field_validator

import solver as package
from solver.errors import InputError, Problem
from solver.model import limits
from solver.model.base import (
    LENGTH,
    MODULUS,
    SLIP,
    AnyCase,
    Dimension,
    LinkedFile,
    Number,
    Point,
    Positive,
    Table,
)
from solver.model.observations import Fit, Observations
from solver.model.outcome import Outcome
from solver.model.place import Place, Sourced
from solver.model.settings import Settings
from solver.model.units import Units

FORMAT = 2
# What each key of a fault's history is without one.
NO_HISTORY = {"afterslip": None, "recurrence": None, "elapsed": 0.0, "back_slip": False}
SLIPS = ("slip", "dip_slip")  # the keys of a fault's two components

Points = Annotated[tuple[Point, ...], Field(max_length=limits.CURVE_POINTS)]
_Direction = Literal["down", "left", "right", "straight"]
DIRECTIONS = get_args(_Direction)  # in which an end may continue for ever
Direction = Annotated[_Direction, AnyCase()]
# Even a formula for a pure number has x, y and depth in the model's lengths.
Formula = Annotated[str, Field(max_length=limits.FORMULA_CHARACTERS), Dimension("")]


class Grid(Table):
    grid: LinkedFile
    scale: Positive = 1.0  # a factor on a modulus or a viscosity


def _kind(value: Any) -> str:
    """Choosing the branch of a union first gives one error for a bad value, not one per branch."""
    if isinstance(value, str):
        return "<formula>"
    return "<table>" if isinstance(value, list | tuple | dict | Grid) else "<number>"


_Scalar = Annotated[Number, Tag("<number>")] | Annotated[Formula, Tag("<formula>")]
Slip = Annotated[_Scalar | Annotated[Points, Tag("<table>")], Discriminator(_kind), SLIP]
_Property = Annotated[_Scalar | Annotated[Grid, Tag("<table>")], Discriminator(_kind)]
Modulus = Annotated[_Property, MODULUS]


class Ground(Table):
    points: Points
    smooth: bool = False
    source: Sourced = None


class Line(Table):
    """A fault or a boundary."""

    name: str = ""
    points: Points
    smooth: bool = False
    start: Direction | None = None
    end: Direction | None = None
    source: Sourced = None


class Fault(Line):
    slip: Slip = 0.0  # along the strike; positive is right-lateral
    dip_slip: Slip = 0.0  # positive is reverse
    afterslip: Positive | None = Field(None, description="Slip grows as ln(1 + years / this)")
    recurrence: Positive | None = Field(None, description="Years between its earthquakes")
    elapsed: Number = Field(0.0, description="Years since its last earthquake, at time 0")
    back_slip: bool = Field(False, description="Take steady slip at the same rate away")

    @property
    def hangs_right(self) -> bool:
        """Whether the hanging wall is on the +x side of the chord, or above a level one."""
        (x0, _), (x1, _) = (self.points[0], self.points[-1])[:: 1 if self.listed_downward else -1]
        return x1 >= x0

    @property
    def listed_downward(self) -> bool:
        """Whether the points run the way that the sense of slip is read: from the higher end."""
        (x0, y0), (x1, y1) = self.points[0], self.points[-1]
        return (-y0, x0) < (-y1, x1)


class Boundary(Line):
    closed: bool = False


class Transient(Table):
    """A Kelvin element, in series with the rest of a material."""

    modulus: Annotated[Positive, MODULUS]
    viscosity: Positive  # in Pa s


class Material(Table):
    name: str = ""
    at: Point | None = None
    modulus: Modulus
    poisson: _Property = 0.25  # Poisson's ratio, which only dip-slip feels
    viscosity: _Property | None = None  # of a Maxwell element, in Pa s
    transient: Transient | None = None

    @property
    def is_viscous(self) -> bool:
        return self.viscosity is not None or self.transient is not None


class Time(Table):
    years: tuple[Number, ...] = Field(
        (0.0,), min_length=1, max_length=limits.TIMES, description="The times to write"
    )
    density: Number = Field(3000.0, description="In kg/m3; 0 turns gravity off")


class Stroke(Table):
    """A soft brush stroke over the materials. Without a modulus it erases earlier strokes."""

    points: Points = Field(min_length=1)
    radius: Annotated[Positive, LENGTH]
    strength: Number = Field(1.0, gt=0, le=1)
    modulus: Annotated[Positive, MODULUS] | None = None


class Backdrop(Table):
    """A picture to trace. It plays no part in the solution."""

    image: LinkedFile
    top_left: Point
    bottom_right: Point
    opacity: Number = Field(0.6, ge=0, le=1)


@dataclass(frozen=True)
class Source:
    """The file that a model came from, kept for its comments. It never makes two models differ."""

    path: Path | None = field(default=None, compare=False)
    text: str = field(default="", compare=False, repr=False)


class Drawing(Table):
    """The section itself, of which a model and each of its variants have their own."""

    ground: Ground | None = None
    faults: tuple[Fault, ...] = Field((), max_length=limits.FAULTS)
    boundaries: tuple[Boundary, ...] = Field((), max_length=limits.BOUNDARIES)
    materials: tuple[Material, ...] = Field((), max_length=limits.REGIONS)
    strokes: tuple[Stroke, ...] = Field((), max_length=limits.STROKES)
    time: Time | None = None

    def names(self, table: str) -> list[str]:
        """Those of its faults or materials, by which [fit] knows them. Some go by their number."""
        return [item.name or describe(table, i) for i, item in enumerate(getattr(self, table))]


# A file lists the keys of a table's last base first, so these two come before the drawing.
class _VariantHeader(Table):
    name: str = Field(min_length=1)
    hidden: bool = False  # its profile is not drawn


class _ModelHeader(Table):
    name: str = ""
    units: Units | None = None
    place: Place | None = None


class Variant(Drawing, _VariantHeader):
    """Another drawing, kept to compare with. Its units, data and solver are those of its model."""

    fit: Fit | None = None
    outcome: Outcome | None = None


class Model(Drawing, _ModelHeader):
    backdrop: Backdrop | None = None
    observations: tuple[Observations, ...] = ()
    fit: Fit | None = None
    solver: Settings = Settings()
    outcome: Outcome | None = None
    variants: tuple[Variant, ...] = Field((), max_length=limits.VARIANTS)
    source: InstanceOf[Source] = Field(Source(), exclude=True, repr=False)

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        return package.as_html(self)

    def error(self, *problems: Problem | str) -> InputError:
        """To raise for something that is wrong with the model. It names the model's file."""
        return InputError(*problems, source=self.source.path)

    @field_validator("variants")
    @classmethod
    def _named_apart(cls, variants: tuple[Variant, ...]) -> tuple[Variant, ...]:
        names = [variant.name for variant in variants]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f'two are named "{twice[0]}". Give each its own name')
        return variants

    @property
    def has_dip_slip(self) -> bool:
        return any(fault.dip_slip != 0 for fault in self.faults)

    @property
    def motions(self) -> tuple[str, ...]:
        """The components of the displacement that its faults cause."""
        if not self.has_dip_slip:
            return ("u",)
        return ("ux", "uy", "u") if any(fault.slip != 0 for fault in self.faults) else ("ux", "uy")

    @property
    def is_viscous(self) -> bool:
        return any(material.is_viscous for material in self.materials)

    @property
    def changes_with_time(self) -> bool:
        return self.is_viscous or any(f.afterslip or f.recurrence for f in self.faults)

    @property
    def times(self) -> Time:
        """The [time] table, or its defaults."""
        return self.time or Time()

    @property
    def fitting(self) -> Fit:
        """The same for the [fit] table."""
        return self.fit or Fit()


_SINGULAR = {
    "faults": "Fault",
    "boundaries": "Boundary",
    "materials": "Material",
    "strokes": "Stroke",
    "observations": "Data set",
    "variants": "Variant",
}


def describe(table: str, index: int | None = None, name: str = "") -> str:
    """How messages refer to an object: `Fault "Main"`, `Boundary 2`, `The ground`."""
    if index is None:
        return "The ground" if table == "ground" else f"[{table}]"
    kind = _SINGULAR.get(table, table)
    return f'{kind} "{name}"' if name else f"{kind} {index + 1}"
