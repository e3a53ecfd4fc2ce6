"""The network's products are too small to share out: more threads only wait on each other.

On a busy machine that waiting makes a solve up to twenty times slower.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import scipy.linalg  # noqa: F401  loads SciPy's own BLAS, so that the controller finds it
import torch
from threadpoolctl import ThreadpoolController

_BLAS = ThreadpoolController().select(user_api="blas")


@contextmanager
def one_thread() -> Iterator[None]:
    """For PyTorch, NumPy and SciPy. Autograd is off too, since no method here uses it."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with _BLAS.limit(limits=1), torch.inference_mode():
            yield
    finally:
        torch.set_num_threads(before)
