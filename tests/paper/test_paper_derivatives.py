"""The derivatives that are written out by hand agree with autograd."""

import numpy as np
import pytest
import torch

from solver.geometry import build
from solver.methods.neural.gauss_newton import GaussNewton
from solver.methods.neural.network import Architecture, forward
from solver.methods.paper.batch import batches
from solver.methods.paper.loss import Equations
from solver.methods.paper.optimisers import Adam
from solver.methods.paper.polar import Polar, input_jet
from solver.methods.paper.sampling import Sampler
from solver.model.paper import PaperSettings
from tests.paper.paper_models import TINY, everything

ARCHITECTURE = Architecture(inputs=2, layers=3, width=6, outputs=1)


def random_weights(networks):
    size = sum(rows * columns for rows, columns in ARCHITECTURE.shapes)
    return torch.from_numpy(np.random.default_rng(0).normal(0, 0.4, (networks, size)))


def plain_jet(weights, r, theta):
    """The jet of an ordinary tanh network, by nested automatic differentiation."""
    r, theta = (torch.tensor(values, requires_grad=True) for values in (r, theta))
    levelled = torch.where(r < 7.5, r, 7.5 + 4 * torch.atan((r - 7.5) / 4))
    *hidden, last = ARCHITECTURE.matrices(weights)
    values = torch.stack([levelled, theta], dim=-1)
    for matrix in hidden:
        values = torch.tanh(values @ matrix[:, :-1].T + matrix[:, -1])
    u = values @ last[0, :-1] + last[0, -1]

    def slope(of, by):
        return torch.autograd.grad(of.sum(), by, create_graph=True)[0]

    u_r, u_t = slope(u, r), slope(u, theta)
    return torch.stack([u, r * u_r, u_t, r**2 * slope(u_r, r) + r * u_r + slope(u_t, theta)])


@pytest.fixture(scope="module")
def problem():
    """A batch with all seven terms and two networks, and its residuals and Jacobian by autograd."""
    section, rng = build(everything()), np.random.default_rng(0)
    polar = Polar.of(section)
    sampler, equations = (
        Sampler(section, polar, PaperSettings(**TINY)),
        Equations(section, polar, 20),
    )
    window, beyond = [*equations(sampler.window(rng, 1))], [*equations(sampler.beyond(rng, 1))]
    weights = random_weights(2)
    batch = next(batches(window, beyond, weights))

    traced, parts = weights.clone().requires_grad_(), []
    for term, share in [(t, 1) for t in window] + [(t, 0.5) for t in beyond if t.target.size]:
        total = -torch.from_numpy(term.target)
        for side in term.sides:
            for region in (0, 1):
                own = torch.from_numpy(side.coefficients * (side.region == region))
                total = total + (own * plain_jet(traced[region], side.r, side.theta)).sum(0)
        parts.append(share * total[0] / term.target.size**0.5)
    residuals = torch.cat(parts)
    rows = [torch.autograd.grad(one, traced, retain_graph=True)[0].flatten() for one in residuals]
    return batch, weights, residuals.detach(), torch.stack(rows)


def optimiser(kind, weights):
    return kind(ARCHITECTURE, weights.clone(), {}, np.random.default_rng(0), bool)


@pytest.mark.parametrize("components", [1, 3, 4])
def test_the_jet(components):
    r, theta = np.geomspace(0.01, 300, 50), np.linspace(-3, 6, 50)
    weights, inputs = random_weights(1)[0], torch.from_numpy(input_jet(r, theta)[:components])
    jet = forward(ARCHITECTURE.matrices(weights), inputs)[..., 0]
    torch.testing.assert_close(jet, plain_jet(weights, r, theta)[:components].detach())


def test_the_residuals_and_the_gradient_of_the_loss(problem):
    batch, weights, residuals, jacobian = problem
    adam = optimiser(Adam, weights)
    measured = adam.measure(batch)
    torch.testing.assert_close(measured, residuals)
    assert len(batch.losses(measured)) == 7 + 1  # and the total
    torch.testing.assert_close(adam.gradient(batch, measured).flatten(), 2 * residuals @ jacobian)


def test_a_step_of_adam_is_that_of_pytorch(problem):
    batch, weights, residuals, jacobian = problem
    ours, theirs = optimiser(Adam, weights), weights.clone()
    ours.update(batch, ours.measure(batch))
    theirs.grad = (2 * residuals @ jacobian).view_as(theirs)
    torch.optim.Adam([theirs], lr=1e-3, betas=(0.9, 0.999)).step()
    torch.testing.assert_close(ours.weights, theirs)


def test_the_gauss_newton_direction(problem):
    batch, weights, residuals, jacobian = problem
    direction = 0.01 * weights.flip(1)
    last = direction.flatten().clone()
    GaussNewton(ARCHITECTURE, rank=7).correct(weights, direction, batch, np.full(2, 0.1))
    gram = jacobian @ jacobian.T + 0.1 * torch.eye(len(residuals))
    expected = last + torch.linalg.solve(gram, residuals - jacobian @ last) @ jacobian
    torch.testing.assert_close(direction.flatten(), expected, rtol=1e-3, atol=1e-5)


def test_part_of_a_batch_has_those_residuals(problem):
    batch, weights, residuals, _ = problem
    kept = np.arange(1, len(residuals), 3)
    part = batch.only(kept, kept / 10).residuals(ARCHITECTURE, weights)
    torch.testing.assert_close(part, residuals[kept] * torch.from_numpy(kept / 10))
