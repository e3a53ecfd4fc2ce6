"""A physics-informed neural network for any drawing, over the whole half-plane.

The slip's own field is known in closed form, and tanh networks learn the rest of u and of a stress
function (`law`). `layout` gives each network its part of the rock and its inputs, some of which
follow the `singularities`. `pool` holds the points, and `loss` the residuals there. `training`
lowers the loss from a `start`, and adds networks where it stays high (`growth`).
"""

from solver.methods.network.training import run

__all__ = ["run"]
