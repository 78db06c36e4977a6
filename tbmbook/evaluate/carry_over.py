"""Whether a network failed to learn, or failed to carry what it learnt over to later rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tbmbook.evaluate.paired import ratio
from tbmbook.experiments.fit import Outcome
from tbmbook.experiments.training import predict
from tbmbook.preprocess import Task
from tbmbook.preprocess.windows import SPLITS


def by_split(outcome: Outcome) -> pd.Series:
    """A network's MAE as a multiple of persistence's on each split, the training rows included."""
    task = outcome.fit.task
    recalled = _forecasts(outcome, task, "train")
    ratios = {}
    for split in SPLITS:
        forecasts = recalled if split == "train" else outcome.forecasts(split)
        truth, last = task.truth[task.ahead(split)], task.truth[task.ends[split], None]
        ratios[split] = float(ratio(np.abs(forecasts - truth).mean(), np.abs(last - truth).mean()))
    return pd.Series(ratios)


def by_input_range(outcome: Outcome) -> pd.Series:
    """What it costs a network that its inputs leave the range which they had on the training rows.

    Gives the share of test windows in which one does, and the MAE on the others, on those, on all,
    and on all once the inputs are clipped to that range. The target's own column is left alone.
    """
    task = outcome.fit.task
    seen, values = task.values[task.parts == 0, :-1], task.values.copy()
    values[:, :-1] = values[:, :-1].clip(seen.min(axis=0), seen.max(axis=0))
    clipped = replace(task, values=values)
    outside = (clipped.windows("test") != task.windows("test")).any(axis=(1, 2))
    truth = task.truth[task.ahead("test")]
    given = pd.Series(np.abs(outcome.forecasts("test") - truth).mean(axis=1))
    return pd.Series(
        {
            "% of windows outside": 100 * outside.mean(),
            "MAE inside": given[~outside].mean(),
            "MAE outside": given[outside].mean(),
            "MAE on all": given.mean(),
            "with inputs clipped": np.abs(_forecasts(outcome, clipped, "test") - truth).mean(),
        }
    )


def _forecasts(outcome: Outcome, task: Task, split: str) -> np.ndarray:
    """The trained network's forecasts for windows that its fit did not score."""
    examples = replace(outcome.fit, task=task, device="cpu").examples(split)
    return task.unscale(predict(outcome.network(), examples).numpy())
