"""Fits of models that change with time, to data from Nur and Mavko's series."""

import json

import numpy as np
import pandas as pd
import pytest

import solver
from solver import InputError, data, solving
from solver.conversion import convert_units
from solver.editing import variants
from solver.export import fit as fit_files
from solver.fitting import check, compare, fit, is_current, read_sites
from solver.model.observations import Bound
from solver.options import FigureOptions
from solver.plots.chart import Area, Image, Line, Points
from solver.plots.fit_pages import fit_page
from solver.plots.variants import variant_profiles
from tests.fitting.relaxing import DEPTH, THICKNESS, cycle, earthquake, layer_on_fluid
from tests.fitting.synthetic import least_squares, observing

X = np.sinh(np.linspace(-3.2, 3.2, 20)) * 10
GIVEN = {"noise": "given"}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "sites.csv"


def at_years(*years):
    return np.tile(X, len(years)), np.repeat(years, len(X))


def values(result):
    return [estimate.value for estimate in result.estimates.values()]


def holds(result, truth):
    found = [each.interval95 for each in result.posterior.marginals.values()]
    return all(low < true < high for true, (low, high) in zip(truth, found, strict=True))


def test_the_kind_of_motion_reaches_the_field_of_a_fits_figure(path, tmp_path, monkeypatch):
    x, time = at_years(1, 20)
    u = 4 * earthquake(x, time, 3e18)
    model = observing(
        layer_on_fluid(viscosity=3e18), path, x, u, 0.01, ["slip"], times={"time": time}
    )
    result, pages = least_squares(model), []
    monkeypatch.setattr(fit_files, "write_page", lambda page, *_, **__: pages.append(page))
    for kind in ("change", "velocity"):
        options = {"panels": "u residuals field", "view": (-40, 40, -30, 0), "dpi": 20}
        fit_files.write_fit(result, tmp_path / kind, kind=kind, **options)
        profile, residuals, field = (row.charts[0] for row in pages[-1].rows)
        assert profile.y.label.endswith("(m)") and residuals.y.label.endswith("(m)")
        assert ("/yr" in field.scale.label) == (kind == "velocity")
        (image,) = (item for item in field.items if isinstance(item, Image))
        ground = result.solution.at_time(result.solution.times[-1], kind).profile(-40, 40).u
        power = 1e-3 if "10⁻³" in field.scale.label else 1
        assert power * image.values[-1].max() == pytest.approx(ground.max(), rel=0.05)


def test_a_viscosity_and_slip_from_three_epochs_and_a_poor_guess(path, monkeypatch):
    solves, rounds = [], solving.rounds
    monkeypatch.setattr(solving, "rounds", lambda m, **k: solves.append(m) or rounds(m, **k))
    x, time = at_years(1, 5, 20)
    u = 4 * earthquake(x, time, 3e18) + 0.3
    free = "slip", "Mantle.viscosity"
    model = observing(layer_on_fluid(viscosity=1e21), path, x, u, 0.01, free, times={"time": time})
    result = fit(model)
    assert values(result) == pytest.approx([4, 3e18], rel=2e-3) and result.chi2 < 0.1
    assert result.converged and not result.warnings and holds(result, [4, 3e18])
    assert sum(each.is_viscous for each in solves) <= 4, "a common viscosity only scales time"

    assert result.model.times.years == (0, 20) and is_current(result.model)
    assert is_current(result.model.replace(time={"years": [3]}))
    (chart,) = fit_page(result, None, ()).rows[0].charts
    sites, curves = ([i for i in chart.items if type(i) is kind] for kind in (Points, Line))
    assert [each.label for each in sites[:3]] == [f"sites at {t} yr" for t in (1, 5, 20)]
    assert sum(isinstance(item, Area) for item in chart.items) == len(curves) == 3
    for points, curve in zip(sites, curves, strict=False):
        assert points.colour == curve.colour
        assert np.interp(points.x, curve.x, curve.y) == pytest.approx(points.y, abs=0.01)


def test_changes_give_a_factor_on_the_viscosity_and_the_faults_depth(path):
    u = 4 * (earthquake(X, 12, 6e18) - earthquake(X, 2, 6e18))
    guess = layer_on_fluid(viscosity="2e19", depth=13, slip=4)
    free = "bottom_depth", "Mantle.viscosity_scale"
    result = least_squares(observing(guess, path, X, u, 0.003, free, time=12, since=2))
    assert values(result) == pytest.approx([DEPTH, 0.3], rel=0.02) and result.chi2 < 0.5
    assert result.model.materials[1].viscosity != guess.materials[1].viscosity


