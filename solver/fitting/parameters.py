"""What can be fitted: a parameter's name, its value in a model, and the fault that it gives."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from solver.arrays import Complex, as_complex
from solver.editing.objects import as_points, tidy
from solver.editing.slip import scaled
from solver.errors import InputError
from solver.geometry.curves import Curve, Relief
from solver.model import Fault, Model
from solver.model.observations import fault_name
from solver.model.units import unit_of

# u is linear in a slip, so those are solved for. The geometry is searched for.
SLIPS = ("slip", "slip_scale", "slip_distribution")
GEOMETRY = ("locking_depth", "position", "dip")
RANGES = {"locking_depth": (0.0, np.inf), "dip": (1.0, 179.0)}


@dataclass(frozen=True)
class Parameter:
    name: str  # as in the file: "Main.slip"
    fault: int
    key: str  # one of SLIPS or GEOMETRY
    unit: str

    @property
    def title(self) -> str:
        return f"{self.name.rpartition('.')[0]}: {self.key.replace('_', ' ')}"


def parameter(model: Model, name: str) -> Parameter:
    """Raises InputError if the model has no parameter of this name."""
    names = [fault_name(fault.name, index) for index, fault in enumerate(model.faults)]
    fault, _, key = name.rpartition(".")
    if fault not in names or key not in SLIPS + GEOMETRY:
        known = [f"{fault}.{key}" for fault in names for key in SLIPS + GEOMETRY]
        close = difflib.get_close_matches(name, known, n=1, cutoff=0)
        raise InputError(
            f'"{name}" is not a parameter.' + "".join(f' Did you mean "{c}"?' for c in close)
        )
    if names.count(fault) > 1:
        raise InputError(
            f'{names.count(fault)} faults are named "{fault}". Give each its own name.'
        )
    index = names.index(fault)
    units = {"slip_scale": "", "dip": "°"}
    unit = units.get(key, unit_of("slip" if key in SLIPS else "length", model.units))
    return Parameter(name, index, key, unit)


def check_uniform(model: Model, which: Parameter) -> None:
    """Refuse to flatten a slip that was drawn to vary."""
    if which.key == "slip" and not isinstance(model.faults[which.fault].slip, float | int):
        raise InputError(
            f'"{which.name}" is a uniform slip, and the slip of this fault varies. Use '
            f'"{which.name}_scale" to keep its shape, or "{which.name}_distribution" to find it.'
        )


def value_of(model: Model, which: Parameter) -> float:
    """A parameter's value in a model. A slip that varies counts as 1 times itself."""
    fault, relief = model.faults[which.fault], Relief(model.ground)
    z = Curve.of(fault).outline
    if which.key == "locking_depth":
        return tidy(float(relief.depth(z[z.imag.argmax()])))
    if which.key == "position":
        return tidy(_top_in_rock(z, relief).real)
    if which.key == "dip":
        return _dip(fault)
    return fault.slip if which.key == "slip" else 1.0  # type: ignore[return-value]


def with_values(model: Model, values: Mapping[str, float]) -> Model:
    """The model with some parameters set, such as {"Main.locking_depth": 12}."""
    changes: dict[int, dict[str, float]] = {}
    for name, value in values.items():
        which = parameter(model, name)
        check_uniform(model, which)
        low, high = RANGES.get(which.key, (-np.inf, np.inf))
        if which.key == "slip_distribution" or not low <= value <= high:
            raise InputError(f'"{name}" cannot be set to {value:g}.')
        changes.setdefault(which.fault, {})[which.key] = float(value)
    faults, relief = list(model.faults), Relief(model.ground)
    for index, own in changes.items():
        slip = scaled(own.pop("slip", faults[index].slip), own.pop("slip_scale", 1))
        faults[index] = placed(faults[index].replace(slip=slip), relief, **own)
    return model.replace(faults=tuple(faults))


def placed(
    fault: Fault,
    relief: Relief,
    locking_depth: float | None = None,
    position: float | None = None,
    dip: float | None = None,
) -> Fault:
    """A fault turned about its top, then moved whole. The top keeps its depth by default."""
    if locking_depth is None and position is None and dip is None:
        return fault
    points, z = as_complex(fault.points), Curve.of(fault).outline
    top = _top_in_rock(z, relief)
    if dip is not None:
        turn = np.exp(1j * np.radians(_dip(fault) - dip))
        points, z = top + (points - top) * turn, top + (z - top) * turn
    x = top.real if position is None else position
    depth = float(relief.depth(np.array(top)))
    if locking_depth is not None:
        top, depth = z[z.imag.argmax()], locking_depth
        x = top.real if position is None else position
    shift = x + 1j * (relief.height(np.array(x)) - depth) - top
    size = np.abs(points - top).max()
    return fault.replace(points=as_points((points + shift).round(11 - int(np.log10(size)))))


def _dip(fault: Fault) -> float:
    """Of the chord between the ends. Under 90 degrees it dips toward +x, over 90 toward -x."""
    first, last = as_complex(fault.points)[[0, -1]]
    return tidy(abs(np.angle((last - first) * (1 if fault.listed_downward else -1), deg=True)))


def _top_in_rock(z: Complex, relief: Relief) -> complex:
    """The highest point of a fault or, if that is in the air, its trace."""
    depth, top = relief.depth(z), z.imag.argmax()
    crossings = np.flatnonzero((depth[1:] >= 0) != (depth[:-1] >= 0))
    if depth[top] >= 0 or not len(crossings):
        return z[top]
    i = crossings[np.abs(crossings + 0.5 - top).argmin()]
    air, rock = (z[i], z[i + 1]) if depth[i] < 0 else (z[i + 1], z[i])
    for _ in range(3):  # the ground may be rough along the piece that crosses it
        line = np.linspace(air, rock, 1000)
        k = (relief.depth(line) >= 0).argmax()
        air, rock = line[k - 1], line[k]
    return rock
