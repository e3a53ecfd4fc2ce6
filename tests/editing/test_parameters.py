"""One declaration gives a parameter to sweeps and to fits."""

import numpy as np
import pytest

import solver
from solver.batch.plan import plan
from solver.fitting import fit
from solver.model import Fault
from solver.parameters import KINDS, Kind, parameter, value_of, with_values
from tests.fitting.synthetic import observing, realistic, uniform

RUPTURE = Fault(name="Main", points=((0, -1), (2, -12)), slip=3)


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("Main.slip", "mm/yr"),
        ("Main.locking_depth", "km"),
        ("Main.position", "km"),
        ("Main.dip", "°"),
        ("Material 2.modulus", "GPa"),
    ],
)
def test_what_is_set_is_read_back(name, unit):
    model = with_values(realistic(RUPTURE), {name: 7.5})
    which = parameter(model, name)
    assert (value_of(model, which), which.unit) == (pytest.approx(7.5), unit)


def test_a_fault_and_a_material_may_share_a_name_and_order_does_not_matter():
    model = uniform(RUPTURE).replace(materials=[solver.Material(name="Main", modulus=30)])
    changed = with_values(model, {"Main.slip_scale": 2, "Main.modulus": 9, "Main.slip": 4})
    assert (changed.faults[0].slip, changed.materials[0].modulus) == (8, 9)


def test_a_new_declaration_can_be_swept_and_fitted(monkeypatch, tmp_path):
    def write(fault, _, tip):
        return fault.replace(points=(fault.points[0], (fault.points[1][0], -tip)))

    def read(fault, _):
        return -fault.points[1][1]

    kind = Kind("Tip", "", "faults", "points", "depth", (2, np.inf), read=read, write=write)
    monkeypatch.setitem(KINDS, "tip", kind)
    (run,) = plan([uniform(RUPTURE)], {"Main.tip": [20]}, {})
    x = np.linspace(-50, 50, 30)
    u = solver.solve(run.model).at(x).u
    result = fit(observing(uniform(RUPTURE), tmp_path / "sites.csv", x, u, 0.01, ("slip", "tip")))
    assert result.estimates["Main.tip"].value == pytest.approx(20, abs=0.01)
