"""One fit: a model, a task, training settings and a seed, and what comes of them."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from time import perf_counter
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
from torch import nn

from tbmbook.errors import InputError
from tbmbook.experiments.cache import Arrays
from tbmbook.experiments.devices import reproducible
from tbmbook.experiments.fingerprint import fingerprint
from tbmbook.experiments.training import Examples, Training, converged, predict, train
from tbmbook.models.baselines import LinearAutoregression, Persistence
from tbmbook.models.shape import Shape
from tbmbook.preprocess import Task

SCORED = ("validation", "test")


@dataclass(frozen=True, eq=False)
class Model:
    """A named recipe: `build(shape, **options)` gives an untrained model.

    That is a `torch.nn.Module` (see `Shape`), or a scikit-learn regressor, which is given each
    window as one flat row. A `build` with an argument named `seed` or `device` gets the fit's.
    `setting` tells variants of one model apart in the score tables, as in "window=2".
    """

    name: str
    build: Callable[..., Any]
    options: Mapping[str, Any] = field(default_factory=dict)
    setting: str = ""

    @property
    def label(self) -> str:
        return label(self.name, self.setting)

    def variant(self, setting: str, **options: Any) -> Self:
        """The same model under another `setting`, with some options changed."""
        return replace(self, setting=setting, options={**self.options, **options})

    def create(self, shape: Shape, seed: int = 0, device: str = "cpu") -> Any:
        accepted = inspect.signature(self.build).parameters
        extras = {k: v for k, v in {"seed": seed, "device": device}.items() if k in accepted}
        return self.build(shape, **self.options, **extras)


def label(name: str, setting: str) -> str:
    """How a model is called in tables, figures and claims."""
    return f"{name} ({setting})" if setting else name


PERSISTENCE = Model("persistence", Persistence)
LINEAR = Model("linear", LinearAutoregression)
BASELINES = (PERSISTENCE, LINEAR)


@dataclass(frozen=True, eq=False)
class Fit:
    """Everything that decides a fit's result. `run_jobs` computes it once and caches it."""

    model: Model
    task: Task
    training: Training = field(default_factory=Training)
    seed: int = 0
    device: str = "cpu"

    @property
    def shape(self) -> Shape:
        return Shape(self.task.window, len(self.task.columns), self.task.horizon)

    @property
    def names(self) -> tuple[str, str, str, str, int]:
        """What tells it apart in a score file: protocol, model, setting, target and seed."""
        return self.task.protocol, self.model.name, self.model.setting, self.task.target, self.seed

    @property
    def instant(self) -> bool:
        return self.model.build in (Persistence, LinearAutoregression)

    @cached_property
    def key(self) -> str:
        # An option left at its default is the same fit as one that spells the default out.
        options = inspect.signature(self.model.build).bind_partial(**self.model.options)
        options.apply_defaults()
        recipe = (self.model.build, options.arguments, self.training, self.seed, self.device)
        return fingerprint(Fit, Model, Task, self.task.digest, recipe)

    def compute(self, report: Callable[[float], None]) -> Arrays:
        start = perf_counter()
        with reproducible(self.seed, self.device):
            model = self.model.create(self.shape, self.seed, self.device)
            if isinstance(model, Persistence):
                arrays = {s: model.forecast(self.task.truth[self.task.ends[s]]) for s in SCORED}
            elif isinstance(model, nn.Module):
                arrays = self._fit_network(model.to(self.device), report)
            else:
                self.regressor(model)
                scaled = {split: model.predict(self._flat(split)) for split in SCORED}
                arrays = {s: self.task.unscale(y.reshape(len(y), -1)) for s, y in scaled.items()}
        return arrays | {"seconds": np.array(perf_counter() - start)}

    def examples(self, split: str) -> Examples:
        """A split's windows on the device, as views of the one table of rows."""
        values = torch.tensor(self.task.values, device=self.device)
        windows = values.unfold(0, self.task.window, 1).mT
        starts = torch.tensor(self.task.ends[split] + 1 - self.task.window, device=self.device)
        return Examples(windows, starts, torch.tensor(self.task.labels(split), device=self.device))

    def _fit_network(self, network: nn.Module, report: Callable[[float], None]) -> Arrays:
        examples = {split: self.examples(split) for split in ("train", *SCORED)}
        given = tuple(network(examples["train"].inputs[:2]).shape)
        if given != (2, self.task.horizon):  # the loss would broadcast it without complaint
            raise InputError(
                f"{self.model.label} must return (batch, horizon), here {(2, self.task.horizon)}, "
                f"but returns {given}."
            )
        history = train(network, examples["train"], examples["validation"], self.training, report)
        return {
            **{s: self.task.unscale(predict(network, examples[s]).cpu().numpy()) for s in SCORED},
            **{f"weights/{k}": v.cpu().numpy() for k, v in network.state_dict().items()},
            "history": history.to_numpy(),
        }

    def regressor(self, untrained: Any = None) -> Any:
        """The regressor, fitted afresh: the cache holds no pickles, and so only its forecasts."""
        if untrained is None:
            untrained = self.model.create(self.shape, self.seed, self.device)
        labels = self.task.labels("train")
        untrained.fit(self._flat("train"), labels[:, 0] if self.task.horizon == 1 else labels)
        return untrained

    def _flat(self, split: str) -> np.ndarray:
        return self.task.windows(split).reshape(len(self.task.ends[split]), -1)


@dataclass(frozen=True, eq=False)
class Outcome:
    """A finished fit."""

    fit: Fit
    arrays: Arrays

    def __str__(self) -> str:
        fit = self.fit
        return f"{fit.model.label} on {fit.task.target}, {fit.task.protocol}, seed {fit.seed}"

    def forecasts(self, split: str = "test") -> np.ndarray:
        """`(origins, horizon)`, in the target's unit."""
        return self.arrays[split]

    @property
    def history(self) -> pd.DataFrame:
        """Scaled `train` and `validation` loss and `seconds` by epoch; empty but for networks."""
        losses = self.arrays.get("history", np.empty((0, 3)))
        epochs = pd.RangeIndex(1, len(losses) + 1, name="epoch")
        return pd.DataFrame(losses, epochs, ["train", "validation", "seconds"])

    @property
    def diverged(self) -> bool:
        numbers = (self.history.to_numpy(), *(self.arrays[split] for split in SCORED))
        return not all(np.isfinite(array).all() for array in numbers)

    @property
    def converged(self) -> bool:
        history = self.history
        return not self.diverged and (history.empty or converged(history, self.fit.training))

    def network(self) -> nn.Module:
        """The trained network, on the CPU and in evaluation mode."""
        network = self.fit.model.create(self.fit.shape, self.fit.seed)
        prefix = "weights/"
        weights = {
            k.removeprefix(prefix): v for k, v in self.arrays.items() if k.startswith(prefix)
        }
        network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
        return network.eval()
