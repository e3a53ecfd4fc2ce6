"""Variants in the model file, and their comparison."""

import random
import shutil

import numpy as np
import pandas as pd
import pytest

import resources
import solver
from solver import fitting
from solver.cli import main
from solver.conversion import convert_units
from solver.editing import variants
from solver.export import save_with_links
from solver.export.bundle import essentials
from solver.model import Grid, Material, Model, Observations, Units, dumps, loads, same_physics
from solver.plots.frames import ProfileFrames
from solver.plots.profile import Profile, heights
from solver.plots.variants import own_offsets, scores_table
from tests.fitting.synthetic import arctangent, deep, observing, uniform

X = np.linspace(-20, 60, 17)  # mostly on one side, so that the offset depends on the model


def example(key):
    return solver.load(resources.example(key))


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    """Data of a fault at x = 0, with a variant whose fault is held 8 km from there."""
    u = arctangent(X, 25, 12) + np.random.default_rng(1).normal(0, 0.3, len(X))
    path = tmp_path_factory.mktemp("data") / "sites.csv"
    model = observing(uniform(deep(10, 8)), path, X, u, 0.3, ["slip", "locking_depth"])
    aside = model.faults[0].replace(points=[(8, -8), (8, -20)])
    model = variants.keep(model, "Aside", model.replace(faults=[aside]))
    return fitting.fit_variants(variants.keep(model, "Right"))


def test_each_key_of_a_model_is_a_variants_own_or_is_known_to_be_shared():
    shared = {"name", "units", "place", "backdrop", "observations", "solver", "variants", "source"}
    assert set(Model.model_fields) == shared.union(variants.OWN_KEYS)


def test_variants_survive_any_run_of_edits_and_saves(fitted, tmp_path):
    drawings = [fitted, *map(example, ("basin", "painted", "parkfield", "megathrust"))]
    drawings = [each.replace(units=fitted.units) for each in drawings]
    model, draw = loads("# A comment\n" + dumps(fitted)), random.Random(3)
    for step in range(14):
        name = draw.choice(model.variants).name
        match step % 5:
            case 0 | 3:
                model = variants.keep(model, f'Try "{step}" [é]', draw.choice(drawings))
            case 1:
                model = variants.bring_back(model, name)
            case 2:
                model = variants.update(model, name, draw.choice(drawings))
            case 4:
                model = variants.delete(variants.rename(model, name, "Gone"), "Gone")
        model = solver.save(model, path := tmp_path / "model.toml")
        assert solver.load(path) == model
    assert path.read_text(encoding="utf-8").startswith("# A comment")
    solver.save(model.replace(variants=()), path)
    assert "variants" not in path.read_text(encoding="utf-8")


def test_a_variants_grid_follows_save_as_and_goes_into_a_bundle(tmp_path):
    gridded = example("parkfield")
    (grid,) = (each.modulus for each in gridded.materials if isinstance(each.modulus, Grid))
    for folder in ("a", "b", "c"):
        (tmp_path / folder).mkdir()
    copy = shutil.copy(grid.grid, tmp_path / "a")
    gridded = gridded.replace(materials=[Material(modulus=grid.replace(grid=copy))])
    model = variants.keep(gridded, "Grid").replace(materials=[Material(modulus=30)])
    solver.save(solver.save(model, tmp_path / "a/model.toml"), tmp_path / "b/model.toml")
    assert solver.load(tmp_path / "b/model.toml") == model
    save_with_links(model, tmp_path / "c/model.toml")
    shutil.rmtree(tmp_path / "a")
    assert not solver.problems(variants.model_of(solver.load(tmp_path / "c/model.toml"), "Grid"))
    assert not essentials(model).variants


def test_variants_play_no_part_in_the_answer_or_the_fit(fitted):
    bare = fitted.replace(variants=())
    assert same_physics(fitted, bare) and fitting.is_current(fitted) and fitting.is_current(bare)


def test_bringing_one_back_loses_no_drawing():
    first = variants.keep(example("layers"), "Layers")
    edited = first.replace(boundaries=(), materials=first.materials[:1])
    back = variants.bring_back(edited, "Layers")
    assert same_physics(back, first) and same_physics(variants.model_of(back, "Variant 1"), edited)
    assert variants.bring_back(back, "Variant 1").variants == back.variants


