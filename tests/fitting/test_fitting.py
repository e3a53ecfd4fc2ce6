"""Least squares."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import curve_fit

import resources
import solver
from solver.errors import InputError
from solver.fitting import compare, misfit_map, steps
from solver.model import Fault, Fit, Ground, dumps, loads
from solver.model.observations import Bound
from solver.parameters import parameter, value_of, with_values
from tests.fitting.synthetic import (
    arctangent,
    by_elements,
    deep,
    least_squares,
    observing,
    realistic,
    uniform,
)

X = np.sinh(np.linspace(-3, 3, 40)) * 9
BOTH = ("slip", "locking_depth")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "sites.csv"


def noise(sigma, seed=0, count=X.size):
    return np.random.default_rng(seed).normal(0, sigma, count)


def values(result):
    return [estimate.value for estimate in result.estimates.values()]


def sigmas(result):
    return [estimate.sigma for estimate in result.estimates.values()]


@pytest.mark.parametrize("guess", [deep(0, 0.3), deep(-80, 90)])
@pytest.mark.parametrize(
    ("layered", "rate", "depth", "sigma", "chi2"),
    [(False, 35.77, 22.11, 0.47, 296.4), (True, 33.68, 26.24, 0.58, 311.2)],
)
def test_carrizo_from_a_poor_guess(guess, layered, rate, depth, sigma, chi2):
    """The layered answer was found independently, with a Fourier propagator."""
    model = solver.load(resources.example("carrizo"))
    model = model.replace(ground=None, faults=(guess.replace(name="San Andreas"),))
    result = least_squares(
        model if layered else model.replace(boundaries=(), materials=model.materials[:1])
    )
    assert values(result) == pytest.approx([rate, depth], abs=0.03)
    assert sigmas(result)[1] == pytest.approx(sigma, rel=0.03)
    assert result.chi2 == pytest.approx(chi2, rel=0.005) and result.freedom == 18
    assert result.converged and "poor" in result.warnings[0]


@pytest.mark.parametrize("slip", [25, -25])
def test_values_and_errors_are_those_of_the_arctangent(path, slip):
    u, sigma = arctangent(X, slip, 12, 4) + 7 + noise(0.4), np.linspace(0.2, 0.6, len(X))
    result = least_squares(
        observing(uniform(deep(1, 3, -70)), path, X, u, sigma, (*BOTH, "position"))
    )
    best, covariance = curve_fit(
        lambda x, *p: arctangent(x, *p[:3]) + p[3], X, u, (slip, 12, 4, 7), sigma, True
    )
    errors = np.sqrt(covariance.diagonal())
    assert values(result) == pytest.approx(best[:3], abs=0.01)
    assert sigmas(result) == pytest.approx(errors[:3], rel=0.005)
    np.testing.assert_allclose(
        result.correlation, (covariance / np.outer(errors, errors))[:3, :3], atol=0.005
    )
    estimate = result.estimates["Main.slip"]
    assert estimate.scaled_sigma == pytest.approx(estimate.sigma * np.sqrt(result.chi2 / 36))


def test_intervals_cover_the_truth_two_times_in_three(tmp_path):
    u, inside = by_elements(uniform(deep(30, 14)), X), []
    for seed in range(40):
        result = least_squares(
            observing(
                uniform(deep(1, 8)), tmp_path / f"{seed}.csv", X, u + noise(0.5, seed), 0.5, BOTH
            )
        )
        inside.append(np.abs(np.subtract(values(result), (30, 14))) < sigmas(result))
    assert 0.53 < np.mean(inside) < 0.83


def test_a_dipping_rupture_in_layers_under_a_hill_is_recovered(path):
    truth = realistic(Fault(name="Main", points=((0, 3), (6, -11)), slip="30 * (1 - t**2)"))
    keys = {"Main.slip_scale": 0.2, "Main.dip": 120, "Main.position": -14}
    result = least_squares(
        observing(with_values(truth, keys), path, X, by_elements(truth, X), 0.05, keys)
    )
    true = [5, *(value_of(truth, parameter(truth, key)) for key in list(keys)[1:])]
    assert (np.abs(np.subtract(values(result), true)) < 0.5 * np.array(sigmas(result))).all()
    assert not result.warnings


def test_a_trace_finds_its_place_among_close_sites(path):
    truth, x = (
        uniform(Fault(name="Main", points=((0, 0), (3, -12)), slip=30)),
        np.sinh(np.linspace(-8, 8, 70)) / 25,
    )
    keys = {"Main.slip": -3, "Main.position": -15, "Main.dip": 125}
    result = least_squares(
        observing(with_values(truth, keys), path, x, solver.solve(truth).at(x).u, 0.1, keys)
    )
    assert values(result) == pytest.approx([30, 0, np.degrees(np.arctan(4))], abs=0.01)


def test_two_faults_and_two_data_sets_with_their_own_offsets(tmp_path):
    def u(x):
        return arctangent(x, -20, 10, -15) + arctangent(x, -12, 6, 20)

    model = uniform(deep(1, 25, -15), deep(1, 25, 20, "East"))
    model = observing(model, tmp_path / "gnss.csv", X, u(X) + 3, 0.1)
    dense = np.linspace(-60, 60, 20_000)
    free = (*BOTH, "East.slip", "East.locking_depth")
    result = least_squares(
        observing(
            model, tmp_path / "insar.csv", dense, -0.4 * u(dense) - 8, 1, free, line_of_sight=-0.4
        )
    )
    assert values(result) == pytest.approx([-20, 10, -12, 6], abs=0.01)
    assert [data.offset for data in result.comparison.sets] == pytest.approx([3, -8], abs=0.01)


def test_finite_elements_fit_too(path):
    model = observing(uniform(deep(1, 9)), path, X, arctangent(X, 25, 12), 0.5, BOTH)
    result = least_squares(model, method="fem")
    assert result.solution.method == "fem" and values(result) == pytest.approx([25, 12], abs=0.05)
    assert sigmas(result) == pytest.approx(sigmas(least_squares(model)), rel=0.05)


def test_a_slip_distribution_is_recovered_within_its_band(path):
    def shape(t):
        return 30 * (1 - t**2) ** 1.5 * (0.5 + 2 * t)

    fault = Fault(
        name="Main", points=((0, 2), (2, -14)), slip="30 * (1 - t**2)**1.5 * (0.5 + 2 * t)"
    )
    x = np.sinh(np.linspace(-4.5, 4.5, 120))
    u = by_elements(realistic(fault), x) + noise(0.1, count=len(x))
    result = least_squares(
        observing(realistic(fault.replace(slip=0)), path, x, u, 0.1, ["slip_distribution"])
    )
    (found,) = result.distributions
    miss = np.abs(found.slip - shape(found.t))
    assert miss.max() < 2.5 and (miss <= 2.5 * found.sigma).all() and found.slip[-1] == 0
    assert found.sigma[0] < found.sigma[12] and 0.6 < result.reduced_chi2 < 1.4
    assert compare(solver.solve(result.model)).chi2 == pytest.approx(result.chi2, rel=0.05)


def test_shallow_creep_keeps_its_sign_and_obeys_the_weight(path):
    creep = Fault(name="Creep", points=((0, 0), (0, -10)), slip=((0, -6), (0.3, 0), (1, 0)))
    u = solver.solve(uniform(deep(-30, 14), creep)).at(X).u + noise(0.2)
    free, results = (*BOTH, "Creep.slip_distribution"), []
    for table in ({"sign": "left-lateral"}, {"smoothing": 1e-5}, {"smoothing": 10.0}):
        results.append(
            least_squares(
                observing(
                    uniform(deep(1, 20), creep), path, X, u, 0.2, free, table | {"patches": 10}
                )
            )
        )
    signed, rough, smooth = (result.distributions[0] for result in results)
    assert signed.high.max() <= 0 < rough.slip.max() and signed.slip[0] == pytest.approx(
        -6, abs=1.5
    )
    assert values(results[0]) == pytest.approx([-30, 14], rel=0.08)
    assert np.abs(np.diff(smooth.slip, 2)).max() < 0.01 and results[1].chi2 < results[2].chi2


def test_data_that_see_no_bend_leave_a_wide_band(path):
    fault = Fault(name="Main", points=((0, 0), (0, -10)), slip=((0, 10), (1, 0)))
    u = solver.solve(uniform(fault)).at(X).u
    (found,) = least_squares(
        observing(uniform(fault), path, X, u, 1, ["slip_distribution"])
    ).distributions
    assert found.slip[10] == pytest.approx(5, abs=0.1) and found.sigma[10] > 1


def test_it_says_what_is_at_a_bound_or_not_resolved(path):
    bounds = {"bounds": (Bound(parameter="Main.locking_depth", max=9),)}
    result = least_squares(
        observing(uniform(deep(1, 30)), path, X, arctangent(X, 25, 12), 1, (*BOTH, "dip"), bounds)
    )
    _, depth, dip = result.estimates.values()
    assert depth.value == 9 and depth.at_bound and (dip.value, dip.sigma) == (90, np.inf)
    assert "at its bound" in result.warnings[0] and "only the fault's tip" in result.warnings[1]

    twins = uniform(deep(1, 12), deep(1, 12, name="Twin"))
    result = least_squares(
        observing(twins, path, X, arctangent(X, 25, 12), 1.5, ("slip", "Twin.slip"))
    )
    assert sigmas(result) == [np.inf] * 2 and len(result.warnings) == 2

    result = least_squares(observing(uniform(deep(1, 12)), path, X, noise(1.25), 1.25, BOTH))
    assert not result.estimates["Main.locking_depth"].resolved


def test_a_creeping_fault_is_fitted_up_to_the_ground(path):
    result = least_squares(observing(uniform(deep(1, 12)), path, X, 10 * np.sign(X), 0.3, BOTH))
    assert values(result) == pytest.approx([20, 0], abs=1e-3) and result.converged


def test_exclusions_and_the_floor_count_and_are_saved(path):
    u = arctangent(X, 25, 12)
    u[4] += 50
    model = observing(uniform(deep(1, 5)), path, X, u, 0.3, BOTH, exclude=(5,), sigma_floor=0.4)
    assert loads(dumps(model)) == model
    result = least_squares(model)
    assert values(result) == pytest.approx([25, 12], abs=1e-3) and result.comparison.count == 39
    clean = observing(
        uniform(deep(1, 5)), path.with_stem("b"), np.delete(X, 4), np.delete(u, 4), 0.5, BOTH
    )
    assert sigmas(result) == pytest.approx(sigmas(least_squares(clean)), rel=1e-4)


def test_the_misfit_rises_by_one_at_one_sigma(path):
    result = least_squares(
        observing(uniform(deep(1, 5)), path, X, arctangent(X, 25, 12), 0.05, BOTH)
    )
    found = misfit_map(result, "Main.slip", "Main.locking_depth", count=41)
    x, y, chi2 = found.smooth()
    assert np.interp(12 + sigmas(result)[1], y, chi2.min(axis=1)) == pytest.approx(1, abs=0.05)
    assert np.interp(25 - sigmas(result)[0], x, chi2.min(axis=0)) == pytest.approx(1, abs=0.05)


def test_locking_depth_is_below_the_ground_above_the_top():
    model = uniform(Fault(name="Main", points=((8, -20), (2, -10)), slip=1))
    model = model.replace(ground=Ground(points=((0, 0), (10, 2))))
    moved = with_values(model, {"Main.locking_depth": 3, "Main.position": 5, "Main.dip": 90})
    assert np.allclose(moved.faults[0].points, [(5, -2 - np.hypot(6, 10)), (5, -2)])


def test_a_cancelled_fit_ends_without_a_result(path):
    seen = []
    for step in steps(
        observing(uniform(deep(1, 5)), path, X, X, 1, BOTH), cancelled=lambda: len(seen) > 1
    ):
        seen.append(step)
    assert len(seen) == 2 and not any(step.result for step in seen)


@pytest.mark.parametrize(
    ("count", "free", "keys", "message"),
    [
        (2, BOTH, {}, r"fewer sites \(2\) than unknowns \(3"),
        (9, ["Mian.slip"], {}, 'Did you mean "Main.slip"'),
        (9, [], {}, "Nothing is free"),
        (9, ["slip", "slip_distribution"], {}, "cannot both be free"),
        (9, BOTH, {"exclude": ("P521",)}, 'no site is named "P521"'),
        (1, BOTH, {"exclude": ("1",)}, "every site is excluded"),
    ],
)
def test_what_cannot_be_fitted_is_explained(path, count, free, keys, message):
    with pytest.raises(InputError, match=message):
        least_squares(observing(uniform(deep(1, 5)), path, X[:count], X[:count], 1, free, **keys))


def test_bounds_follow_a_renamed_fault():
    table = Fit(free=("A.slip", "B.dip"), bounds=(Bound(parameter="A.slip", min=0),))
    assert table.renamed("A", "C.1").bounds[0].parameter == "C.1.slip"
    assert table.renamed("A", None) == Fit(free=("B.dip",))


def test_a_colleagues_copy_of_the_fitted_model_gives_the_same_numbers(command, tmp_path):
    (home := tmp_path / "home").mkdir()
    model = observing(
        realistic(deep(1, 5)),
        home / "sites.csv",
        X,
        arctangent(X, 25, 12) + noise(0.3),
        0.3,
        (*BOTH, "dip"),
    )
    solver.save(model, home / "model.toml")
    pair = "--misfit", "Main.slip", "Main.locking_depth"
    status, printed, _ = command(
        "fit", home / "model.toml", "--out", home / "out", *pair, "--verify"
    )
    assert status == 0 and "Main.dip is not resolved" in printed
    shutil.move(home / "out", sent := tmp_path / "sent")
    shutil.rmtree(home)
    assert (
        command("fit", sent / "fitted.toml", "--out", tmp_path / "again", "--figure", "none")[0]
        == 0
    )
    ours, theirs = (
        json.loads((folder / "summary.json").read_text()) for folder in (sent, tmp_path / "again")
    )
    assert ours["observations"] == 40 and ours["parameters"]["Main.dip"]["sigma"] is None
    assert ours["verification"]["difference"] < 1e-3
    for name in ("Main.slip", "Main.locking_depth"):
        first, second = ours["parameters"][name], theirs["parameters"][name]
        assert abs(first["value"] - second["value"]) < 0.02 * first["sigma"]
    table = pd.read_csv(sent / "residuals.csv")
    assert (table["normalised_residual"] ** 2).sum() == pytest.approx(ours["chi2"])
    assert all((sent / name).stat().st_size for name in ("fit.png", "misfit.csv", "surface.csv"))
