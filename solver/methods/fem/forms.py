"""The weak form of equilibrium, for scikit-fem to assemble.

Find u, with the given jumps across the faults, such that for every continuous v

    a(u, v) = integral over the rock of mu grad u . grad v = 0.

The ground and the far box are free of traction, which in this form needs no term. `w.modulus` is mu
at the Gauss points, and `w.gradient` is there the gradient of a field that is already known.
Another physics is another `WeakForm`, made from its own virtual work.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from skfem import BilinearForm, Functional, LinearForm

from solver.physics import antiplane


class WeakForm(NamedTuple):
    stiffness: BilinearForm  # a(u, v)
    internal_force: LinearForm  # a(known, v)
    energy: Functional  # a(known, known), which is twice the strain energy

    @classmethod
    def of(cls, work: Callable[[Any, Any, Any], Any]) -> "WeakForm":
        """From the virtual work in unit area: a function of w and the gradients of u and v."""
        return cls(
            BilinearForm(lambda u, v, w: work(w, u.grad, v.grad)),
            LinearForm(lambda v, w: work(w, np.asarray(w.gradient), v.grad)),
            Functional(lambda w: work(w, np.asarray(w.gradient), np.asarray(w.gradient))),
        )


# np.asarray spares the copy that scikit-fem makes of every product with one of its own fields.
ANTIPLANE = WeakForm.of(lambda w, u, v: antiplane.virtual_work(np.asarray(w.modulus), u, v))
