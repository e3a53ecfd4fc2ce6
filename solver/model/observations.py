"""The [[observations]] and [fit] tables."""

from pydantic import Field

from solver.model.base import LinkedFile, Number, Table


class Observations(Table):
    file: LinkedFile
    sigma_floor: Number = Field(0.0, ge=0, description="Added in quadrature to each sigma")


class Fit(Table):
    free: tuple[str, ...] = ()
