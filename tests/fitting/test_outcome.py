"""The outcome that a model saves, the choice between fits, and fits along a sweep."""

import csv

import numpy as np
import pytest

import solver
from solver.batch import solve_batch
from solver.editing.objects import Ref, put
from solver.export import save_with_links
from solver.export.fit import write_parameters
from solver.fitting import fit, is_current, preference
from solver.model import Boundary, Grid, Material
from solver.model.observations import Prior
from tests.fitting.synthetic import arctangent, deep, least_squares, observing, uniform

X = np.sinh(np.linspace(-3, 3, 40)) * 9
BOTH = ("slip", "locking_depth")


@pytest.fixture
def model(tmp_path):
    priors = [Prior(parameter="Main.slip", mean=25, sigma=5)]
    u = arctangent(X, 25, 12)
    return observing(
        uniform(deep(1, 5)), tmp_path / "sites.csv", X, u, 0.5, BOTH, {"priors": priors}
    )


def contrast(modulus):
    return uniform(deep(25, 12)).replace(
        boundaries=[Boundary(points=((0, 0), (0, -20)), end="down")],
        materials=[Material(modulus=30), Material(name="East", at=(3, -5), modulus=modulus)],
    )


def test_the_outcome_is_saved_and_only_an_edit_that_matters_makes_it_stale(model, tmp_path):
    fitted = fit(model).model
    (tmp_path / "sent").mkdir()
    save_with_links(fitted, tmp_path / "sent" / "fitted.toml")
    opened = solver.load(tmp_path / "sent" / "fitted.toml")
    assert opened.outcome == fitted.outcome and is_current(opened) and not is_current(model)

    renamed = put(opened, Ref("faults", 0), opened.faults[0].replace(name="Other"))
    assert is_current(renamed.replace(solver=opened.solver.replace(method="fem")))
    assert renamed.outcome.parameters[0].name == renamed.fit.priors[0].parameter == "Other.slip"
    (data,) = opened.observations
    for edit in (
        {"faults": [opened.faults[0].replace(slip=26)]},
        {"materials": [Material(modulus="30 + depth")]},
        {"observations": [data.replace(exclude=["3"])]},
        {"observations": [data.replace(tilt=0)]},
        {"fit": opened.fit.replace(priors=())},
        {"fit": opened.fit.replace(free=("Gone.slip",))},
    ):
        assert not is_current(opened.replace(**edit))
    data.file.write_text(data.file.read_text() + "100,12,1\n")
    assert not is_current(opened)
    write_parameters(opened, tmp_path / "table.svg")
    text = (tmp_path / "table.svg").read_text()
    assert "STALE" in text and "95% interval" in text


def test_the_data_prefer_a_contrast_only_if_there_is_one(tmp_path):
    scatter = np.random.default_rng(1).normal(0, 0.3, len(X))
    outcomes = {}
    for true in (30, 10):
        u, path = solver.solve(contrast(true)).at(X).u + scatter, tmp_path / f"{true}.csv"
        plain = fit(observing(uniform(deep(1, 12)), path, X, u, 0.3, ["slip"]))
        free = fit(observing(contrast(60), path, X, u, 0.3, ["slip", "East.modulus"]))
        low, high = free.posterior.marginals["East.modulus"].interval95
        assert low < true < high < 1.6 * low
        outcomes[true] = {"uniform": plain.model.outcome, "contrast": free.model.outcome}
    assert preference(outcomes[10]).startswith('The data strongly prefer "contrast"')
    assert 'prefer "contrast"' not in preference(outcomes[30])
    assert "cannot be compared" in preference({str(k): v["uniform"] for k, v in outcomes.items()})


@pytest.mark.parametrize("law", ["formula", "grid"])
def test_a_factor_on_a_formula_or_a_grid_is_fitted(tmp_path, law):
    (tmp_path / "mu.csv").write_text("x,y,modulus\n0,0,20\n50,0,20\n")
    start = contrast(Grid(grid=tmp_path / "mu.csv") if law == "grid" else "20 + 0 * depth")
    u = solver.solve(contrast(10)).at(X).u
    result = least_squares(observing(start, tmp_path / "s.csv", X, u, 0.3, ["East.modulus_scale"]))
    assert result.estimates["East.modulus_scale"].value == pytest.approx(0.5, abs=0.01)
    assert result.solution.at(5, -5).modulus == pytest.approx(10, abs=0.2)


def test_a_contrast_moves_with_its_fault(tmp_path):
    u = solver.solve(contrast(10)).at(X - 7).u
    result = least_squares(observing(contrast(10), tmp_path / "s.csv", X, u, 0.3, ["position"]))
    assert result.model.boundaries[0].points[0] == pytest.approx((7, 0), abs=0.03)
    assert result.chi2 < 0.05


@pytest.mark.parametrize("where", ["local", "cluster"])
def test_a_batch_refits_at_each_value_of_a_sweep(model, tmp_path, where):
    batch = {"sweep": {"Main.locking_depth": [8, 12]}, "fit": True, "figures": (), "jobs": 1}
    if where == "local":
        solve_batch([model], tmp_path / "out", **batch)
        assert all(o.reused for o in solve_batch([model], tmp_path / "out", **batch))
    else:
        distributed = pytest.importorskip("distributed")
        local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
        with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster:
            solve_batch([model], tmp_path / "out", scheduler=cluster.scheduler_address, **batch)
    wrong, right = csv.DictReader((tmp_path / "out" / "summary.csv").read_text().splitlines())
    assert float(right["Main.slip.low95"]) < 25 < float(right["Main.slip.high95"])
    assert float(wrong["Main.slip"]) < 24 and float(wrong["dic"]) > float(right["dic"]) + 2
    fitted = solver.load(tmp_path / "out" / wrong["run"] / "fitted.toml")
    assert fitted.faults[0].points[0] == (0, -8) and is_current(fitted)
