"""The hidden layer that every patch has.

In a patch's own coordinates (s, t), each within [-1, 1] and t across its short side, the neurons
are the products s^i t^j with i + j <= DEGREE, in order of rising degree. The harmonic modes are
the combinations Re and Im of (s + i aspect t)^k, which solve the equation in uniform rock.
"""

from math import comb

import numpy as np
import torch
from torch import Tensor

from solver.arrays import Real

DEGREE = 8
I, J = np.array([(k - j, j) for k in range(DEGREE + 1) for j in range(k + 1)]).T  # noqa: E741
COUNT = len(I)
MODES = 2 * DEGREE + 1
LOW = int((I + J <= DEGREE - 2).sum())  # as many neurons as their Laplacians span
FREE = torch.from_numpy(np.flatnonzero(J >= 2))  # LOW neurons that can give any Laplacian

_index = {(i, j): n for n, (i, j) in enumerate(zip(I.tolist(), J.tolist(), strict=True))}
_BELOW_S = torch.tensor([_index.get((i - 1, j), 0) for i, j in _index])
_BELOW_T = torch.tensor([_index.get((i, j - 1), 0) for i, j in _index])
_I, _J = torch.from_numpy(I), torch.from_numpy(J)
_MODE = np.maximum(2 * (I + J) - 1 + J % 2, 0)  # the one harmonic mode that each neuron is part of
_BINOMIAL = np.array([comb(i + j, j) * (-1) ** (j // 2) for i, j in _index])


def tensor(values: np.ndarray) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(values))


def powers(s: Real, degree: int = DEGREE) -> Tensor:
    """s^0 ... s^degree, along a new first axis."""
    result = np.empty((degree + 1, *s.shape))
    result[0], result[1] = 1, s
    for k in range(2, degree + 1):
        np.multiply(result[k - 1], result[1], out=result[k])
    return torch.from_numpy(result)


def activations(frames: Real) -> Tensor:
    """The neurons at rows of points, then a d/ds + b d/dt of them at the same points.

    `frames` holds s, t, a and b. The result has the shape (rows, COUNT, 2 * points).
    """
    result = torch.empty(COUNT, 2, *frames.shape[1:], dtype=torch.float64)
    value, slope = result.unbind(1)
    value[0], slope[0] = 1, 0
    xs, ts, ds, dt = tensor(frames)
    for k in range(1, DEGREE + 1):
        below, first, last = k * (k - 1) // 2, k * (k + 1) // 2, k * (k + 3) // 2
        torch.mul(result[below:first], xs, out=result[first:last])
        torch.mul(result[first - 1], ts, out=result[last])
        slope[first:last].addcmul_(value[below:first], ds)
        slope[last].addcmul_(value[first - 1], dt)
    return _by_row(result)


def harmonic_modes(aspect: Real) -> Tensor:
    """Each patch's modes as weights of the neurons, of shape (patches, COUNT, MODES)."""
    modes = np.zeros((len(aspect), COUNT, MODES))
    modes[:, np.arange(COUNT), _MODE] = _BINOMIAL * powers(aspect**2).numpy()[J // 2].T
    return torch.from_numpy(modes)


def harmonic_activations(frames: Real, aspect: Real) -> Tensor:
    """Like `activations`, but of the harmonic modes, which complex powers give more cheaply."""
    s, t, along_s, along_t = frames
    aspect = np.repeat(aspect, s.shape[1]).reshape(s.shape)
    z, step = s + 1j * (aspect * t), along_s + 1j * (aspect * along_t)
    result = np.empty((MODES, 2, *s.shape))
    result[0, 0], result[0, 1] = 1, 0
    power = np.stack([z, step])  # z^k, and its derivative
    for k in range(1, DEGREE + 1):
        result[2 * k - 1] = power.real
        np.divide(power.imag, aspect, out=result[2 * k])
        np.multiply(power[0], (k + 1) * step, out=power[1])
        power[0] *= z
    return _by_row(torch.from_numpy(result))


def _by_row(features: Tensor) -> Tensor:
    return features.permute(2, 0, 1, 3).flatten(2).contiguous()


def _pairs(power: np.ndarray, di: int, dj: int) -> tuple[Tensor, Tensor]:
    i, j = (
        (I[:, None] + I - di).clip(0, 2 * DEGREE - 2),
        (J[:, None] + J - dj).clip(0, 2 * DEGREE - 2),
    )
    return tensor((i * (2 * DEGREE - 1) + j).ravel()), tensor(1.0 * np.outer(power, power).ravel())


_SS, _TT = _pairs(I, 2, 0), _pairs(J, 0, 2)


def stiffness(moments: Tensor, half_s: Tensor, half_t: Tensor) -> Tensor:
    """The integrals of mu grad(neuron) . grad(neuron), from those of mu s^i t^j."""
    flat = moments.flatten(1).T.contiguous()
    result = (flat / half_s**2).index_select(0, _SS[0]).mul_(_SS[1][:, None])
    result.addcmul_((flat / half_t**2).index_select(0, _TT[0]), _TT[1][:, None])
    return result.T.contiguous().view(-1, COUNT, COUNT)


def work(along_s: Tensor, along_t: Tensor) -> Tensor:
    """The integrals of f_s d/ds + f_t d/dt of each neuron, from the moments of f_s and f_t."""
    return _I * along_s[:, _I[_BELOW_S], _J[_BELOW_S]] + _J * along_t[:, _I[_BELOW_T], _J[_BELOW_T]]


def derivatives(weights: Tensor) -> tuple[Tensor, Tensor]:
    """The weights of d/ds and of d/dt of an output."""
    zero = torch.zeros_like(weights)
    return zero.index_add(1, _BELOW_S, weights * _I), zero.index_add(1, _BELOW_T, weights * _J)


def output(weights: Tensor, s: Real, t: Real) -> Tensor:
    """Outputs for weights of shape (rows, n, COUNT) at points of shape (rows, points)."""
    rows, count, size = *weights.shape[:2], DEGREE + 1
    square = weights.new_zeros(rows, count, size, size)
    square[:, :, _I, _J] = weights
    inner = square.view(rows, count * size, size) @ powers(t).transpose(0, 1)
    return inner.view(rows, count, size, -1).mul_(powers(s).transpose(0, 1)[:, None]).sum(2)
