"""The paper's models, and the variants of 1A behind its two side results."""

from resources import example
from solver.model import Model, load

NAMES = ("1A", "1B", "1C", "2A", "2B", "3A", "3B")
SOURCES = {"1C": "1A", "2B": "2A", "3A": "1B", "3B": "1B"}  # whose weights each starts from

# Faults that end at the tip of 1A.
SHAPES = {
    "1A-dipping": ((-1, 0), (0, -1)),
    "1A-curved": ((0.7, 0), (0.55, -0.45), (0, -1)),
}
UNIFORM = "1A-uniform"


def model_named(name: str) -> Model:
    model = load(example(f"paper-{name[:2].lower()}"))
    if name in SHAPES:
        fault = model.faults[0].replace(points=SHAPES[name], smooth=len(SHAPES[name]) > 2)
        return model.replace(name=name, faults=(fault,))
    return model
