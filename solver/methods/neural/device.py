"""Where and how both networks run PyTorch."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch

from solver.errors import InputError
from solver.methods.contract import Job, Progress
from solver.threads import one_blas_thread

_GPUS: dict[str, tuple[Callable[[], bool], str]] = {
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


def check_memory(job: Job, megabytes: float) -> None:
    """Raise InputError if training needs more than the job's budget."""
    if megabytes > job.settings.max_megabytes:
        raise job.section.model.error(
            f"Training needs about {megabytes:,.0f} MB for this drawing and these settings, over "
            f"the budget of {job.settings.max_megabytes:g} MB. Raise max_megabytes, or use the "
            'method "auto".'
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
