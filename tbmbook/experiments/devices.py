"""Choosing a device, and running on it so that a seed always gives the same result."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext

import torch
from threadpoolctl import ThreadpoolController

from tbmbook.errors import InputError

# torch's generator and thread count belong to the process, so its fits must take turns.
_TURN = threading.RLock()
_MINE = threading.local()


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
    """Seed torch and use one thread, leaving the caller's generators and threads as they were.

    A second thread gains a small network little, and changes the order of its sums. On a GPU the
    work goes to this thread's own stream, where it can run beside that of other threads.
    """
    pools, outer = ThreadpoolController(), getattr(_MINE, "turn", None)
    with ExitStack() as held:
        held.enter_context(_turn(pools, device))
        with _own_stream() if device == "cuda" else nullcontext():
            torch.manual_seed(seed)
            _MINE.turn = (held, pools) if device == "cuda" else None
            try:
                yield
            finally:
                _MINE.turn = outer


def on_own_stream() -> bool:
    """Whether this thread is within `reproducible` on a GPU."""
    return getattr(_MINE, "turn", None) is not None


def make_way() -> None:
    """Wait for this thread's work on the GPU, and let other fits launch theirs meanwhile."""
    held, pools = _MINE.turn
    finished = torch.cuda.current_stream().record_event(torch.cuda.Event(blocking=True))
    on_cpu, on_gpu = torch.get_rng_state(), _generator().graphsafe_get_state()
    held.close()
    try:
        finished.synchronize()
    finally:
        held.enter_context(_turn(pools, "cuda"))
        torch.set_rng_state(on_cpu)
        _generator().graphsafe_set_state(on_gpu)


@contextmanager
def _turn(pools: ThreadpoolController, device: str) -> Iterator[None]:
    """Have the process's generators and settings to ourselves, and then put them back."""
    with _TURN, torch.random.fork_rng([]), ExitStack() as undo:
        if device == "cuda":  # a graph is tied to its state, so each fit needs one of its own
            undo.callback(_generator().graphsafe_set_state, _generator().graphsafe_get_state())
            _generator().graphsafe_set_state(_generator().clone_state())
        undo.callback(torch.set_num_threads, torch.get_num_threads())
        with (
            pools.limit(limits=1),
            torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False),
        ):
            torch.set_num_threads(1)
            yield


def _generator() -> torch.Generator:
    index = torch.cuda.current_device()  # starts CUDA, which makes the generators
    return torch.cuda.default_generators[index]


@contextmanager
def _own_stream() -> Iterator[None]:
    if not hasattr(_MINE, "stream"):
        _MINE.stream = torch.cuda.Stream()
    _MINE.stream.wait_stream(torch.cuda.current_stream())
    try:
        with torch.cuda.stream(_MINE.stream):
            yield
    finally:
        _MINE.stream.synchronize()
