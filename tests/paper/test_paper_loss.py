"""Every residual vanishes on exact solutions, and only on them."""

import numpy as np
import pytest

from solver import Material
from solver.geometry import build
from solver.methods.paper.loss import Equations
from solver.methods.paper.polar import HORIZON, Polar
from solver.methods.paper.sampling import Sampler
from solver.model.paper import PaperSettings
from solver.reproduce.closed_forms import CLOSED_FORMS
from tests.paper.paper_models import case, everything, ground_reference, with_fault

FAULT_TERMS = {"PDE", "DS-u", "DS-T", "FS"}


def setting(model, **paper):
    section = build(model, 1e-5)
    polar = Polar.of(section)
    return section, polar, Sampler(section, polar, PaperSettings(**paper))


def worst_residuals(model, exact):
    """`exact(z, theta)` gives u and its gradient at unscaled points; the rest is by differences."""
    section, polar, sampler = setting(model)
    rng, worst = np.random.default_rng(1), {}
    for points in (sampler.window(rng, 1), sampler.beyond(rng, 1)):
        for term in Equations(section, polar)(points):
            total = -term.target
            for side in term.sides:
                radial = 1j * np.exp(-1j * side.theta)
                z = section.frame.unscaled(polar.tip + side.r * radial)
                u, gradient = exact(z, side.theta)
                turned = side.r * gradient * radial.conj()
                h = 1e-6 * side.r
                east, west, north, south = (
                    exact(z + h * k, side.theta)[1] for k in (1, -1, 1j, -1j)
                )
                laplacian = ((east - west).real + (north - south).imag) / (2 * h)
                jet = np.stack([u, turned.real, -turned.imag, side.r**2 * laplacian])
                total = total + (side.coefficients * jet).sum(axis=0)
            worst[term.term] = max(worst.get(term.term, 0), np.abs(total).max(initial=0))
    return worst


@pytest.mark.parametrize("name", CLOSED_FORMS)
def test_closed_forms_agree_with_the_finite_element_references(name):
    table = ground_reference(f"paper-{name.lower()}")
    assert CLOSED_FORMS[name](table["x"] + 0j)[0] == pytest.approx(table["u"], abs=2e-5)


@pytest.mark.parametrize("name", CLOSED_FORMS)
def test_each_residual_vanishes_on_the_closed_form(name):
    worst = worst_residuals(case(f"paper-{name.lower()}"), lambda z, _: CLOSED_FORMS[name](z))
    assert set(worst) == FAULT_TERMS | ({"MB-u", "MB-T"} if name[0] == "3" else set())
    assert max(worst.values()) < 1e-4


@pytest.mark.parametrize(
    ("model", "field", "broken"),
    [("1c", "1A", {"DS-u"}), ("3a", "1B", {"DS-T", "MB-T"}), ("3b", "1B", {"MB-T"})],
)
def test_the_wrong_field_breaks_just_the_terms_that_it_should(model, field, broken):
    worst = worst_residuals(case(f"paper-{model}"), lambda z, _: CLOSED_FORMS[field](z))
    assert {term for term, size in worst.items() if size > 1e-3} == broken


def test_equilibrium_holds_the_slope_of_the_modulus():
    def exact(z, _):  # mu grad u is constant where mu = 3 + tanh(x)
        return np.zeros(z.shape), 1 / (3 + np.tanh(z.real)) / (1 + HORIZON) + 0j

    uniform = with_fault([(0, 0), (0, -1)])
    graded = uniform.replace(materials=[Material(modulus="3 + tanh(x)")])
    assert worst_residuals(graded, exact)["PDE"] < 1e-5 * worst_residuals(uniform, exact)["PDE"]


@pytest.mark.parametrize(
    "model",
    [
        with_fault([(0, 0), (1.5, -1)]),
        with_fault([(0, -1), (-0.8, -0.6), (-1.5, 0.3)], smooth=True),
        with_fault([(0, -1), (1, -2)], end="down"),
        with_fault([(-1, -1), (0, -1)], start="left"),
        with_fault([(0, -1), (1, -1)], end="right"),
    ],
)
def test_with_uniform_slip_the_field_is_the_angle_about_the_tip_and_its_image(model):
    section, polar, _ = setting(model)
    tip = section.frame.unscaled(polar.tip)
    sense = -1 if section.faults[0].ends[1] == "tip" else 1

    def exact(z, theta):
        u = theta + np.angle(1j * (z - tip.conjugate()))
        gradient = 1j / np.conj(z - tip.conjugate()) - 1j / np.conj(z - tip)
        return sense * u / (2 * np.pi), sense * gradient / (2 * np.pi)

    worst = worst_residuals(model, exact)
    assert set(worst) == FAULT_TERMS
    assert max(worst.values()) < 1e-4


def test_theta_jumps_across_the_fault_and_nowhere_else():
    section, polar, sampler = setting(everything())
    fault = sampler.grids().fault
    left, right = (polar(fault.z + side * fault.normal)[1] for side in (1e-8, -1e-8))
    assert np.abs(left - right) == pytest.approx(2 * np.pi, abs=1e-4)

    x = np.linspace(-5, 5, 4001)
    ground = x + 1j * section.ground.height(x)
    jumps = np.abs(np.diff(polar(ground)[1])) > 0.01
    assert x[:-1][jumps] == pytest.approx(section.faults[0].ends_of_kind("trace")[0].real, abs=3e-3)


def test_points_lie_where_they_belong():
    section, polar, sampler = setting(everything(), rock_points=100, ground_points=20)
    rng = np.random.default_rng(0)
    inside, beyond = sampler.window(rng, 3), sampler.beyond(rng, 3)
    assert inside.rock.shape == (3, 100) and inside.ground.z.shape == (3, 20)
    assert polar.in_window(inside.rock).all() and not polar.in_window(beyond.rock).any()
    for points in (inside, beyond, sampler.grids()):
        assert (section.ground.depth(points.rock) > 0).all()
        assert section.ground.depth(points.ground.z) == pytest.approx(0, abs=1e-9)
        assert section.frame.unscaled(points.boundary.z).imag == pytest.approx(-5, abs=1e-5)
    assert len(np.unique(inside.rock)) == 300


def test_concentrated_points_gather_at_the_fault_and_uniform_ones_do_not():
    def share(sampling):
        sampler = setting(case("paper-1a"), sampling=sampling)[2]
        z = sampler.window(np.random.default_rng(0), 40).rock
        return np.mean((np.abs(z.real) < 1) & (z.imag > -2))

    assert share("uniform") == pytest.approx(4 / 50, rel=0.1)
    assert share("concentrated") > 0.4


def test_the_validation_grids_have_the_papers_spacing():
    grids = setting(case("paper-3a"))[2].grids()
    assert grids.rock.size == 100 * 50
    assert np.diff(grids.ground.z) == pytest.approx(0.01, rel=0.01)
    # Where the fault runs along the boundary, its terms replace the boundary's.
    assert grids.boundary.z.size == 100 and grids.boundary.z.imag.min() > -1
