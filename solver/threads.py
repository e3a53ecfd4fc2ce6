"""A solve's products are too small to share out: more threads only wait on each other.

On a busy machine that waiting makes a solve up to twenty times slower.
"""

from contextlib import AbstractContextManager
from functools import cache
from importlib import import_module

from threadpoolctl import ThreadpoolController


def one_blas_thread() -> AbstractContextManager[object]:
    """For NumPy and SciPy."""
    return _libraries().limit(limits=1)


@cache
def _libraries() -> ThreadpoolController:
    import_module("scipy.linalg")  # it has a BLAS of its own, which must be loaded to be found
    return ThreadpoolController().select(user_api="blas")
