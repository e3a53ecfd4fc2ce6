"""The numbers of a model that a fit or a sweep may change, by name: "Main.locking_depth".

A new kind of parameter is one entry in KINDS.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from typing import Any

from solver.editing import placement
from solver.editing.attachment import with_fault
from solver.editing.objects import Ref, put, tidy
from solver.editing.outlines import relief_of
from solver.editing.slip import scaled
from solver.errors import InputError, did_you_mean
from solver.geometry.checks import check_objects
from solver.geometry.curves import Relief
from solver.geometry.findings import Findings
from solver.model import Grid, Material, Model, Units
from solver.model.reading import explained
from solver.model.units import unit_of


def _replace(item: Any, _: Relief, **values: Any) -> Any:
    return item.replace(**values)


def _scale(material: Material, _: Relief, **factors: float) -> Material:
    def times(old: Any, factor: float) -> Any:
        if isinstance(old, Grid):
            return old.replace(scale=tidy(old.scale * factor))
        return scaled(old, factor)

    fields = {KINDS[key].field: factor for key, factor in factors.items()}
    return material.replace(**{key: times(getattr(material, key), fields[key]) for key in fields})


@dataclass(frozen=True)
class Kind:
    """By default, a parameter is the number that stands under the same key in the model file."""

    label: str
    help: str
    table: str  # of the model, whose objects have it
    field: str  # the key of such an object that it changes
    dimension: str  # "angle", "factor", or one that `unit_of` knows
    bounds: tuple[float, float] = (-inf, inf)
    linear: bool = False  # whether the data are linear in it, so that a fit needs no search for it
    logarithmic: bool = False  # it is positive, and a fit takes it as uniform in its logarithm
    distributed: bool = False  # a value at each place along a fault, not one number
    read: Callable[[Any, Relief], float] | None = None
    # (object, relief, key=value, ...) -> object. Kinds that share it are set in one call.
    write: Callable[..., Any] = _replace

    def unit(self, units: Units | None) -> str:
        return "°" if self.dimension == "angle" else unit_of(self.dimension, units)


def _slip_kinds(field: str, label: str) -> dict[str, Kind]:
    """The three ways to set one component of a fault's slip."""
    words, scale, distribution = label.lower(), f"{field}_scale", f"{field}_distribution"
    uniform = Kind(label, f"One {words} for the whole fault", "faults", field, "slip", linear=True)
    return {
        field: uniform,
        scale: replace(
            uniform,
            label=f"{label} scale",
            help=f"A factor on the {words} as it is drawn",
            dimension="factor",
            read=lambda *_: 1.0,
            write=lambda fault, _, **given: fault.replace(
                **{field: scaled(getattr(fault, field), given[scale])}
            ),
        ),
        distribution: replace(
            uniform,
            label=f"{label} along it",
            help=f"A smooth curve of {words} along the fault",
            distributed=True,
            write=lambda fault, _, **given: fault.replace(**{field: given[distribution]}),
        ),
    }


def _rock_kinds(field: str, help: str) -> dict[str, Kind]:
    """A property of a material as one number, and as a factor on its formula or grid."""
    value = Kind(field.title(), help, "materials", field, field, (0.0, inf), logarithmic=True)
    return {
        field: value,
        f"{field}_scale": replace(
            value,
            label=f"{value.label} scale",
            help=f"A factor on its {field} as it is drawn",
            dimension="factor",
            read=lambda *_: 1.0,
            write=_scale,
        ),
    }


_Placing = partial(
    Kind,
    table="faults",
    field="points",
    dimension="depth",
    bounds=(0.0, inf),
    write=placement.placed,
)


def _years_kind(field: str, label: str, help: str, logarithmic: bool = False) -> dict[str, Kind]:
    return {field: Kind(label, help, "faults", field, "time", (0.0, inf), logarithmic=logarithmic)}


# They are set in this order: a scale after its value, and dip-slip before a turn past the vertical.
KINDS = {
    **_slip_kinds("slip", "Slip"),
    **_slip_kinds("dip_slip", "Dip-slip"),
    "locking_depth": _Placing(
        "Locking depth", "The depth of its top; it moves whole", read=placement.locking_depth_of
    ),
    "bottom_depth": _Placing(
        "Bottom depth",
        "The depth of its lowest point; it stretches from its top",
        read=placement.bottom_depth_of,
    ),
    "position": _Placing(
        "Position",
        "The x of its top; it moves whole",
        dimension="x",
        bounds=(-inf, inf),
        read=placement.position_of,
    ),
    "dip": _Placing(
        "Dip",
        "In degrees: under 90 it dips toward +x, over 90 toward −x",
        dimension="angle",
        bounds=(1.0, 179.0),
        read=lambda fault, _: placement.dip_of(fault),
    ),
    **_years_kind("recurrence", "Recurrence", "The years between its earthquakes"),
    **_years_kind("elapsed", "Time elapsed", "The years since its last earthquake"),
    **_years_kind("afterslip", "Afterslip decay", "It slips as ln(1 + time / this)", True),
    **_rock_kinds("modulus", "Its shear modulus"),
    **_rock_kinds("viscosity", "Its Maxwell viscosity"),
    "transient_viscosity": Kind(
        "Transient viscosity",
        "The viscosity of its Kelvin element",
        table="materials",
        field="transient",
        dimension="viscosity",
        bounds=(0.0, inf),
        logarithmic=True,
        read=lambda material, _: material.transient.viscosity,
        write=lambda material, _, transient_viscosity: material.replace(
            transient=material.transient.replace(viscosity=transient_viscosity)
        ),
    ),
}


