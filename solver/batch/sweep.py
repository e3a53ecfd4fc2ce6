"""A sweep: the values that it runs through, and the model at each of them."""

import math
from collections.abc import Iterable, Mapping

from pydantic import ValidationError

from solver.errors import InputError
from solver.fitting import parameters
from solver.geometry.checks import check_objects
from solver.geometry.findings import Findings
from solver.model import Model
from solver.model.reading import explain
from solver.model.schema import describe

MOST_RUNS = 50_000


def parse_sweep(texts: Iterable[str]) -> dict[str, list[float]]:
    """Read NAME.KEY=A,B,C and NAME.KEY=FIRST:LAST:STEP."""
    sweep = {}
    for text in texts:
        key, _, values = (part.strip() for part in text.rpartition("="))
        if key in sweep:
            raise InputError(f"{key} is swept twice. List all its values in one sweep.")
        try:
            if not key or ("," in values and ":" in values):
                raise ValueError
            numbers = [float(n) for n in values.split(":" if ":" in values else ",")]
            if not all(map(math.isfinite, numbers)):
                raise ValueError
            sweep[key] = _steps(*numbers) if ":" in values else numbers
        except (ValueError, TypeError, ArithmeticError):
            raise InputError(
                f'the sweep "{text}" cannot be read. Write NAME.KEY=4,8,16 or '
                f"NAME.KEY=FIRST:LAST:STEP, with at most {MOST_RUNS:,} values."
            ) from None
    return sweep


def _steps(first: float, last: float, step: float) -> list[float]:
    count = math.floor((last - first) / step + 1e-9) + 1
    if not 0 < count <= MOST_RUNS:
        raise ValueError
    # Rounding keeps 0.1 + 0.2, and a zero on the way, from showing in folders' names.
    digits = 11 - math.floor(math.log10(max(abs(first), abs(last), abs(step))))
    return [round(first + i * step, digits) + 0.0 for i in range(count)]


def with_values(model: Model, values: Mapping[str, float]) -> Model:
    """The model with moduli, such as {"Basin.modulus": 8}, and parameters of faults set."""
    materials, of_faults = list(model.materials), {}
    try:
        for key, value in values.items():
            name, _, kind = key.rpartition(".")
            if kind == "modulus":
                index = _material(model, name)
                materials[index] = materials[index].replace(modulus=value)
            else:
                of_faults[key] = value
        if of_faults:
            findings = Findings(model)
            check_objects(model, findings)  # an unsound fault or ground cannot be measured
            findings.raise_any()
            model = parameters.with_values(model, of_faults)
    except InputError as error:
        raise InputError(*error.problems, source=model.source.path) from None
    except ValidationError as error:
        raise InputError(*explain(error), source=model.source.path) from None
    return model.replace(materials=tuple(materials))


def _material(model: Model, name: str) -> int:
    names = [m.name or describe("materials", i) for i, m in enumerate(model.materials)]
    if names.count(name) != 1:
        known = ", ".join(f'"{known}"' for known in names)
        raise InputError(f'"{name}" must be the name of one material. They are: {known}.')
    if not isinstance(model.materials[names.index(name)].modulus, float):
        raise InputError(f'the modulus of "{name}" is not a number, so it cannot be swept.')
    return names.index(name)
