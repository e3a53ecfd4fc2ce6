"""What the two neural networks share: the tanh `network`, its `gauss_newton` step on a `batch`, the
file of `weights`, the `reference` for the real error, and a `pool` of points over the rock.

Only this package and those two import PyTorch.
"""
