from pathlib import Path

import numpy as np
import pytest

from solver import Fault, InputError, Stroke, load, save
from solver.model import dumps, formula, limits, loads, paint
from solver.model.grid import read_grid

CASES = Path(__file__).parents[1] / "cases"
COMMENTED = """\
# Carrizo, after the field trip
format = 2
name = "Two strands"  # working title

[units]
length = "km"  # not metres
slip = "m"

# The main strand
[[faults]]
name = "Main"
points = [[0, 0], [0, -10.50]]  # from the trench
slip = 2  # the 1857 offset

# The splay
[[faults]]
points = [[5, 0], [1, -6]]
slip = 1  # a guess

# Rock
[[materials]]
modulus = 30  # granite
"""


def comments(text):
    return [line.partition("#")[2].strip() for line in text.splitlines() if "#" in line]


def test_an_unchanged_model_is_saved_to_the_letter(tmp_path):
    (tmp_path / "a.toml").write_text(COMMENTED)
    save(load(tmp_path / "a.toml"), tmp_path / "b.toml")
    assert (tmp_path / "b.toml").read_text() == COMMENTED


def test_an_edit_keeps_every_comment_and_the_spelling_of_other_values():
    model = loads(COMMENTED)
    main, splay = model.faults
    edited = model.replace(faults=(main.replace(slip="3 * t"), splay.replace(smooth=True)))
    text = dumps(edited)
    assert loads(text) == edited
    assert comments(text) == comments(COMMENTED)
    assert "-10.50" in text


def test_comments_stay_with_their_objects_when_others_come_and_go():
    model = loads(COMMENTED)
    main, splay = model.faults
    added = Fault(points=[(9, 0), (9, -1)], slip=1)
    for faults in [(main,), (splay,), (main, added, splay), (main, splay, added), (splay, main)]:
        text = dumps(model.replace(faults=faults))
        assert loads(text).faults == faults
        assert ("a guess" in text) == ("The splay" in text) == (splay in faults)
        assert ("the 1857 offset" in text) == (main in faults)
        assert "# Rock\n[[materials]]" in text


def test_deleting_the_last_fault_keeps_the_next_table_s_comment():
    text = dumps(loads(COMMENTED).replace(faults=()))
    assert loads(text).faults == ()
    assert "# Rock\n[[materials]]" in text


@pytest.mark.parametrize("path", sorted(CASES.rglob("*.toml")), ids=lambda path: path.stem)
def test_a_model_written_afresh_in_another_folder_is_the_same(path, tmp_path):
    model = load(path)
    fresh = type(model)(**model.model_dump())
    save(fresh, tmp_path / "copy.toml")
    assert load(tmp_path / "copy.toml") == model


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("slip = 2", "slpi = 2", ['Fault "Main"', '"slpi"', 'Did you mean "slip"']),
        ("length =", "lenght =", ["units", 'Did you mean "length"']),
        ("[1, -6]", "[1, nan]", ["Fault 2", "entry 2", "finite"]),
        ("[1, -6]", "[1]", ["Fault 2", "entry 2", "two numbers"]),
        ("[1, -6]", "[1, -6, 2]", ["Fault 2", "entry 2", "two numbers"]),
        ("modulus = 30", "modulus = true", ["Material 1", "modulus", "number"]),
        ("[[materials]]", "[materials]", ["[[materials]]"]),
        ('"km"', '"miles"', ["units.length", "'km' or 'm'"]),
        ("format = 2", "format = 3", ["format 3", "Update"]),
        ("format = 2", "", ["format = 2"]),
        ("modulus = 30  # granite\n", "modulus = [[0,", ["cut off"]),
        ("modulus = 30", "modulus = 30,5", ["line", "decimals with a point"]),
        ("modulus = 30", "modulus = 30 + depth", ["line", "quotation marks"]),
        ("modulus = 30", r'modulus = { grid = "C:\Users\a.csv" }', ["line", "path with /"]),
        ("modulus = 30", "modulus = { grid = 3 }", ["modulus.grid", "file's name"]),
        ('"km"', "“km”", ["line", "curly quotes"]),
        ("slip = 2", "slip = 2\ndip = 80", ['"dip"', "The keys here are name, points"]),
        ("format = 2", "format = true", ["format = 2"]),
    ],
)
def test_a_wrong_file_gets_one_message_with_place_and_cause(old, new, words):
    with pytest.raises(InputError) as caught:
        loads(COMMENTED.replace(old, new))
    assert len(caught.value.problems) == 1
    assert all(word in str(caught.value) for word in words), caught.value


