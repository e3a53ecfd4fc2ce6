"""`python -m solver reproduce`, with networks too small to converge."""

import csv

import numpy as np
import pytest

from solver.reproduce import runs
from solver.reproduce.models import NAMES, model_named
from tests.paper.paper_models import TINY, briefly, case

SMALL = [text for key, value in TINY.items() for text in (f"--{key.replace('_', '-')}", value)]


def table(folder):
    with (folder / "table.csv").open() as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("name", NAMES)
def test_the_examples_are_the_models_of_the_references(name):
    ours, theirs = model_named(name), case(f"paper-{name.lower()}")
    assert ours.solver.method == "paper"
    assert np.array_equal(*(briefly(model).at([-2, 0.3], -0.7).u for model in (ours, theirs)))


def test_the_table_and_the_figures(command, tmp_path):
    status, out, _ = command("reproduce", "1c", "2A,1A", "--out", tmp_path, *SMALL)
    rows = table(tmp_path)
    assert status == 3 and "NOT CONVERGED" in out
    assert ",".join(rows[0]).startswith("model,method,rmse_u,rmse_strain,steps,seconds,transfer")
    assert [(row["model"], row["method"], row["transfer"]) for row in rows] == [
        ("1A", "paper", ""),
        ("1A", "network", ""),
        ("1A", "trefftz", ""),
        ("1C", "paper", "1A"),
        ("1C", "network", ""),
        ("1C", "trefftz", ""),
        ("2A", "paper", ""),
        ("2A", "network", ""),
        ("2A", "trefftz", ""),
    ]
    assert rows[6]["reference"] == "finite elements"
    for row in rows:
        accurate = float(row["rmse_u"]) < 1e-3, float(row["rmse_strain"]) < 2e-3
        assert accurate == (row["method"] != "paper",) * 2
    figures = {path.name for path in tmp_path.glob("*.png")}
    assert figures == {"figure-2.png", "figure-3.png", "tip.png", "sampling.png"}
    assert "| uniform " in (tmp_path / "table.md").read_text()


def test_an_interrupted_run_goes_on_from_the_models_done(command, tmp_path, monkeypatch):
    monkeypatch.setattr("solver.reproduce.figures.write_models", lambda *_: None)
    train, trained = runs.Runs.train, []

    def interrupted_once(self, name, watch):
        trained.append(name)
        if trained == ["1B", "3A"]:
            raise KeyboardInterrupt
        return train(self, name, watch)

    monkeypatch.setattr(runs.Runs, "train", interrupted_once)
    arguments = "reproduce", "1B", "3A", "--out", tmp_path, *SMALL
    assert command(*arguments)[0] == 130
    first = table(tmp_path)[0]
    assert "kept from an earlier run" in command(*arguments)[1]
    assert trained == ["1B", "3A", "3A"]
    assert table(tmp_path)[0] == first and table(tmp_path)[3]["transfer"] == "1B"

    (tmp_path / "networks" / "3A.safetensors").write_bytes(b"cut short")
    command(*arguments)
    command(*arguments, "--no-transfer")
    assert trained[3:] == ["3A", "3A"] and table(tmp_path)[3]["transfer"] == ""
    command(*arguments, "--seed", 1)
    assert trained[5:] == ["1B", "3A"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["4A"], 'no model "4A"'), (["--method", "fem"], "does not apply"), (["--width", 999], "128")],
)
def test_wrong_arguments_are_refused_before_anything_is_written(
    command, tmp_path, arguments, cause
):
    status, _, error = command("reproduce", *arguments, "--out", tmp_path / "new")
    assert status == 2 and cause in error and not (tmp_path / "new").exists()
