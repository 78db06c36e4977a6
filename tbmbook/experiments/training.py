"""The one training loop."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from time import perf_counter

import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from tbmbook.models.gru_layer import GRU


@dataclass(frozen=True)
class Training:
    """Adam on mini-batches, with early stopping. The defaults are the shield papers' settings.

    Attributes:
        epochs: The cap. A fit that reaches it has not converged.
        patience: Epochs without a better validation loss after which training stops.
        decay: The rate is multiplied by this after every epoch.
        average: Judge and keep the mean of the weights over each epoch, not their last value.
            That removes the jitter of a high rate, which would make early stopping a lottery.
        loss: A function of predictions and labels, used for training and validation.
        bfloat16: Train the book's GRU layers in bfloat16 on a CPU. The weights, all other layers
            and all evaluation stay in float32.
    """

    rate: float = 1e-4
    batch: int = 32
    epochs: int = 100
    patience: int = 20
    decay: float = 1.0
    average: bool = False
    loss: Callable[[Tensor, Tensor], Tensor] = functional.mse_loss
    bfloat16: bool = False


@dataclass(frozen=True, eq=False)
class Examples:
    """Example `i` is `inputs[rows[i]]` with `labels[i]`.

    `inputs` may be a view of overlapping windows, so only a batch is ever copied.
    """

    inputs: Tensor
    rows: Tensor
    labels: Tensor


def train(
    network: nn.Module,
    training: Examples,
    validation: Examples,
    settings: Training,
    report: Callable[[float], None] = lambda done: None,
) -> pd.DataFrame:
    """Train in place, and leave the weights of the epoch with the least validation loss.

    `report` is told the share of the cap that is spent. Returns a row for each epoch, with the
    `train` and `validation` losses and its `seconds`; a last loss that is not finite means that
    the fit diverged.
    """
    device = training.labels.device
    if remember := getattr(network, "remember", None):  # a model's memory of training windows
        remember(training.inputs[training.rows[torch.randperm(len(training.rows))[:256]]])
    for layer in network.modules():
        if isinstance(layer, GRU):
            layer.halved = settings.bfloat16
    parameters: list[Tensor] = list(network.parameters())
    optimiser = torch.optim.Adam(parameters, settings.rate, fused=True)
    history: list[tuple[float, float, float]] = []
    best, waited, weights = math.inf, 0, network.state_dict()
    while len(history) < settings.epochs and waited < settings.patience:
        start, total = perf_counter(), torch.zeros((), device=device)
        means = [parameter.detach().clone() for parameter in parameters]
        network.train()
        batches = torch.randperm(len(training.rows)).to(device).split(settings.batch)
        for step, batch in enumerate(batches, start=1):
            predicted = network(training.inputs[training.rows[batch]])
            loss = settings.loss(predicted, training.labels[batch])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            with torch.no_grad():
                total += loss * len(batch)
                if settings.average:
                    torch._foreach_lerp_(means, parameters, 1 / step)
        with _swapped(parameters, means) if settings.average else nullcontext():
            score = settings.loss(predict(network, validation), validation.labels).item()
            waited += 1
            if score < best:
                best, waited = score, 0
                weights = {name: value.clone() for name, value in network.state_dict().items()}
        history.append((total.item() / len(training.rows), score, perf_counter() - start))
        if not math.isfinite(sum(history[-1])):
            break
        optimiser.param_groups[0]["lr"] *= settings.decay
        report(len(history) / settings.epochs)
    network.load_state_dict(weights)
    epochs = pd.RangeIndex(1, len(history) + 1, name="epoch")
    return pd.DataFrame(history, epochs, ["train", "validation", "seconds"])


@contextmanager
def _swapped(parameters: list[Tensor], values: list[Tensor]) -> Iterator[None]:
    """Give the parameters other values for a while."""
    kept = [parameter.detach().clone() for parameter in parameters]
    with torch.no_grad():
        torch._foreach_copy_(parameters, values)
        yield
        torch._foreach_copy_(parameters, kept)


def predict(network: nn.Module, examples: Examples) -> Tensor:
    """The network's outputs in evaluation mode and float32."""
    network.eval()
    with torch.no_grad():
        return torch.cat([network(examples.inputs[rows]) for rows in examples.rows.split(128)])


def converged(history: pd.DataFrame, settings: Training) -> bool:
    """Whether early stopping ended the training, and not the cap."""
    return len(history) - history["validation"].idxmin() >= settings.patience
