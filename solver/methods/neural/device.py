"""Where and how both networks run PyTorch."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from solver.errors import InputError
from solver.methods.contract import Progress
from solver.threads import one_blas_thread

_GPUS = {
    "cuda": (torch.cuda.is_available, "an NVIDIA GPU and a CUDA build of PyTorch"),
    "mps": (torch.backends.mps.is_available, "a Mac with Apple silicon"),
}


def check_device(name: str) -> None:
    """Raise InputError unless this computer has the device."""
    if name in _GPUS and not _GPUS[name][0]():
        raise InputError(
            f'The device "{name}" needs {_GPUS[name][1]}, and PyTorch {torch.__version__} finds '
            'none here. Use the device "cpu".'
        )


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


def on_one_thread(records: Iterator[Progress]) -> Iterator[Progress]:
    """The same records. Between them, the caller has PyTorch as it was."""
    while True:
        with one_thread():
            progress = next(records, None)
        if progress is None:
            return
        yield progress