@dataclass(frozen=True)
class Parameter:
    """One kind of parameter, of one object."""

    owner: str  # the object's name
    index: int  # its place in its table
    key: str  # of KINDS
    unit: str

    @property
    def kind(self) -> Kind:
        return KINDS[self.key]

    @property
    def name(self) -> str:
        return f"{self.owner}.{self.key}"

    @property
    def title(self) -> str:
        return title_of(self.name)

    def object_in(self, model: Model) -> Any:
        return getattr(model, self.kind.table)[self.index]


def kind_of(name: str) -> Kind:
    """Of a parameter's whole name, such as "Main.dip"."""
    return KINDS[name.rpartition(".")[2]]


def title_of(name: str) -> str:
    """A parameter's name in words."""
    owner, _, key = name.rpartition(".")
    return f"{owner}: {key.replace('dip_slip', 'dip-slip').replace('_', ' ')}"


def parameter(model: Model, name: str) -> Parameter:
    """Raises InputError unless the model has exactly one parameter of this name."""
    known = [
        Parameter(owner, index, key, kind.unit(model.units))
        for key, kind in KINDS.items()
        for index, owner in enumerate(model.names(kind.table))
    ]
    found = [which for which in known if which.name == name]
    if not found:
        owner, _, key = name.rpartition(".")
        if keys := [which.key for which in known if which.owner == owner]:
            hint = did_you_mean(key, keys).replace('"', f'"{owner}.', 1)
            hint = hint or f" After the point comes one of {', '.join(keys)}."
        else:
            hint = did_you_mean(name, (which.name for which in known), 0)
        raise InputError(f'"{name}" is not a parameter.{hint}')
    if len(found) > 1:
        table, owner = found[0].kind.table, found[0].owner
        raise InputError(f'{len(found)} {table} are named "{owner}". Give each its own name.')
    return found[0]


def alternatives(key: str) -> list[str]:
    """The other kinds that set the same values in another way. Only one can be free in a fit."""
    field = KINDS[key].field
    return [k for k, kind in KINDS.items() if k != key and kind.field == field != "points"]


def offered(model: Model, table: str, index: int) -> list[str]:
    """The kinds that make sense for one object: no factor on a plain number, for instance."""
    item = getattr(model, table)[index]
    return [
        key
        for key, kind in KINDS.items()
        if kind.table == table
        and not _objection(item, key)
        and not (kind.dimension == "factor" and isinstance(getattr(item, kind.field), float | int))
    ]


def check_settable(model: Model, which: Parameter) -> None:
    if cause := _objection(item := which.object_in(model), which.key):
        possible = (key for key in alternatives(which.key) if not _objection(item, key))
        others = " or ".join(f'"{which.owner}.{key}"' for key in possible)
        cause = f'"{which.name}" cannot be set, since {cause}.'
        raise InputError(f"{cause} Use {others}." if others else cause)


def _objection(item: Any, key: str) -> str:
    """One number cannot take the place of a formula, a table or a grid."""
    kind = KINDS[key]
    if getattr(item, needed := "recurrence" if key == "elapsed" else kind.field) is None:
        return f"the model gives it no {needed}"
    if kind.write is _replace and not isinstance(getattr(item, kind.field), float | int):
        return f"that {kind.field} is not a number"
    if key == "bottom_depth" and {"down", "straight"} & {item.start, item.end}:
        return "that fault goes down for ever"
    return ""


def value_of(model: Model, which: Parameter) -> float:
    item, read = which.object_in(model), which.kind.read
    return read(item, relief_of(model.ground)) if read else getattr(item, which.kind.field)


def assign(item: Any, relief: Relief, values: Mapping[str, Any]) -> Any:
    """A fault or a material with some of its parameters set, by key. Nothing is checked."""
    calls = defaultdict[Callable[..., Any], dict[str, Any]](dict)
    for key in filter(values.__contains__, KINDS):
        calls[KINDS[key].write][key] = values[key]
    for write, keywords in calls.items():
        item = write(item, relief, **keywords)
    return item


def assigned(model: Model, values: Mapping[Parameter, Any]) -> Model:
    """The model with some parameters set. Nothing is checked."""
    changes = defaultdict[tuple[str, int], dict[str, Any]](dict)
    for which, value in values.items():
        changes[which.kind.table, which.index][which.key] = value
    for (table, index), own in changes.items():
        item = assign(getattr(model, table)[index], relief_of(model.ground), own)
        if table == "faults":
            model = with_fault(model, index, item)
        else:
            model = put(model, Ref(table, index), item)
    return model


def with_values(model: Model, values: Mapping[str, float]) -> Model:
    """The model with some parameters set, such as {"Main.dip": 60, "Basin.modulus": 8}."""
    try:
        changes = {parameter(model, name): float(value) for name, value in values.items()}
        for which, value in changes.items():
            check_settable(model, which)
            low, high = which.kind.bounds
            if which.kind.logarithmic and value <= 0:
                raise InputError(f'"{which.name}" must be positive, not {value:g}.')
            if which.kind.distributed or not low <= value <= high:
                raise InputError(f'"{which.name}" cannot be set to {value:g}.')
        if any(which.kind.table == "faults" for which in changes):
            findings = Findings(model)
            check_objects(model, findings)  # an unsound fault or ground cannot be measured
            findings.raise_any()
        with explained():
            return assigned(model, changes)
    except InputError as error:
        raise model.error(*error.problems) from None
