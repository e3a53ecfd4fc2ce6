"""Tables, figures and commands for a model that changes with time."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import solver
from solver import InputError, editing, export
from solver.batch import solve_batch
from solver.cli import main
from solver.conversion import convert_units
from solver.editing import timing
from solver.export import animation
from solver.export.page import laid_out_in_turn, lay_out
from solver.export.style import pixels
from solver.geometry import build
from solver.parameters import with_values
from solver.plots.along import along_line
from solver.plots.solution_page import solution_page, solution_pages
from solver.plots.timeline import Timeline

CASES = Path(__file__).parents[1] / "time-cases"
LAYER = CASES / "layer-on-maxwell.toml"


@pytest.fixture(scope="module")
def relaxing():
    return solver.solve(solver.load(LAYER))


def blocks(path, times):
    """The rows of each time, which must follow one another."""
    table = pd.read_csv(path)
    assert table.columns[-1] == "time"
    assert table["time"].tolist() == np.repeat(times, len(table) // len(times)).tolist()
    return [table[table["time"] == time] for time in times]


def test_every_table_has_a_block_for_each_time(relaxing, tmp_path):
    (points := tmp_path / "at.csv").write_text("x,y\n-30,\n12,-40\n")
    out, times = tmp_path / "out", relaxing.times
    summary = export.write_results(relaxing, out, at=points, grid=(7, 4), verify=True, figures=())
    export.write_columns(
        lambda each: along_line(5 - 1j, 50 - 60j, each), relaxing, out / "line.csv"
    )
    assert summary["times"] == times and len(times) > 2
    for name in ("surface", "points", "field", "line", "verify"):
        for time, rows in zip(times, blocks(out / f"{name}.csv", times), strict=True):
            expected = relaxing.at(rows["x"], rows["y"], time=time)
            near = 3e-3 * relaxing.section.largest_slip if name == "verify" else 1e-6
            np.testing.assert_allclose(rows["u"], expected.u, atol=near)
            if name in ("points", "field"):
                np.testing.assert_allclose(rows["stress_xz"], expected.stress_xz, 1e-6, 1e-9)


def test_a_chosen_time_is_the_only_one_written(relaxing, tmp_path):
    export.write_profile(relaxing.at_time(2.5), tmp_path / "one.csv")
    blocks(tmp_path / "one.csv", [2.5])
    series = relaxing.at([10, 30], time=[0, 3, 7])
    export.write_samples(series, tmp_path / "series.csv")
    for time, rows in zip((0, 3, 7), blocks(tmp_path / "series.csv", [0, 3, 7]), strict=True):
        np.testing.assert_allclose(rows["u"], relaxing.at([10, 30], time=time).u, rtol=1e-7)
    with pytest.raises(InputError, match="covers the years from 0"):
        relaxing.at(10, time=[1, 1e8])


def test_the_command_line_says_what_it_solves(relaxing, tmp_path, capsys):
    assert main(["check", str(LAYER)]) == 0
    assert "has a Maxwell time of" in capsys.readouterr().out
    options = ["--out", str(tmp_path), "--kind", "velocity", "--figure", "none"]
    assert main(["solve", str(LAYER), *options]) == 0
    assert "The tables hold the velocity at 0, " in capsys.readouterr().out
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (summary["kind"], summary["units"]["u"]) == ("velocity", "m/yr")
    time, rows = summary["times"][1], blocks(tmp_path / "surface.csv", summary["times"])[1]
    before, after = (relaxing.at(rows["x"], time=time * share).u for share in (0.999, 1.001))
    np.testing.assert_allclose(rows["u"], (after - before) / (0.002 * time), atol=1e-6)


def test_an_elastic_model_has_no_velocity(tmp_path, capsys):
    model = Path(solver.__file__).parents[1] / "resources" / "examples" / "basin.toml"
    assert main(["solve", str(model), "--out", str(tmp_path), "--kind", "velocity"]) != 0
    assert "Nothing changes with time" in capsys.readouterr().err


def test_a_batch_sweeps_viscosity(relaxing, tmp_path):
    mantle, times = relaxing.model.materials[-1], relaxing.times
    sweep = {f"{mantle.name}.viscosity": [mantle.viscosity, 100 * mantle.viscosity]}
    solve_batch([LAYER], tmp_path, sweep=sweep, jobs=1)
    first, *_, last = blocks(tmp_path / "summary.csv", times)
    assert np.ptp(first["u_max"]) < 1e-2 and (last["status"] == "solved").all()
    weak, stiff = (blocks(tmp_path / run / "surface.csv", times)[-1] for run in last["run"])
    assert weak["u"].abs().iloc[0] > 1.5 * stiff["u"].abs().iloc[0]
    assert (tmp_path / "overlay.png").exists()


def test_a_cycle_is_swept_by_its_recurrence_and_the_time_elapsed():
    model = solver.load(CASES / "savage-prescott.toml")
    main_fault = with_values(model, {"Main.recurrence": 300, "Main.elapsed": 40}).faults[0]
    assert (main_fault.recurrence, main_fault.elapsed) == (300, 40)
    with pytest.raises(InputError, match="gives it no recurrence"):
        with_values(model, {"Creep.elapsed": 40})


def test_the_maxwell_time_follows_the_scale_of_a_grid(relaxing, tmp_path):
    (grid := tmp_path / "grid.csv").write_text("x,y,viscosity\n0,-50,1e19\n")
    mantle = relaxing.model.materials[-1].replace(modulus=30, viscosity={"grid": grid, "scale": 10})
    assert timing.maxwell_time(relaxing.model, mantle) == pytest.approx(105.6, 1e-3)


def test_years_follow_the_viscosity_until_they_are_chosen(relaxing):
    def with_viscosity(model, viscosity):
        mantle = model.materials[-1].replace(modulus=30, viscosity=viscosity)
        return timing.keep_years(model, model.replace(materials=(*model.materials[:-1], mantle)))

    elastic = with_viscosity(relaxing.model.replace(time=None), None)
    viscous = with_viscosity(elastic, 1e19)
    assert elastic.time is None and viscous.time.years == (0, 10, 100, 1000)
    assert timing.maxwell_time(viscous, viscous.materials[-1]) == pytest.approx(10.56, 1e-3)
    assert with_viscosity(viscous, "1e17 * (1 + depth / 1e3)").time.years == (0, 0.1, 1, 10)
    assert with_viscosity(viscous, None) == elastic
    chosen = viscous.replace(time={"years": [0, 5]})
    assert with_viscosity(chosen, 1e17).time == chosen.time


def test_a_figure_has_a_curve_for_each_time_and_the_field_at_the_last(relaxing):
    page = solution_page(relaxing)
    profile, field, structure = (row.charts[0] for row in page.rows)
    assert [line.label for line in profile.items] == [f"{t:g} yr" for t in relaxing.times]
    for line, time in zip(profile.items, relaxing.times, strict=True):
        np.testing.assert_allclose(line.y, relaxing.at(line.x, time=time).u, atol=1e-9)
    assert field.note == f"At {relaxing.times[-1]:g} years" and "Viscosity" in structure.scale.label
    rates = solution_page(
        relaxing.at_time(2, "velocity"), export.FigureOptions(quantity="strain_xz")
    )
    assert rates.rows[0].charts[0].y.label.startswith("Velocity u")
    assert "/yr" in rates.rows[2].charts[0].scale.label and "The time is 2 years" in rates.caption


@pytest.mark.parametrize(("kind", "layouts"), [("total", 1), ("change", 2)])
def test_an_animation_reuses_its_layout_and_draws_what_a_new_one_would(relaxing, kind, layouts):
    solution, options = relaxing.with_kind(kind), export.FigureOptions(dpi=40)
    stops = Timeline.of(solution.model).stops(solution)
    page = solution_pages(solution, options, (), None, stops)
    pages = [animation._steady(page(solution.at_time(time))) for time in (0, 0.5, 2)]
    figures = set()
    for figure, frame in zip(laid_out_in_turn(pages, options), pages, strict=True):
        assert (pixels(figure) == pixels(lay_out(frame, options))).all()
        figures.add(figure)
    assert len(figures) == layouts  # the colour bar of no change at all has one number


def test_the_scales_of_an_animation_hold_still(relaxing, tmp_path):
    timeline = Timeline.of(relaxing.model)
    page = solution_pages(relaxing, export.FigureOptions(), (), None, timeline.stops(relaxing))
    (early, before), (late, after) = (
        [row.charts[0] for row in page(relaxing.at_time(timeline.time(share))).rows]
        for share in (0.1, 1)
    )
    assert early.y == late.y and early.y.limits and before.scale.limits == after.scale.limits
    assert np.nanmax(np.abs(after.items[0].values - before.items[0].values)) > 0.1
    export.write_animation(relaxing, tmp_path / "slip.gif", frames=3)
    with Image.open(tmp_path / "slip.gif") as gif:
        assert gif.n_frames == 3
    with pytest.raises(InputError, match="must end in"):
        export.write_animation(relaxing, tmp_path / "slip.mp4")


@pytest.mark.parametrize("log", [True, False])
def test_a_timeline_runs_from_0_to_the_last_time(relaxing, log):
    timeline = Timeline.of(relaxing.model, log=log)
    times = timeline.times(30)
    assert (times[0], times[-1]) == (0, max(relaxing.times)) and (np.diff(times) > 0).all()
    np.testing.assert_allclose([timeline.share(t) for t in times], np.linspace(0, 1, 30), atol=3e-3)


def test_viscosity_keeps_its_unit_and_its_place_in_other_lengths(relaxing, tmp_path):
    grid = tmp_path / "flow.csv"
    grid.write_text("x,y,viscosity\n-50,-90,1e18\n50,-90,4e19\n-50,-30,2e19\n50,-30,1e20\n")
    crust, mantle = relaxing.model.materials
    for viscosity in (3e18, "1e18 * (1 + depth / 7)", {"grid": grid}):
        rock = mantle.replace(viscosity=viscosity, transient={"modulus": 20, "viscosity": 1e17})
        model = relaxing.model.replace(materials=(crust, rock))
        converted = convert_units(
            model, solver.Units(length="m", slip="cm", modulus="MPa"), tmp_path
        )
        for time in (timing.maxwell_time, timing.kelvin_time):
            assert time(converted, converted.materials[1]) == pytest.approx(time(model, rock))
    (tmp_path / "copy").mkdir()
    export.save_with_links(model, tmp_path / "copy" / "model.toml")
    copied = solver.load(tmp_path / "copy" / "model.toml").materials[1].viscosity.grid
    assert copied.is_relative_to(tmp_path / "copy") and copied.read_text() == grid.read_text()


def test_viscosity_stays_with_its_rock_through_edits(relaxing):
    def viscosity(model, *places):
        section = build(model)
        return section.viscosity(section.frame.scaled(np.array(places))).tolist()

    model, flows = relaxing.model, relaxing.model.materials[1].viscosity
    layered = editing.add_layer(model, (0, -70), 50)[0]
    assert viscosity(layered, 5 - 5j, 5 - 50j, 5 - 90j) == [np.inf, flows, flows]
    painted = editing.paint_hard(model, np.array([30 - 50j, 40 - 50j]), 5, 10)
    assert viscosity(painted, 35 - 50j) == [flows]
    lens = editing.claim(painted, (35, -50), viscosity=1e17)[0]
    repainted = editing.paint_hard(lens, np.array([40 - 50j, 60 - 50j]), 5, 10)
    assert viscosity(repainted, 30 - 50j, 60 - 50j) == [1e17, flows]
    copied = editing.duplicate(lens, editing.Ref("boundaries", 1), -40 + 0j)[0]
    assert viscosity(copied, -5 - 50j) == [1e17]
