"""The numbers of a model that a fit or a sweep may change, by name: "Main.locking_depth".

A new kind of parameter is one entry in KINDS.
"""

import difflib
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import inf
from typing import Any

from pydantic import ValidationError

from solver.editing import placement
from solver.editing.outlines import relief_of
from solver.editing.slip import scaled
from solver.errors import InputError
from solver.geometry.checks import check_objects
from solver.geometry.curves import Relief
from solver.geometry.findings import Findings
from solver.model import Model, Units
from solver.model.reading import explain
from solver.model.schema import describe
from solver.model.units import unit_of


def _replace(item: Any, _: Relief, **values: Any) -> Any:
    return item.replace(**values)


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
    distributed: bool = False  # a value at each place along a fault, not one number
    read: Callable[[Any, Relief], float] | None = None
    # (object, relief, key=value, ...) -> object. Kinds that share it are set in one call.
    write: Callable[..., Any] = _replace

    def unit(self, units: Units | None) -> str:
        return "°" if self.dimension == "angle" else unit_of(self.dimension, units)


KINDS = {
    "slip": Kind("Slip", "One slip for the whole fault", "faults", "slip", "slip", linear=True),
    "slip_scale": Kind(
        "Slip scale",
        "A factor on the slip as it is drawn",
        table="faults",
        field="slip",
        dimension="factor",
        linear=True,
        read=lambda *_: 1.0,
        write=lambda fault, _, slip_scale: fault.replace(slip=scaled(fault.slip, slip_scale)),
    ),
    "slip_distribution": Kind(
        "Slip along it",
        "A smooth curve of slip along the fault",
        table="faults",
        field="slip",
        dimension="slip",
        linear=True,
        distributed=True,
        write=lambda fault, _, slip_distribution: fault.replace(slip=slip_distribution),
    ),
    "locking_depth": Kind(
        "Locking depth",
        "The depth of its top; it moves whole",
        table="faults",
        field="points",
        dimension="depth",
        bounds=(0.0, inf),
        read=placement.locking_depth_of,
        write=placement.placed,
    ),
    "position": Kind(
        "Position",
        "The x of its top; it moves whole",
        table="faults",
        field="points",
        dimension="x",
        read=placement.position_of,
        write=placement.placed,
    ),
    "dip": Kind(
        "Dip",
        "In degrees: under 90 it dips toward +x, over 90 toward −x",
        table="faults",
        field="points",
        dimension="angle",
        bounds=(1.0, 179.0),
        read=lambda fault, _: placement.dip_of(fault),
        write=placement.placed,
    ),
    "modulus": Kind("Modulus", "Its shear modulus", "materials", "modulus", "modulus"),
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
        return f"{self.owner}: {self.key.replace('_', ' ')}"

    def object_in(self, model: Model) -> Any:
        return getattr(model, self.kind.table)[self.index]


def parameter(model: Model, name: str) -> Parameter:
    """Raises InputError unless the model has exactly one parameter of this name."""
    known = [
        Parameter(item.name or describe(kind.table, index), index, key, kind.unit(model.units))
        for key, kind in KINDS.items()
        for index, item in enumerate(getattr(model, kind.table))
    ]
    found = [which for which in known if which.name == name]
    if not found:
        close = difflib.get_close_matches(name, [which.name for which in known], n=1, cutoff=0)
        hint = f' Did you mean "{close[0]}"?' if close else ""
        raise InputError(f'"{name}" is not a parameter.{hint}')
    if len(found) > 1:
        table, owner = found[0].kind.table, found[0].owner
        raise InputError(f'{len(found)} {table} are named "{owner}". Give each its own name.')
    return found[0]


def alternatives(key: str) -> list[str]:
    """The other linear kinds that set the same field. Only one of them can be free in a fit."""
    same = [k for k, kind in KINDS.items() if kind.linear and kind.field == KINDS[key].field]
    return [other for other in same if other != key]


def check_settable(model: Model, which: Parameter) -> None:
    """Refuse to put one number in the place of a formula, a table or a grid."""
    kind = which.kind
    if kind.write is _replace and not isinstance(
        getattr(which.object_in(model), kind.field), float | int
    ):
        others = " or ".join(f'"{which.owner}.{key}"' for key in alternatives(which.key))
        cause = f'"{which.name}" cannot be set, since that {kind.field} is not a number.'
        raise InputError(f"{cause} Use {others}." if others else cause)


def value_of(model: Model, which: Parameter) -> float:
    item, read = which.object_in(model), which.kind.read
    return read(item, relief_of(model.ground)) if read else getattr(item, which.kind.field)


def assign(item: Any, relief: Relief, values: Mapping[str, Any]) -> Any:
    """A fault or a material with some of its parameters set, by key. Nothing is checked."""
    calls = defaultdict[Callable[..., Any], dict[str, Any]](dict)
    for key in filter(values.__contains__, KINDS):  # in this order, so that a scale comes last
        calls[KINDS[key].write][key] = values[key]
    for write, keywords in calls.items():
        item = write(item, relief, **keywords)
    return item


def with_values(model: Model, values: Mapping[str, float]) -> Model:
    """The model with some parameters set, such as {"Main.dip": 60, "Basin.modulus": 8}."""
    changes = defaultdict[tuple[str, int], dict[str, float]](dict)
    try:
        for name, value in values.items():
            which = parameter(model, name)
            check_settable(model, which)
            low, high = which.kind.bounds
            if which.kind.distributed or not low <= value <= high:
                raise InputError(f'"{name}" cannot be set to {value:g}.')
            changes[which.kind.table, which.index][which.key] = float(value)
        if any(table == "faults" for table, _ in changes):
            findings = Findings(model)
            check_objects(model, findings)  # an unsound fault or ground cannot be measured
            findings.raise_any()
        for (table, index), own in changes.items():
            items = list(getattr(model, table))
            items[index] = assign(items[index], relief_of(model.ground), own)
            model = model.replace(**{table: tuple(items)})
    except InputError as error:
        raise InputError(*error.problems, source=model.source.path) from None
    except ValidationError as error:
        raise InputError(*explain(error), source=model.source.path) from None
    return model
