"""The polynomials of one patch.

In the patch's own coordinates (s, t), each within [-1, 1] and t across its short side, a polynomial
is a sum of the monomials s^i t^j with i + j <= DEGREE, in order of rising degree. The harmonic
polynomials, Re and Im of (s + i aspect t)^k, are those that are in equilibrium in uniform rock.
"""

from math import comb

import numpy as np

from solver.arrays import Index, Real

DEGREE = 8
I, J = np.array([(k - j, j) for k in range(DEGREE + 1) for j in range(k + 1)]).T  # noqa: E741
COUNT = len(I)
HARMONICS = 2 * DEGREE + 1
TESTS = COUNT - HARMONICS  # the first so many monomials span the Laplacians of all
DEPENDENT = np.flatnonzero(J >= 2)  # as many monomials, which between them give any Laplacian

_NUMBER = {(i, j): n for n, (i, j) in enumerate(zip(I.tolist(), J.tolist(), strict=True))}
# The coefficients of a polynomial, times one of these, are those of its derivative along s or t.
DERIVATIVES = np.zeros((2, COUNT, COUNT))
for (_i, _j), _n in _NUMBER.items():
    DERIVATIVES[0, _n, _NUMBER.get((_i - 1, _j), 0)] = _i
    DERIVATIVES[1, _n, _NUMBER.get((_i, _j - 1), 0)] = _j
_HARMONIC = np.maximum(2 * (I + J) - 1 + J % 2, 0)  # the one harmonic that a monomial is part of
_BINOMIAL = np.array([comb(i + j, j) * (-1) ** (j // 2) for i, j in _NUMBER])


def powers(s: Real, degree: int = DEGREE) -> Real:
    """s^0 ... s^degree, along a new axis before the last."""
    result = np.empty((degree + 1, *s.shape))
    result[0], result[1] = 1, s
    for k in range(2, degree + 1):
        np.multiply(result[k - 1], result[1], out=result[k])
    return np.moveaxis(result, 0, -2)


def evaluate(coefficients: Real, s: Real, t: Real) -> Real:
    """Polynomials of shape (rows, n, COUNT) at points of shape (rows, points)."""
    rows, count, size = *coefficients.shape[:2], DEGREE + 1
    square = np.zeros((rows, count, size, size))
    square[:, :, I, J] = coefficients
    inner = square.reshape(rows, count * size, size) @ powers(t)
    return np.einsum("rnip,rip->rnp", inner.reshape(rows, count, size, -1), powers(s))


def values_and_slopes(s: Real, t: Real, ds: Real, dt: Real) -> tuple[Real, Real]:
    """Each monomial, and its derivative along the vector (ds, dt), as (rows, COUNT, points)."""
    value, slope = both = np.empty((2, COUNT, *s.shape))
    value[0], slope[0] = 1, 0
    for k in range(1, DEGREE + 1):
        below, first, last = k * (k - 1) // 2, k * (k + 1) // 2, k * (k + 3) // 2
        np.multiply(both[:, below:first], s, out=both[:, first:last])
        np.multiply(both[:, first - 1], t, out=both[:, last])
        slope[first:last] += value[below:first] * ds
        slope[last] += value[first - 1] * dt
    return value.swapaxes(0, 1), slope.swapaxes(0, 1)


def harmonic_values_and_slopes(s: Real, t: Real, ds: Real, dt: Real, aspect: Real) -> Real:
    """The same for the harmonics, which complex powers give more cheaply. `aspect` is by row."""
    aspect = np.repeat(aspect, s.shape[1]).reshape(s.shape)
    z, step = s + 1j * (aspect * t), ds + 1j * (aspect * dt)
    result = np.empty((HARMONICS, 2, *s.shape))
    result[0, 0], result[0, 1] = 1, 0
    power = np.stack([z, step])  # z^k, and its derivative
    for k in range(1, DEGREE + 1):
        result[2 * k - 1] = power.real
        np.divide(power.imag, aspect, out=result[2 * k])
        np.multiply(power[0], (k + 1) * step, out=power[1])
        power[0] *= z
    return result.transpose(1, 2, 0, 3)


def harmonics(aspect: Real) -> Real:
    """The coefficients of each patch's harmonics, of shape (patches, HARMONICS, COUNT)."""
    result = np.zeros((len(aspect), HARMONICS, COUNT))
    result[:, _HARMONIC, np.arange(COUNT)] = _BINOMIAL * powers(aspect**2)[J // 2].T
    return result


def _product_of_slopes(power: Index, di: int, dj: int) -> tuple[Index, Real]:
    """For each pair of monomials, which moment the product of their slopes is, and its factor."""
    i, j = (I[:, None] + I - di).clip(0), (J[:, None] + J - dj).clip(0)
    factor = np.outer(power, power).astype(float)
    return np.where(factor, i * (2 * DEGREE - 1) + j, 0), factor


def stiffness(moments: Real, half_length: Real, half_width: Real) -> Real:
    """The integrals of mu grad(monomial) . grad(monomial), from those of mu s^i t^j."""
    flat = moments.reshape(len(moments), -1)
    along_s, along_t = (
        (flat / half[:, None] ** 2).take(moment, axis=1) * factor
        for half, (moment, factor) in ((half_length, _ALONG_S), (half_width, _ALONG_T))
    )
    return along_s + along_t


def work(stress_moments: Real) -> Real:
    """The integrals of stress . grad(monomial), from those of its two parts times s^i t^j."""
    flat = stress_moments[:, :, I.clip(max=DEGREE - 1), J.clip(max=DEGREE - 1)]
    return flat[:, 0] @ DERIVATIVES[0].T + flat[:, 1] @ DERIVATIVES[1].T


_ALONG_S, _ALONG_T = _product_of_slopes(I, 2, 0), _product_of_slopes(J, 0, 2)