def test_a_file_from_windows_with_units_in_any_case_is_the_same_model(tmp_path):
    text = COMMENTED.replace('"km"', '"KM"').replace("\n", "\r\n")
    (tmp_path / "a.toml").write_bytes(text.encode("utf-8-sig"))
    assert load(tmp_path / "a.toml") == loads(COMMENTED)


def test_too_many_points_are_refused_with_the_limit():
    points = str([[0, -k] for k in range(limits.CURVE_POINTS + 1)])
    with pytest.raises(InputError, match="limit of 50,000"):
        loads(COMMENTED.replace("[[5, 0], [1, -6]]", points))


@pytest.mark.parametrize(
    "text",
    [
        "depth.tofile('x')",
        "__import__('os')",
        "[x for x in y]",
        "(lambda: 1)()",
        "'a' * 99",
        "sin",
        "sin(x, y)",
        "min(x, key=y)",
        "x if y else 1",
        "x ^ 2",
        "1,5",
        "2(x)",
        "t",
        "-" * 1999 + "1",
        "1" * 999,
        "",
    ],
)
def test_a_formula_can_only_do_arithmetic(text):
    with pytest.raises(formula.FormulaError):
        formula.parse(text, formula.MODULUS_VARIABLES)


def test_formulas_compute_on_arrays_and_overflow_at_once():
    x = np.array([1.0, 4.0])
    law = formula.parse("max(sqrt(x), 1.5, -y) ** 2 / 2 + cos(pi)", formula.MODULUS_VARIABLES)
    assert law(x=x, y=x, depth=x) == pytest.approx([0.125, 1])
    tower = formula.parse("9**9**9**9", formula.MODULUS_VARIABLES)
    assert np.isinf(tower(x=x, y=x, depth=x)).all()


def test_a_comment_in_a_formula_does_not_hide_the_next_line():
    law = formula.parse("30  # granite\n + depth  # compaction", formula.MODULUS_VARIABLES)
    assert law(x=np.zeros(1), y=np.zeros(1), depth=np.array([5.0])) == [35]


@pytest.mark.parametrize(("name", "cause"), [("a" * 300, "cannot be read|no such"), ("", "folder")])
def test_a_grid_that_is_no_file_is_explained(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        read_grid(tmp_path / name, None)


def write_grid(path, rows):
    path.write_text("x,y,modulus\n" + "".join(f"{x},{y},{mu}\n" for x, y, mu in rows))
    return path


def test_a_grid_is_bicubic_in_the_logarithm_and_keeps_its_edge_values(tmp_path):
    def law(x, y):
        return np.exp(0.01 * x**3 + 0.1 * x * y)

    rows = [(x, y, law(x, y)) for y in (0, -1, -3, -4) for x in (5, 0, 1, 2, 3)]
    grid = read_grid(write_grid(tmp_path / "g.csv", rows), None)
    assert grid(np.array([2.5 - 2j, 9 - 9j])) == pytest.approx([law(2.5, -2), law(5, -4)])


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([(0, 0, 1), (1, 0, 1), (0, -1, 1)], "no row has x = 1, y = -1"),
        ([(0, 0, 1), (1, 0, -2)], "line 3: the modulus must be positive"),
        ([(0, 0, 1), (0, 0, 2)], "line 3: this x and y already"),
    ],
)
def test_a_wrong_grid_names_the_place(tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        read_grid(write_grid(tmp_path / "g.csv", rows), None)


def test_rounding_noise_does_not_split_a_line_of_a_grid(tmp_path):
    rows = [(0, 0, 1), (0.3, 0, 2), (0, -1, 3), (0.1 + 0.2 + 1e-15, -1, 4)]
    assert read_grid(write_grid(tmp_path / "g.csv", rows), None).x.tolist() == [0, 0.3]


def test_paint_reaches_its_target_on_the_path_and_stops_at_the_radius():
    z = np.array([0, 5, 10, 5 + 2.001j, -2.001], complex)
    rock = np.full(5, 30.0)
    stroke = Stroke(points=[(0, 0), (10, 0)], radius=2, modulus=3)
    assert paint.painted(rock, z, [stroke]) == pytest.approx([3, 3, 3, 30, 30], rel=1e-3)
    half = stroke.replace(strength=0.5)
    assert paint.painted(rock, z, [half])[1] == pytest.approx(90**0.5, rel=1e-3)
    eraser = Stroke(points=[(5, 0)], radius=1)
    assert paint.painted(rock, z, [stroke, eraser])[:2] == pytest.approx([3, 30], rel=1e-3)
