"""Edits to files in each of TOML's spellings keep the data and the comments."""

import itertools
import re

import pytest

from solver.model import Fault, Fit, Settings, dumps, loads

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
