"""The polynomials that are in equilibrium in uniform rock, in plane strain.

Each is fixed by its displacement and traction on the line Y = 0, since Hooke's law and equilibrium
give their derivatives along Y. With mu = 1 and alpha = nu / (1 - nu):

    d ux / dY = s_xy - d uy / dX                       d s_xy / dY = -d s_xx / dX
    d uy / dY = (1 - alpha) s_yy / 2 - alpha d ux / dX     d s_yy / dY = -d s_xy / dX
    s_xx = 2 (1 + alpha) d ux / dX + alpha s_yy

One function starts from each power of X in each of ux, uy, s_xy and s_yy. Along a thin layer these
are stretching, bending, shearing and squeezing, so none is a small difference of the others. They
span the same space as Kolosov and Muskhelishvili's polynomials, and hold up to nu = 1 / 2.
"""

import numpy as np

from solver.arrays import Real
from solver.methods.trefftz.monomials import DEGREE, I, J

RIGID = 3  # the first functions: two translations, and the rotation that starts from uy = X
PRESSURE = 3  # the next, which becomes a uniform pressure as the rock becomes incompressible
_UX, _UY, _XX, _YY, _XY = range(5)
_STARTS = [(_UX, 0), (_UY, 0), (_UY, 1), (_YY, 0), (_UX, 1)]
_STARTS += [(part, k) for k in range(2, DEGREE + 1) for part in (_UX, _UY)]
_STARTS += [(part, k) for k in range(DEGREE) for part in (_XY, _YY) if k or part == _XY]


def _coefficients(alpha: float) -> Real:
    """Of X^i Y^j in (ux, uy, s_xx, s_yy, s_xy), as (5, functions, monomials)."""
    ux, uy, xx, yy, xy = c = np.zeros((5, DEGREE + 2, len(_STARTS), DEGREE + 1))  # by j, then i
    for function, (part, power) in enumerate(_STARTS):
        c[part, 0, function, power] = 1
    along_x = np.diag(np.arange(1.0, DEGREE + 1), -1)
    for j in range(DEGREE + 1):
        xx[j] = 2 * (1 + alpha) * ux[j] @ along_x + alpha * yy[j]
        ux[j + 1] = (xy[j] - uy[j] @ along_x) / (j + 1)
        uy[j + 1] = ((1 - alpha) * yy[j] / 2 - alpha * ux[j] @ along_x) / (j + 1)
        xy[j + 1] = -xx[j] @ along_x / (j + 1)
        yy[j + 1] = -xy[j] @ along_x / (j + 1)
    return c[:, J, :, I].transpose(1, 2, 0)


# The coefficients are linear in alpha, so two sets serve every Poisson's ratio.
_CONSTANT = _coefficients(0.0)
_LINEAR = _coefficients(1.0) - _CONSTANT


def displacements(poisson: Real, aspect: Real) -> Real:
    """The coefficients of s^i t^j for each patch, as (patches, functions, 2 x monomials)."""
    both = _CONSTANT[:2] + (poisson / (1 - poisson))[:, None, None, None] * _LINEAR[:2]
    return np.concatenate((both * aspect[:, None, None, None] ** J).swapaxes(0, 1), axis=2)


def fields(monomials: Real, poisson: Real) -> Real:
    """(ux, uy, s_xx, s_yy, s_xy) of each function, from X^i Y^j at rows of points."""
    both = np.concatenate([monomials, monomials * (poisson / (1 - poisson))[:, None]])
    return np.tensordot(np.concatenate([_CONSTANT, _LINEAR], axis=2), both, 1)
