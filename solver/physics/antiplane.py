"""Antiplane strain: the rock moves only along the strike z, by u(x, y).

    strain        e_xz = (du/dx) / 2,   e_yz = (du/dy) / 2
    Hooke's law   s_xz = 2 mu e_xz,     s_yz = 2 mu e_yz
    equilibrium   d(s_xz)/dx + d(s_yz)/dy = div(mu grad u) = 0

The traction on a surface with normal n is mu du/dn. It is zero on the ground, and continuous across
faults and material boundaries. u is continuous too, except on a fault, where it jumps by the slip.
These conditions leave a constant free, which is set so that u sums to zero over the two remote ends
of the ground.

Source: Segall (2010), Earthquake and Volcano Deformation, chapter 2.

A vector here is an array whose first axis holds its x and y parts. The functions are plain
arithmetic, so they take NumPy's arrays, PyTorch's tensors and scikit-fem's fields alike.
"""

from typing import Any

COMPONENTS = ("u",)  # of the displacement


def strain(gradient: Any) -> Any:
    """(e_xz, e_yz) = grad u / 2."""
    return gradient / 2


def stress(modulus: Any, gradient: Any) -> Any:
    """Hooke's law: (s_xz, s_yz) = mu grad u, in the unit of the modulus."""
    return modulus * gradient


def traction(modulus: Any, gradient: Any, normal: Any) -> Any:
    """mu du/dn, the force along z on unit area of a surface, from the side that n points to."""
    return _dot(stress(modulus, gradient), normal)


def virtual_work(modulus: Any, gradient: Any, test_gradient: Any) -> Any:
    """mu grad u . grad v. In equilibrium its integral over the rock is 0 for any continuous v."""
    return _dot(stress(modulus, gradient), test_gradient)


def _dot(a: Any, b: Any) -> Any:
    return a[0] * b[0] + a[1] * b[1]
