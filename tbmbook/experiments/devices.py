"""Choosing a device, and running on it so that a seed always gives the same result."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from threadpoolctl import threadpool_limits

from tbmbook.errors import InputError

# torch's generator and thread count belong to the process, so its fits must take turns.
_TURN = threading.RLock()


def resolve(device: str) -> str:
    """The device type, "cuda" or "cpu", for a `device` parameter that may also be "auto"."""
    if device == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError(
            f"device=cuda, but torch {torch.__version__} finds no CUDA device. "
            "Use device=cpu, or install a CUDA build of torch on a machine with a GPU."
        )
    return device


def native_bfloat16(device: str) -> bool:
    """Whether this is a processor with bfloat16 instructions. Emulating them is far slower."""
    return device == "cpu" and torch.cpu._is_avx512_bf16_supported()


@contextmanager
def reproducible(seed: int, device: str = "cpu") -> Iterator[None]:
    """Seed torch and use one thread, leaving the caller's generator and threads as they were.

    A second thread gains a small network little, and changes the order of its sums.
    """
    gpus = [torch.cuda.current_device()] if device == "cuda" else []
    with _TURN, torch.random.fork_rng(gpus):
        threads = torch.get_num_threads()
        torch.manual_seed(seed)
        try:
            with (
                threadpool_limits(1),
                torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False),
            ):
                torch.set_num_threads(1)
                yield
        finally:
            torch.set_num_threads(threads)
