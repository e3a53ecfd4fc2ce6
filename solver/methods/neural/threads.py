"""How both networks run PyTorch."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from solver.threads import one_blas_thread


@contextmanager
def one_thread() -> Iterator[None]:
    """See `solver.threads`. Autograd is off too, since neither network uses it."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with one_blas_thread(), torch.inference_mode():
            yield
    finally:
        torch.set_num_threads(before)
