"""What a model costs. Times are measured afresh on every run, on one thread, and never cached."""

from collections.abc import Callable
from dataclasses import replace
from time import perf_counter
from typing import Any

import numpy as np
import torch
from torch import nn

from tbmbook.experiments.allocator import keep_freed_memory
from tbmbook.experiments.devices import reproducible
from tbmbook.experiments.fit import Fit
from tbmbook.experiments.training import train


def parameter_count(network: nn.Module) -> int:
    return sum(parameter.numel() for parameter in network.parameters())


def step_seconds(fit: Fit, repeats: int = 8, steps: int = 2) -> np.ndarray:
    """Seconds for one training step on a batch, `repeats` times over, after a warm-up."""
    keep_freed_memory()
    with reproducible(fit.seed, fit.device):
        network = fit.model.create(fit.shape).to(fit.device)
        examples = fit.examples("train")
        picks = torch.arange(steps * fit.training.batch, device=fit.device) % len(examples.rows)
        some = replace(examples, rows=examples.rows[picks], labels=examples.labels[picks])
        one = replace(some, rows=some.rows[:1], labels=some.labels[:1])
        schedule = replace(fit.training, epochs=repeats + 1, patience=repeats + 1)
        return train(network, some, one, schedule)["seconds"].to_numpy()[1:] / steps


def latency_seconds(model: Any, fit: Fit, repeats: int) -> np.ndarray:
    """Seconds to forecast 32 of the fit's windows, for a network or a fitted regressor."""
    windows = np.resize(fit.task.windows("test"), (32, fit.task.window, len(fit.task.columns)))
    with reproducible(fit.seed, fit.device), torch.no_grad():
        if not isinstance(model, nn.Module):
            return _timed(lambda: model.predict(windows.reshape(32, -1)), repeats)
        network, batch = model.to(fit.device).eval(), torch.tensor(windows, device=fit.device)
        return _timed(lambda: network(batch).cpu(), repeats)  # the copy waits for a GPU


def _timed(call: Callable[[], object], repeats: int) -> np.ndarray:
    keep_freed_memory()  # or the time would depend on what the process had freed before
    call()
    clock = [perf_counter()]
    for _ in range(repeats):
        call()
        clock.append(perf_counter())
    return np.diff(clock)
