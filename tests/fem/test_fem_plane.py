"""Plane strain by finite elements, and what time asks of them."""

from collections import deque
from dataclasses import replace

import numpy as np
import pytest

from solver import solve
from solver.budget import Budget, OutOfTime
from solver.geometry import build
from solver.methods import fem
from solver.methods.contract import Job
from solver.time.rock import at_laplace_variable
from solver.verification import verify
from tests.time.test_time_physics import layer_on_fluid, upright
from tests.trefftz.test_trefftz_dip_slip import X, freund_barnett, layered, model, motion


def job(section, seconds=np.inf, **keys):
    return Job(section, section.model.solver, Budget(seconds), **keys)


@pytest.mark.parametrize("poisson", [0.0, 0.5 - 1e-9])
def test_an_endless_thrust_has_the_textbook_profile_however_incompressible_the_rock(poisson):
    section = build(model({"points": [(2, -8), (6, -12)], "end": "straight", "dip_slip": 1}))
    rock = (replace(section.poisson_regions[0], base=1 / (1 - poisson)),)
    section = replace(section, in_plane=True, unrelaxed=section, poisson_regions=rock)
    last = deque(fem.run(job(section)), maxlen=1)[0]
    ux, uy = last.field.evaluate(section.in_rock(section.frame.scaled(X + 0j))).displacement
    assert last.converged
    assert last.details["triangles"] < 3000  # elements that lock need many more
    assert ux + 1j * uy == pytest.approx(freund_barnett(45, 2, 8), abs=last.error_estimate)


def test_verify_checks_oblique_slip_under_a_varying_poissons_ratio():
    fault = {"points": [(0, 0), (8, -8)], "slip": "1 - t**2", "dip_slip": "2 - 2 * t**2"}
    check = verify(solve(layered(fault, poisson="0.45 - 0.08 * depth"), tolerance=5e-3))
    assert check.other.method == "fem"
    assert check.other.converged
    assert 0 < check.difference <= check.allowed


@pytest.fixture(scope="module")
def viscous():
    return build(layer_on_fluid(upright()), 1e-2)


def test_on_one_mesh_the_solution_is_smooth_in_the_moduli(viscous):
    first = next(fem.run(job(at_laplace_variable(viscous, 1e-3)))).field
    jobs = (job(at_laplace_variable(viscous, 0.1 + 1e-5 * k)) for k in range(4))
    fields = [next(first.on_same_mesh(each)).field for each in jobs]
    u = [field.evaluate(np.array([0.3 - 0.1j, -40 - 2j])).displacement for field in fields]
    assert all(field.mesh is first.mesh for field in fields)
    assert np.abs(np.diff(u, 3, axis=0)).max() < 1e-11 < 1e-7 < np.abs(u[1] - u[0]).max()


def test_it_stops_at_once_if_the_other_solves_cannot_fit_the_budget(viscous):
    with pytest.raises(OutOfTime):
        next(fem.run(job(at_laplace_variable(viscous, 1.0), seconds=600, solves=10**6)))


def test_a_viscous_result_that_falls_short_says_why():
    relaxing = layer_on_fluid(upright(), years=[0, 3])
    solution = solve(relaxing, method="fem", tolerance=2e-5, max_megabytes=1.0)
    assert not solution.converged
    assert solution.error_estimate > 2e-5
    assert "memory" in solution.progress.note


def two_quarters(fault, end, left, right):
    contact = {"points": [(3, 0), (13, -2)], "end": end}
    return model(fault, boundaries=[contact], materials=[left, {"at": (40, -1), **right}])


def test_the_far_box_suits_the_slow_decay_beside_an_endless_contact():
    thrust = {"points": [(0, 0), (8, -8)], "dip_slip": [(0, 1), (1, 0)]}
    rock = two_quarters(thrust, "down", {"modulus": 30}, {"modulus": 0.3, "poisson": 0.49})
    solution = solve(rock, method="fem", tolerance=3e-3)
    frame = solution.section.frame
    remote = motion(solution.at(frame.length * frame.reach * np.array([-0.25, -0.03, 0.03, 0.25])))
    assert np.abs(remote).max() <= solution.section.far_box_error <= 0.05 * 3e-3


def test_the_rock_beside_a_slanting_endless_boundary_keeps_its_modulus():
    fault = {"points": [(0, 0), (0, -8)], "slip": "1 - t**2"}
    rock = two_quarters(fault, "straight", {"modulus": 1}, {"modulus": 100})
    assert verify(solve(rock, method="fem")).agrees
