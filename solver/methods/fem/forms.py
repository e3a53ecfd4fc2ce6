"""The weak form of equilibrium, for scikit-fem to assemble.

Find u, with the given jumps across the faults, such that for every continuous v

    a(u, v) = integral over the rock of mu grad u . grad v = 0.

The ground and the far box are free of traction, which in this form needs no term. `w.modulus` is mu
at the Gauss points, and `w.gradient` is there the gradient of a field that is already known.
Another physics brings its own virtual work.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from skfem import BilinearForm, Functional, LinearForm

from solver.budget import Check
from solver.physics import antiplane

VirtualWork = Callable[[Any, Any, Any], Any]  # in unit area, from w and the gradients of u and v


def antiplane_work(w: Any, gradient: Any, test_gradient: Any) -> Any:
    # np.asarray spares the copy that scikit-fem makes of every product with one of its own fields.
    return antiplane.virtual_work(np.asarray(w.modulus), gradient, test_gradient)


class WeakForm:
    """a(u, v), a(known, v), and a(known, known), which is twice the strain energy."""

    def __init__(self, virtual_work: VirtualWork, check: Check) -> None:
        def work(w: Any, gradient: Any, test_gradient: Any) -> Any:
            check()  # an assembly calls this once for each pair of shape functions
            return virtual_work(w, np.asarray(gradient), np.asarray(test_gradient))

        self.stiffness = BilinearForm(lambda u, v, w: work(w, u.grad, v.grad))
        self.internal_force = LinearForm(lambda v, w: work(w, w.gradient, v.grad))
        self.energy = Functional(lambda w: work(w, w.gradient, w.gradient))
