"""The [solver] table: how a model is solved."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from solver.model.base import Positive, Table, any_case
from solver.model.paper import PaperSettings

Method = Literal["auto", "network", "paper", "fem"]
METHODS: tuple[Method, ...] = get_args(Method)


class Settings(Table):
    method: Annotated[Method, any_case(*METHODS)] = "auto"
    tolerance: Annotated[float, Field(ge=1e-6, le=0.1)] | None = Field(
        None, description="Largest error in u along the ground, as a share of the largest slip"
    )
    seed: int = Field(0, ge=0, lt=2**63, description="Seed of the paper network's random numbers")
    max_seconds: Positive = Field(
        60.0, description="Time budget of the fast network and of finite elements"
    )
    max_megabytes: Positive = Field(
        2000.0, description="Memory budget of the fast network and of finite elements"
    )
    paper: PaperSettings = PaperSettings()

    @property
    def target(self) -> float:
        """The tolerance in force."""
        return self.tolerance or (3e-3 if self.method == "paper" else 1e-3)
