"""Collecting a model's problems, each with its object and position."""

from solver.errors import Problem
from solver.model.schema import Model, describe

Y_IS_UP = "y points up, so a depth is a negative y."
ABOVE_GROUND = f"lies wholly above the ground. {Y_IS_UP}"


class Findings:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.problems: list[Problem] = []

    def name(self, table: str, index: int | None) -> str:
        name = "" if index is None else getattr(getattr(self.model, table)[index], "name", "")
        return describe(table, index, name)

    def add(
        self, table: str, index: int | None, cause: str, at: tuple[float, float] | None = None
    ) -> None:
        """`cause` follows the object's name, and "{at}" in it stands for the position."""
        if at is not None:
            at = (float(at[0]), float(at[1]))
            cause = cause.replace("{at}", f"({at[0]:.6g}, {at[1]:.6g})")
        joint = "" if cause.startswith(":") else " "
        self.problems.append(Problem(f"{self.name(table, index)}{joint}{cause}", table, index, at))

    def raise_any(self) -> None:
        if self.problems:
            raise self.model.error(*self.problems)
