"""A physics-informed neural network for any drawing, over the whole half-plane.

The slip's own field is known in closed form, and tanh networks learn the rest of u and of a stress
function (`law`). `layout` gives each network its part of the rock, and `inputs` what it sees there.
`residuals` states the terms of the `loss`. `training` goes from a `start` by steps of `descent`,
and adds networks where the loss stays high (`growth`).
"""

from solver.methods.network.training import run

__all__ = ["run"]