def test_the_place_in_a_cycle_and_its_length(path):
    x, time = at_years(0, 30)
    u = np.concatenate([30 * cycle(X, 25 + t, 150, 2e19) for t in (0, 30)])
    guess = layer_on_fluid("mm/yr", 2e19, THICKNESS, recurrence=400, elapsed=300)
    free = "slip", "elapsed", "recurrence"
    result = fit(observing(guess, path, x, u, 0.2, free, GIVEN, times={"time": time}, tilt=0))
    assert values(result) == pytest.approx([30, 25, 150], rel=0.02)
    assert result.converged and holds(result, [30, 25, 150])


def test_a_long_time_series_gives_the_decay_of_afterslip(path):
    days = np.geomspace(0.01, 3, 300)
    x, time = np.repeat([-25.0, -6, 9, 40], len(days)), np.tile(days, 4)
    u = 0.2 * np.log1p(time / 0.04) * np.arctan(DEPTH / x) / np.pi
    u += np.random.default_rng(0).normal(0, 0.003, len(x))
    guess = layer_on_fluid(viscosity=None, afterslip=1)
    result = fit(observing(guess, path, x, u, 0.003, ["slip", "afterslip"], times={"time": time}))
    assert values(result) == pytest.approx([0.2, 0.04], rel=0.01)
    assert result.converged and holds(result, [0.2, 0.04])
    (series,) = fit_page(result, None, ()).rows[-1].charts
    assert sum(isinstance(item, Line) for item in series.items) == 4 and series.x.log


def test_data_are_compared_at_their_own_time_whatever_the_years(path):
    model = observing(layer_on_fluid(), path, X, earthquake(X, 30, 1e19), 0.001, time=30)
    assert compare(solver.solve(model)).chi2 < 1
    earlier = model.replace(observations=[model.observations[0].replace(time=10)])
    assert compare(solver.solve(earlier)).chi2 > 1e4


def test_steady_slip_says_nothing_of_the_viscosity(path):
    model = layer_on_fluid("mm/yr", depth=THICKNESS)
    free = "slip", "Mantle.viscosity"
    slip, viscosity = least_squares(
        observing(model, path, X, 15 * np.sign(X), 1, free)
    ).estimates.values()
    assert slip.value == pytest.approx(30, abs=0.1) and not viscosity.resolved


def test_a_sweep_of_the_viscosity_refits_the_slip(path, command, tmp_path):
    model = observing(layer_on_fluid(), path, X, 4 * earthquake(X, 9, 3e18), 0.01, ["slip"], time=9)
    solver.save(model, tmp_path / "model.toml")
    sweep = "--sweep", "Mantle.viscosity=3e18,3e19", "--fit", "--no-posterior", "--jobs", 1
    assert command("batch", tmp_path / "model.toml", *sweep, "--out", tmp_path / "b")[0] == 0
    rows = pd.read_csv(tmp_path / "b" / "summary.csv").query("time == 9")
    assert rows["Main.slip"].iloc[0] == pytest.approx(4, abs=0.005)
    assert rows["chi2"].iloc[0] < 0.1 < 100 < rows["chi2"].iloc[1]


def test_the_command_writes_a_viscosity_as_people_do(path, command, tmp_path):
    u = earthquake(X, 9, 3e18) - earthquake(X, 0, 3e18)
    model = observing(layer_on_fluid(), path, X, u, 0.002, ["Mantle.viscosity"], time=9, since=0)
    solver.save(model, tmp_path / "model.toml")
    status, said, _ = command("fit", tmp_path / "model.toml", "--out", tmp_path / "fit")
    assert status == 0 and " 3.00" in said and "e18 to 3.0" in said
    summary = json.loads((tmp_path / "fit" / "summary.json").read_text())
    assert summary["parameters"]["Mantle.viscosity"]["median"] == pytest.approx(3e18, rel=0.01)
    rows = pd.read_csv(tmp_path / "fit" / "residuals.csv")
    assert set(zip(rows["since"], rows["time"], strict=True)) == {(0, 9)}


