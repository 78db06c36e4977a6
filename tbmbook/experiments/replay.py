"""Training steps as CUDA graphs.

At a batch of 32 a GPU spends most of a step waiting for Python to name its next kernel. A graph
records the step's kernels once, and launches them all in one call.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count

import torch
from torch import Tensor, nn

from tbmbook.experiments.devices import make_way

Step = Callable[[Tensor], None]

#: Steps to queue before other fits get a turn. A launch blocks when about a thousand are waiting.
QUEUED = 100


def replayable(network: nn.Module, loss: Callable[..., Tensor]) -> bool:
    """Whether every step is known to launch the same kernels, whatever the batch holds.

    A graph repeats no Python, so it would freeze a branch, a counter or a draw from `random`. The
    book's networks have none, and another says so with the attribute `replayable = True`.
    """
    ours = type(network).__module__.startswith("tbmbook.models.")
    return getattr(network, "replayable", ours) and loss.__module__.startswith("torch.")


@contextmanager
def replaying(step: Step, optimiser: torch.optim.Optimizer, per_epoch: int) -> Iterator[Step]:
    """`step` with the same results, taken from a graph once a batch of that size has been seen."""
    graphs: dict[int, tuple[torch.cuda.CUDAGraph, Tensor]] = {}
    kept: list[Tensor] = []
    taken = count(1)

    def keep(tensor: Tensor) -> Tensor:
        kept.append(tensor.detach())
        return kept[-1]

    def capture(batch: Tensor) -> None:
        graph, slot = graphs[len(batch)] = torch.cuda.CUDAGraph(), batch.clone()
        optimiser.param_groups[0]["capturable"] = True
        # What the step saves includes cuDNN's dropout state, which the next fit's seed would free.
        with torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor):
            graph.capture_begin(capture_error_mode="thread_local")
            try:
                step(slot)
            finally:
                graph.capture_end()
        optimiser.param_groups[0]["capturable"] = False

    def replay(batch: Tensor) -> None:
        if len(batch) in graphs:
            graph, slot = graphs[len(batch)]
            slot.copy_(batch)
            graph.replay()
        else:
            step(batch)
            capture(batch)
        # Not within the first epoch: both sizes must be captured while that dropout state is ours.
        epoch, place = divmod(next(taken), per_epoch)
        if epoch and place % QUEUED == 0:
            make_way()

    try:
        yield replay
    finally:
        torch.cuda.current_stream().synchronize()
        optimiser.zero_grad()
        graphs.clear()
        kept.clear()
        torch.cuda.empty_cache()  # nothing else can reuse a graph's memory
