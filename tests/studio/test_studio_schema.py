"""A key that is added to the schema needs no second entry anywhere."""

from typing import Annotated

import pytest

from solver.conversion import convert_units
from solver.editing import Ref
from solver.model import Fault, Material, Model, Units, same_physics
from solver.model.base import LENGTH, Number, Point
from solver.model.schema import Formula, Slip
from studio.document import blank
from studio.panels import curves
from tests.studio.driving import load, push, type_into


class WideFault(Fault):
    width: Annotated[Number, LENGTH] = 2.0
    anchor: Point | None = (1.0, -3.0)
    opening: Slip = ((0.0, 1.0), (1.0, 4.0))
    friction: Number = 0.6


class PorousRock(Material):
    porosity: Formula = "0.1 * exp(-depth)"


class WarmModel(Model):
    temperature: Number = 300.0


FAULT = WideFault(points=[(0, 0), (0, -10)], slip=1)
MODEL = WarmModel(units=blank().units, faults=[FAULT], materials=[PorousRock(modulus=30)])


def test_new_keys_convert_by_their_dimensions(tmp_path):
    converted = convert_units(MODEL, Units(length="m", slip="cm"), tmp_path)
    (fault,), (rock,) = converted.faults, converted.materials
    assert (fault.width, fault.anchor) == (2000, (1000, -3000))
    assert fault.opening == ((0, 100), (1, 400))
    assert rock.porosity == "0.1 * exp(-(depth / 1000))"
    assert (fault.friction, converted.temperature) == (0.6, 300)


@pytest.mark.parametrize(
    ("changes", "same"),
    [
        ({"temperature": 400.0}, False),
        ({"faults": [FAULT.replace(friction=0.1)]}, False),
        ({"faults": [FAULT.replace(name="Other")], "name": "Another"}, True),
    ],
)
def test_new_keys_count_toward_the_answer(changes, same):
    assert same_physics(MODEL, MODEL.replace(**changes)) == same


def test_a_new_key_has_a_row_with_its_unit_and_an_edit_makes_the_result_stale(window, monkeypatch):
    monkeypatch.setattr(curves, "Fault", WideFault)
    load(window, MODEL)
    push(window, "Live")
    window.document.select(Ref("faults", 0))
    form = window.properties.page.fields
    assert form.rows.labelForField(form.editors["width"]).text() == "Width (km)"
    assert window.results.current
    type_into(form.editors["width"], "5")
    assert window.document.model.faults[0].width == 5 and window.results.stale