@pytest.mark.parametrize("heading", ["time (days)", "Time_days", "time [d]"])
def test_times_keep_their_meaning_through_a_link_an_import_and_new_units(tmp_path, heading):
    raw, bare = tmp_path / "raw.csv", tmp_path / "bare.csv"
    rows = "".join(f"AB,12,{k / 10},0.01,{k * 365.25},0.5\n" for k in (1, 2))
    raw.write_text(f"name,x (km),u (m),sigma (m),{heading},since\n{rows}")
    bare.write_text(f"name,x,u,sigma,{heading},since\n{rows}")
    linked, found = layer_on_fluid().replace(observations=[{"file": bare}]), data.read_profile(raw)
    imported = data.add_observations(layer_on_fluid(), found.rows, found.unit, tmp_path / "new.csv")
    converted = convert_units(linked, linked.units.replace(slip="mm"), tmp_path)
    for each in (linked, imported, converted):
        (sites,) = read_sites(each)
        assert sites.epochs.time == pytest.approx([1, 2]) and set(sites.epochs.since) == {0.5}


@pytest.mark.parametrize(
    ("times", "keys", "cause"),
    [
        ({"time": [1, -2]}, {}, "line 3: a time is negative"),
        ({"time": [1, np.nan]}, {}, "line 3: a time is missing"),
        ({"time": [2019.5, 2021]}, {}, "looks like a date"),
        ({"time": [1, 3]}, {"since": 2}, "line 2: a change runs from since to time"),
        ({}, {"since": 2}, "time must be the later"),
        ({"time": [1, 3]}, {"time": 2}, "has a column time"),
    ],
)
def test_wrong_times_are_named(path, times, keys, cause):
    with pytest.raises(InputError, match=cause):
        check(observing(layer_on_fluid(), path, [1, 2], [0, 0], 1, times=times, **keys))


def test_no_more_time_can_have_elapsed_than_a_recurrence(path):
    model = layer_on_fluid("mm/yr", recurrence=400, elapsed=300)
    table = {"bounds": [Bound(parameter="Main.recurrence", max=250)]}
    with pytest.raises(InputError, match="more time elapsed than a recurrence"):
        fit(observing(model, path, X, X / 10, 1, ["recurrence"], table))


def elastic(model):
    return model.replace(materials=[each.replace(viscosity=None) for each in model.materials])


@pytest.mark.parametrize("since", [None, 2])
@pytest.mark.parametrize("flows", [True, False])
def test_a_true_variant_is_drawn_through_the_data_of_a_wrong_fit(path, since, flows):
    x = np.linspace(5, 90, 12)  # on one side, so that a wrong model needs another offset
    u = 4 * (earthquake(x, 9, 3e18) - (earthquake(x, since, 3e18) if since else 0))
    wrong = layer_on_fluid(viscosity=1e20, depth=4) if flows else elastic(layer_on_fluid())
    model = observing(wrong, path, x, u + 0.5, 0.01, ["slip"], time=9, since=since)
    result = least_squares(variants.keep(model, "True", layer_on_fluid(viscosity=3e18, slip=4)))
    assert any("zero for the changes" in w for w in result.warnings) == bool(since and not flows)
    overlays = variant_profiles(result.model, result.comparison, FigureOptions(variants=True))
    items = fit_page(result, None, overlays).rows[0].charts[0].items
    sites, true = (next(i for i in items if i.label.startswith(n)) for n in ("sites", "True"))
    assert np.abs(sites.y - u).max() > 0.005
    assert np.interp(sites.x, true.x, true.y) == pytest.approx(sites.y, abs=0.002)


def test_a_fits_figure_takes_a_time_and_a_label_for_all_epochs(path, command, tmp_path):
    x, time = at_years(1, 5)
    model = layer_on_fluid().replace(time={"years": [5]})
    model = observing(
        model, path, x, earthquake(x, time, 1e19), 0.01, ["slip"], times={"time": time}
    )
    solver.save(model, tmp_path / "m.toml")
    options = "--no-posterior --figure svg --panels u,field,slip --figure-time 3 --label sites=GPS"
    more = "--label", "Model=Ours", "--out", tmp_path / "o"
    status, _, message = command("fit", tmp_path / "m.toml", *options.split(), *more)
    assert status == 0 and message.count("warning") == 1 and 'no panel "slip"' in message
    svg = (tmp_path / "o" / "fit.svg").read_text("utf-8")
    assert all(text in svg for text in ("GPS at 1 yr", "GPS at 5 yr", "Ours", "At 3 years"))


def test_elastic_rock_is_not_offered_a_factor_on_its_viscosity(path):
    with pytest.raises(InputError, match=r"gives it no viscosity\.$"):
        check(observing(elastic(layer_on_fluid()), path, X, X, 1, ["Mantle.viscosity"]))
