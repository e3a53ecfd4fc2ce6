import numpy as np
import pytest

from solver.model import formula

FORMULAS = [
    "3 - x * y + x / 4",
    "-abs(x - 0.3) + min(x, y, 0.1) * max(x, -y)",
    "sin(3 * x) * cos(pi * y)",
    "tan(x + y)",
    "exp(-((x - 0.2) / 0.01)**2) - tanh(y) + atan(x * y)",
    "sqrt(x) + log(y)",
    "x**3 + y**-2 + 2**x + abs(x)**y + x**0.5",
    "1 / (x - y)",
]


def cells(rng, width):
    low = rng.uniform(-2, 2, (2, 400))
    high = low + width * rng.random(low.shape)
    x, y = low[..., None] + (high - low)[..., None] * rng.random((*low.shape, 200))
    return {"x": (low[0], high[0]), "y": (low[1], high[1])}, x, y


@pytest.mark.parametrize("text", FORMULAS)
@pytest.mark.parametrize("width", [0.01, 1, 5])
def test_the_bounds_hold_every_value(text, width):
    law = formula.parse(text, ("x", "y"))
    intervals, x, y = cells(np.random.default_rng(0), width)
    (low, high), values = law.bounds(**intervals), law(x=x, y=y)
    defined = np.isfinite(values)
    assert defined.any()
    assert ((low[:, None] <= values) & (values <= high[:, None]))[defined].all()


@pytest.mark.parametrize("text", FORMULAS)
def test_the_bounds_close_in_on_the_value(text):
    law = formula.parse(text, ("x", "y"))
    intervals, x, y = cells(np.random.default_rng(1), 1e-9)
    values = law(x=x, y=y)[:, 0]
    defined = np.isfinite(values)
    for bound in law.bounds(**intervals):
        assert bound[defined] == pytest.approx(values[defined], rel=1e-4, abs=1e-6)