def test_variants_convert_with_their_model(tmp_path):
    model = variants.keep(example("layers"))
    converted = convert_units(model, Units(length="m", slip="mm"), tmp_path)
    assert converted.faults != model.faults and variants.as_drawn(converted)


def test_wrong_variants_are_refused_by_name():
    model = variants.keep(variants.keep(example("layers"), "A"), "B")
    for change, cause in (
        (lambda: variants.rename(model, "A", " B "), "already"),
        (lambda: variants.rename(model, "A", " "), "needs a name"),
        (lambda: variants.bring_back(model, "C"), 'named "C"'),
        (lambda: variants.keep(model, "C", model.replace(units=None)), "units"),
        (lambda: loads(dumps(model).replace('"B"', '"A"')), 'two are named "A"'),
        (lambda: loads(dumps(model).replace('"B"', '"B"\nhiden = true')), 'Variant "B".*"hidden"'),
    ):
        with pytest.raises(solver.InputError, match=cause):
            change()


def test_the_data_prefer_the_true_variant_until_they_change(fitted):
    aside, right = compared = fitting.compare_variants(fitted)
    assert right.misfit.chi2 == pytest.approx(right.outcome.chi2, rel=1e-3)
    assert right.misfit.chi2 < 30 < aside.misfit.chi2
    assert 'strongly prefer "Right" to "Aside"' in fitting.preferred(compared)
    fewer = fitted.replace(observations=[fitted.observations[0].replace(exclude=["1"])])
    fewer = variants.keep(fewer, "Empty", fewer.replace(faults=()))
    headings, rows = scores_table(fitting.compare_variants(fewer))
    assert "DIC" not in headings and [row[-1] for row in rows[:2]] == ["stale fit"] * 2
    assert "fault" in rows[2][-1]


@pytest.mark.parametrize("ramp", [False, True])
def test_a_variant_that_fits_is_drawn_through_every_data_set(tmp_path, ramp):
    sets = []
    for name, x, offset in (("wide", X, 3), ("narrow", np.linspace(25, 45, 9), -7)):
        table = pd.DataFrame({"x": x, "u": arctangent(x, 25, 12) + offset, "sigma": 0.3})
        table.to_csv(tmp_path / f"{name}.csv", index=False)
        sets.append(Observations(file=tmp_path / f"{name}.csv", ramp=ramp))
    true, other = (uniform(deep(*v)).replace(observations=sets) for v in ((25, 12), (10, 5)))
    solution, shown = solver.solve(true), solver.solve(other)
    plotted = fitting.compare(shown)
    variant = Profile("True", solution, "pin", own_offsets(fitting.compare(solution), plotted))
    drawn = ProfileFrames([Profile.of(shown), variant], (-30, 70)).at(shown)[1].source
    for data in plotted.sets:
        near = np.abs(drawn.x - data.sites.x[:, None]) < 0.3
        misses = np.where(near, np.abs(drawn.u - heights(data)[:, None]), np.nan)
        assert np.nanmin(misses, axis=1).max() < 0.1


def test_the_command_compares_files_and_writes_the_table(fitted, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("Right", "Aside"):
        solver.save(variants.model_of(fitted, name), f"{name}.toml")
    assert main(["compare", "Right.toml", "Aside.toml", "--out", "t.csv", "--save", "b.toml"]) == 0
    assert 'prefer "Right" to "Aside"' in capsys.readouterr().out
    right, aside = pd.read_csv("t.csv").to_dict("records")
    assert right["dic"] < aside["dic"] and right["Main.slip.low95"] < 25 < right["Main.slip.high95"]
    assert main(["compare", "b.toml", "--out", "t.svg", "--label", "Asid=Off"]) == 2
    assert main(["compare", "b.toml", "--fit", "--out", "t.svg", "--label", "Aside=Beside"]) == 0
    assert "Beside" in (tmp_path / "t.svg").read_text(encoding="utf-8")
    assert main(["compare", "Right.toml", "Aside.toml", "--save", "Aside.toml"]) == 2


def test_saving_a_comparison_makes_its_folder(command, tmp_path):
    target = tmp_path / "missing" / "all.toml"
    status, _, _ = command("compare", resources.example("locked-fault"), "--save", target)
    assert status == 0 and target.is_file()
