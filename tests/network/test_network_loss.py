"""Each residual is zero on a closed form, and the hand-written derivatives are right."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from solver import Boundary, Fault, Ground, Material
from solver.budget import never_stop
from solver.methods.network import growth
from solver.methods.network.inputs import BornTerms, around_singularity, input_count, on_sphere
from solver.methods.network.law import as_jet, law_of
from solver.methods.network.layout import Layout, Planner
from solver.methods.network.loss import Loss
from solver.methods.network.output_layer import fit_output_layers
from solver.methods.network.residuals import TERMS, sites_of
from solver.methods.neural.gauss_newton import GaussNewton
from solver.methods.neural.network import Architecture
from solver.methods.neural.pool import Pool
from solver.reproduce.closed_forms import CLOSED_FORMS
from solver.reproduce.models import model_named
from tests.network.drawings import layer, section_of, two_faults_and_paint


def loss_of(model):
    """With a network for each region, and one more for a disc."""
    section = section_of(model)
    law, planner = law_of(section), Planner(section)
    pool = Pool.of(section, planner.singularities, never_stop)
    regions = range(len(section.regions))
    centre = np.array([0.4 - 0.6j])
    region = int(section.region_of(centre)[0])
    disc = planner.subdomain(region, region, centre[0], 0.7, centre)
    layout = Layout((*(planner.for_region(k, pool, k)[0] for k in regions), disc))
    born_terms = [BornTerms(law, k, never_stop) for k in regions]
    return Loss(law, growth.fitted(pool, layout, never_stop), layout, born_terms, "cpu", never_stop)


@pytest.mark.parametrize("kind", ["slip", "dip_slip"])
def test_every_residual_is_zero_on_the_closed_form_of_a_half_space(kind):
    faults = [
        Fault(points=[(0, 0), (1, -4), (5, -9)], **{kind: "2 - t"}),
        Fault(points=[(-6, -3), (-7, -8)], end="down", **{kind: -1}),
    ]
    # A formula that does not vary takes the path of one that does.
    rock = [Material(modulus=7), Material(at=(5, -1), modulus="7 + 0 * x", poisson="0.25 + 0 * x")]
    batch = loss_of(layer().replace(faults=faults, materials=rock)).batch
    losses = batch.losses(batch.target)
    assert set(losses) == {*TERMS, "total"} and losses["total"] < 1e-8


def test_every_residual_is_zero_on_the_closed_form_of_two_rocks_side_by_side():
    loss = loss_of(model_named("3A"))
    sites, section = sites_of(loss.law, loss.pool, loss.layout, never_stop), loss.law.section
    residuals = np.zeros(sites.term.shape)
    for networks, sign in zip(sites.networks, (1, -1), strict=True):
        right = section.modulus(sites.z, loss.layout.column("region")[networks]) == 2
        z = sites.z + np.where(right, 1e-12, -1e-12)
        u, gradient = CLOSED_FORMS["3A"](z)
        u -= loss.law.slip_displacement(z, 0)[0, :, 0]  # whose jump is the slip
        # The stress is that of uniform rock with the harmonic mean of the moduli, 4 / 3.
        psi = 4 / 3 * loss.law.unit_field(z)[..., 1:]
        jet = np.dstack([as_jet([(u, gradient)]), psi]) * (networks >= 0)[:, None]
        residuals += sign * np.einsum("ecpo,cpo->pe", sites.coefficients, jet)
    assert set(sites.term.ravel()) == set(range(len(TERMS)))
    assert np.square(residuals).sum() < 1e-10 < 1e-3 < loss.batch.target.square().sum()


def test_the_pool_fills_the_rock_and_its_curves():
    ground = Ground(points=[(-10, 0), (0, 2), (3, -0.1), (10, 0)])
    lens = Boundary(points=[(2, -4), (8, -4), (8, -4.01), (2, -4.01)], closed=True)
    loss = loss_of(
        two_faults_and_paint().replace(
            ground=ground,
            boundaries=[lens],
            materials=[Material(modulus=30), Material(at=(5, -4.005), modulus=3)],
        )
    )
    pool, section = loss.pool, loss.law.section
    areas = [region.polygon.area for region in section.regions]
    assert np.bincount(pool.region, pool.area) == pytest.approx(areas, rel=1e-9)
    assert np.array_equal(section.region_of(pool.z), pool.region.repeat(3))
    assert section.ground.depth(pool.z).min() > 0
    edges = section.edges
    length = pool.along(edges.start, edges.end)[1].sum()
    assert length == pytest.approx(np.abs(edges.end - edges.start).sum())


def test_the_derivatives_of_the_inputs_are_those_of_autograd():
    z = np.random.default_rng(0).normal(0, 1, (50, 2))
    x, y = (torch.tensor(part, requires_grad=True) for part in z.T)
    q = 2 / (1 + (x**2 + y**2) / 1.5**2)
    r = (x**2 + y**2 + 0.1**2).sqrt()
    rise = (r / (r + 0.8)) ** 0.4
    length = 2.6 * rise * 0.8 / (r + 0.8) / r
    cone = 2 * (1 - rise) / (1 - (0.1 / 0.9) ** 0.4)
    offset = z @ [1, 1j]
    ours = on_sphere(offset, 1.5) + around_singularity(offset, 0.4, 0.1, 0.8)
    theirs = q * x / 1.5, q * y / 1.5, q - 1, cone, length * x, length * y
    for (value, gradient), traced in zip(ours, theirs, strict=True):
        along_x, along_y = torch.autograd.grad(traced.sum(), (x, y), retain_graph=True)
        assert value == pytest.approx(traced.detach().numpy())
        assert gradient == pytest.approx((along_x + 1j * along_y).numpy())


@pytest.mark.parametrize("dip_slip", [0, "1 - t / 2"])
def test_the_derivatives_of_the_closed_forms_are_those_of_their_values(dip_slip):
    model = two_faults_and_paint()
    faults = [fault.replace(dip_slip=dip_slip) for fault in model.faults]
    rock = model.materials[0].replace(poisson="0.25 + 0.1 * exp(-depth / 5)")
    section = section_of(model.replace(faults=faults, materials=[rock, model.materials[1]]))
    law, z = law_of(section), np.array([0.5 - 0.3j, -0.2 - 0.25j, -2 - 1j, 0.7 - 0.8j])
    region, step = int(section.region_of(z)[0]), 1e-4
    for jet in (
        BornTerms(law, region, never_stop),
        lambda z: law.slip_field(z, region)[..., law.displacements :],
        lambda z: law.slip_displacement(z, region),
    ):
        slopes = [(jet(z + step * way)[0] - jet(z - step * way)[0]) / (2 * step) for way in (1, 1j)]
        assert np.abs(jet(z)[1:]).max(axis=(0, 1)).min() > 1e-4
        assert jet(z)[1:] == pytest.approx(np.array(slopes), rel=2e-3, abs=1e-4)


@pytest.fixture(scope="module", params=["slip", "dip_slip"])
def problem(request):
    """Three small networks and a batch, in double precision, and its residuals by autograd."""
    loss, rng = loss_of(layer(**{request.param: 1})), np.random.default_rng(0)
    architecture = Architecture(input_count(loss.law), 2, 4, loss.law.outputs)
    batch = loss.draw(loss.chances(np.ones(len(loss.z)), np.full(3, 40)), rng)[0]
    blocks = [
        replace(b, inputs=b.inputs.double(), coefficients=b.coefficients.double())
        for b in batch.blocks
    ]
    batch = replace(batch, blocks=blocks, target=batch.target.double())

    def plain(weights, values):
        *hidden, last = architecture.matrices(weights)
        for matrix in hidden:
            values = torch.tanh(values @ matrix[:, :-1].T + matrix[:, -1])
        return values @ last[:, :-1].T + last[:, -1]

    def residuals(weights):
        total = -batch.target
        for block in blocks:
            own, (values, *tangents) = weights[block.network], block.inputs
            pairs = [
                torch.func.jvp(lambda v, w=own: plain(w, v), (values,), (t,)) for t in tangents
            ]
            jet = torch.stack([pairs[0][0], pairs[0][1], pairs[1][1]])
            parts = (jet * block.coefficients[0]).sum((0, 2))
            total = total.index_add(0, torch.from_numpy(block.rows[0]), parts)
        return total

    weights = torch.from_numpy(rng.normal(0, 0.4, (3, architecture.size)))
    jacobian = torch.func.jacrev(residuals)(weights).flatten(1)
    return architecture, batch, weights, residuals(weights), jacobian


@pytest.mark.parametrize("damping", [(0.5, 0.1, 2.0), (np.inf, np.inf, 0.3)])
def test_the_gauss_newton_direction_is_that_of_autograd(problem, damping):
    architecture, batch, weights, residuals, jacobian = problem
    torch.testing.assert_close(batch.residuals(architecture, weights), residuals)
    inverse = 1 / torch.tensor(damping).double().repeat_interleave(architecture.size)
    last = 0.01 * weights.flip(1).flatten() * (inverse > 0)
    direction = last.view_as(weights).clone()
    optimiser = GaussNewton(architecture, precision=torch.float64)
    optimiser.correct(weights, direction, batch, np.array(damping))
    gram = jacobian * inverse @ jacobian.T
    gram += torch.diag(1 + 3e-6 * gram.diagonal())
    expected = last + inverse * (torch.linalg.solve(gram, residuals - jacobian @ last) @ jacobian)
    torch.testing.assert_close(direction.flatten(), expected, rtol=1e-5, atol=1e-7)


def test_the_output_layers_are_those_of_least_squares(problem):
    architecture, batch, weights, residuals, jacobian = problem
    size, fitted = architecture.outputs * 5, weights.clone()
    after = fit_output_layers(architecture, fitted, batch, np.full(3, 0.1), never_stop)
    design = jacobian.view(len(residuals), 3, -1)[..., -size:].flatten(1)
    normal = design.T @ design
    change = torch.linalg.solve(
        normal + torch.diag(0.1 + 3e-6 * normal.diagonal()), residuals @ design
    )
    torch.testing.assert_close((weights - fitted)[:, -size:].flatten(), change)
    torch.testing.assert_close(after, batch.residuals(architecture, fitted))
