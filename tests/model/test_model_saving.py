"""Edits to files in each of TOML's spellings keep the data and the comments."""

import itertools
import re

import pytest

from solver.errors import InputError
from solver.model import Fault, Fit, Observations, Settings, dumps, loads, save

HEADERS = """format = 2

[ground]
points = [
  [-40, 0],  # west
  [0, 0],  # trace
  [40, 0],
]

[solver.paper]
layers = 3  # as in the paper

# ---- Faults ----

# Above A
[[faults]]
name = "A"
points = [[0, 0], [0, -10]]
smooth = true  # beside A
slip = 1
# Below A

# Rock
[[materials]]
modulus = 30

# Above B
[[faults]]
name = "B"
points = [[5, 0], [5, -10]]
slip = 2

# The end
"""
DOTTED = """format = 2
solver.method = "fem"  # to check
fit.patches = 4
ground.points = [[-40, 0], [0, 0], [40, 0]]  # level
solver.tolerance = 0.01
""" + HEADERS[HEADERS.index("# ---- Faults") :]
INLINE = """format = 2
solver = { method = "fem" }  # to check
ground = { points = [[-40, 0], [0, 0], [40, 0]] }
fit = { patches = 4 }
faults = [
  { name = "A", points = [[0, 0], [0, -10]], slip = 1, smooth = true },  # beside A
  { name = "B", points = [[5, 0], [5, -10]], slip = 2 },  # beside B
]
materials = [{ modulus = 30 }]  # granite
"""
EDITS = [
    lambda m: m.replace(faults=[f.replace(smooth=False, slip=7) for f in m.faults]),
    lambda m: m.replace(faults=[Fault(points=[(9, 0), (9, -1)], slip=1), *m.faults]),
    lambda m: m.replace(ground={"points": [(-40, 1), (0, 0), (40, 0), (50, 2)]}),
    lambda m: m.replace(solver=Settings()),
    lambda m: m.replace(solver=Settings(method="paper", paper={"width": 7})),
    lambda m: m.replace(fit=Fit(bounds=[{"parameter": "A.slip", "min": 0}])),
]


@pytest.mark.parametrize(
    "text",
    [HEADERS, HEADERS.replace("\n", "\r\n"), DOTTED, INLINE],
    ids=["headers", "crlf", "dotted", "inline"],
)
def test_edits_that_delete_nothing_keep_every_comment(text):
    model = loads(text)
    for first, second in itertools.product(EDITS, repeat=2):
        edited = second(first(model))
        saved = dumps(edited)
        assert loads(saved) == edited
        assert sorted(re.findall("#[^\r\n]*", saved)) == sorted(re.findall("#[^\r\n]*", text))


def test_comments_move_with_their_object():
    model = loads(HEADERS)
    saved = dumps(model.replace(faults=model.faults[::-1]))
    assert '# Above A\n[[faults]]\nname = "A"' in saved
    assert "slip = 1\n# Below A\n" in saved
    assert '# Above B\n[[faults]]\nname = "B"' in saved


def test_a_deleted_object_takes_only_its_own_comments():
    saved = dumps(loads(HEADERS).replace(faults=()))
    kept = ["# west", "# trace", "# as in the paper", "# ---- Faults ----", "# Rock", "# The end"]
    assert re.findall("#.*", saved) == kept


def test_a_read_only_file_is_not_replaced(tmp_path, command):
    (path := tmp_path / "model.toml").write_text(HEADERS)
    path.chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        save(loads(HEADERS).replace(name="Changed"), path)

    (source := tmp_path / "source.toml").write_text('format = 2\nunits = {length="km", slip="m"}')
    (relief := tmp_path / "relief.csv").write_text("x (km),elevation (km)\n-9,0\n0,1\n9,0\n")
    status, _, message = command("add", "relief", relief, "--to", source, "--out", path)
    assert status and "read-only" in message
    assert path.read_text() == HEADERS


def test_a_model_is_not_saved_over_a_file_that_it_links_to(tmp_path):
    (data := tmp_path / "sites.csv").write_text("x,u,sigma\n")
    (alias := tmp_path / "alias.toml").symlink_to(data)
    for path in (data, alias):
        with pytest.raises(InputError, match="reads this file"):
            save(loads(HEADERS).replace(observations=[Observations(file=data)]), path)
    assert data.read_text() == "x,u,sigma\n"
