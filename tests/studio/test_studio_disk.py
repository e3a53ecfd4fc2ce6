"""Files that change on disk while the window has them open."""

import json

import numpy as np
import pytest

import resources
import solver
from studio import storage
from tests.fitting.synthetic import arctangent, deep, observing, uniform
from tests.studio.driving import load, press, settle, type_into, wait_until


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "model.toml").write_text(resources.example("locked-fault").read_text())
    return path


def rename(window, name):
    window.activateWindow()
    type_into(window.properties.page.fields.editors["name"], name)


def rename_on_disk(path, name):
    solver.save(solver.load(path).replace(name=name), path)


def test_a_model_without_edits_is_read_again_and_undo_goes_back(window, path):
    window.files.open(path)
    original = window.document.model
    rename_on_disk(path, "Theirs")
    wait_until(lambda: window.document.model.name == "Theirs")
    assert not window.document.modified
    press(window, "Ctrl+Z")
    assert window.document.model == original and window.document.modified


def test_save_without_edits_keeps_a_comment_that_was_just_added_on_disk(window, path):
    window.files.open(path)
    path.write_text(text := "# A new comment\n" + path.read_text())
    press(window, "Ctrl+S")
    assert path.read_text() == text


@pytest.mark.parametrize(
    ("answer", "on_disk", "shown"),
    [
        ("Cancel", "First", "Second"),
        ("Reload", "First", "First"),
        ("Overwrite", "Second", "Second"),
    ],
)
def test_a_second_window_asks_before_it_saves(open_window, answers, path, answer, on_disk, shown):
    first, second = open_window(), open_window()
    for window, name in ((first, "First"), (second, "Second")):
        window.files.open(path)
        rename(window, name)
    press(first, "Ctrl+S")
    answers(answer)
    press(second, "Ctrl+S")
    assert "changed on disk" in answers.seen[0]
    assert (solver.load(path).name, second.document.model.name) == (on_disk, shown)


def test_both_versions_can_be_kept(window, answers, path):
    window.files.open(path)
    rename(window, "Mine")
    rename_on_disk(path, "Theirs")
    answers("Save As…", mine := path.with_name("mine.toml"))
    press(window, "Ctrl+S")
    assert [solver.load(each).name for each in (path, mine)] == ["Theirs", "Mine"]


def test_a_file_that_has_become_unreadable_is_neither_loaded_nor_overwritten(window, answers, path):
    window.files.open(path)
    original = window.document.model
    path.write_text("half = typed")
    answers("Cancel")
    press(window, "Ctrl+S")
    assert window.document.model == original and path.read_text() == "half = typed"


@pytest.mark.parametrize("changed", [False, True])
def test_recovered_work_asks_only_if_the_file_has_changed_since(
    open_window, answers, path, changed
):
    crashed = open_window()
    crashed.files.open(path)
    rename(crashed, "Recovered")
    crashed.workspace.recovery.write()
    settle(crashed)
    (copy,) = storage.folder("recovery").glob("*.json")
    copy.with_stem("orphan").write_text(copy.read_text())
    if changed:
        rename_on_disk(path, "Newer")
    window = open_window()
    answers("Recover", *["Cancel"] * changed)
    window.files.start(None)
    press(window, "Ctrl+S")
    assert solver.load(path).name == ("Newer" if changed else "Recovered")


def test_a_recovery_copy_that_does_not_know_its_file_opens_and_asks(window, answers, path):
    kept = {"path": str(path), "text": path.read_text()}
    (storage.folder("recovery") / "orphan.json").write_text(json.dumps(kept))
    answers("Recover", "Cancel")
    window.files.start(None)
    assert window.document.model == solver.load(path)
    assert not window.files.save()


def test_a_read_only_file_is_not_replaced(window, answers, path):
    window.files.open(path)
    rename(window, "Mine")
    path.chmod(0o444)
    answers("OK")
    press(window, "Ctrl+S")
    assert "read-only" in answers.seen[0]
    assert solver.load(path).name != "Mine" and window.document.modified


def test_changed_observations_are_read_again_and_outdate_the_fit(window, tmp_path):
    def observe(slip):
        x = np.linspace(-40, 40, 16)
        return observing(uniform(deep(10, 8)), tmp_path / "sites.csv", x, arctangent(x, slip, 8), 1)

    load(window, observe(10).replace(fit={"free": ["Main.slip"]}))
    press(window, "F7")
    settle(window)
    assert window.workspace.fitter.current and window.overlay.comparison.chi2 < 1e-3
    observe(30)
    wait_until(lambda: window.overlay.comparison.chi2 > 100)
    assert window.workspace.fitter.current is None and window.results.current
