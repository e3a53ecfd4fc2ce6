"""The solve: the right-hand side for a load, and the polynomials that answer it.

The forms are stated in this package's `__init__`. One operator serves any number of loads.
"""

from dataclasses import dataclass

import numpy as np

from solver.arrays import Real
from solver.methods.trefftz.interior import ParticularSolution
from solver.methods.trefftz.operator import Operator
from solver.methods.trefftz.space import Source


@dataclass(frozen=True, eq=False)
class Response:
    """w for some loads, and what it leaves unbalanced. The second axis is the load."""

    coefficients: Real  # (patches, loads, monomials)
    value: Real  # on the sides, but for the part of u_slip that is the same across a face
    traction: Real  # outward, less what is applied
    moments: Real | None  # of the residual in each varying patch
    quadrature_error: Real | float  # in each varying patch, times the modulus


def solve(operator: Operator, source: Source) -> Response:
    """The response to the faults."""
    faces, varying, particular = operator.layout.faces, operator.space.varying, source.particular
    value, traction = source.value[:, None].copy(), source.traction[:, None].copy()
    # In uniform rock, the work of u_slip's stress is that of its traction on the patch's sides.
    force = traction.copy()
    if varying and particular:
        own_value, own_traction = varying.on_sides(particular.coefficients)
        value[varying.side] += own_value
        traction[varying.side] += own_traction
        force[varying.side] = 0
    share, jump = operator.share[:, None], value - faces.opposite(value)
    mean_traction = share * traction - faces.opposite(share * traction)
    force += operator.penalty_force(jump) - mean_traction
    work = _work(operator, force, operator.value) - _work(operator, share * jump, operator.traction)
    if varying and particular:
        work[varying.patch] += particular.work[:, None] @ operator.basis[varying.patch].mT
    return _response(operator, -work, value, traction, particular)


def solve_adjoint(operator: Operator, traction: Real) -> Response:
    """The response to tractions on the ground, of shape (sides, loads, points)."""
    work = _work(operator, traction, operator.value)
    return _response(operator, work, np.zeros_like(traction), -traction, None)


def _work(operator: Operator, density: Real, functions: Real) -> Real:
    """The integral around each patch of each load's density times each of its basis functions."""
    return operator.space.by_patch((density * operator.space.weight[:, None]) @ functions.mT)


def _response(
    operator: Operator,
    right_hand_side: Real,
    value: Real,
    traction: Real,
    particular: ParticularSolution | None,
) -> Response:
    """`value` and `traction` are those on the sides before the basis functions are added."""
    amplitudes = operator.factors.solve(right_hand_side.mT).mT
    coefficients, by_side = amplitudes @ operator.basis, amplitudes[operator.layout.faces.patch]
    moments = None
    if varying := operator.space.varying:
        if particular:
            coefficients[varying.patch] += particular.coefficients
        moments = varying.residual_moments(coefficients[varying.patch], particular)
    value = value + by_side @ operator.value
    support = np.broadcast_to(operator.space.support, operator.space.weight.shape)[:, None]
    return Response(
        coefficients,
        value,
        traction + by_side @ operator.traction + support * value,
        moments,
        particular.quadrature_error[:, None] if particular else 0.0,
    )
