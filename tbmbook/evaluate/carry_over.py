"""Whether a network failed to learn, or failed to carry what it learnt over to later rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import torch

from tbmbook.evaluate.paired import ratio
from tbmbook.experiments.fit import Outcome
from tbmbook.experiments.training import Examples, predict
from tbmbook.preprocess.windows import SPLITS


def by_split(outcome: Outcome) -> pd.Series:
    """A network's MAE as a multiple of persistence's on each split, the training rows included."""
    task = outcome.fit.task
    trained_on = replace(outcome.fit, device="cpu").examples("train")
    recalled = task.unscale(predict(outcome.network(), trained_on).numpy())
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
    task, windows = outcome.fit.task, outcome.fit.task.windows("test")
    seen = task.values[task.parts == 0, :-1]
    clipped = windows.copy()
    clipped[..., :-1] = windows[..., :-1].clip(seen.min(axis=0), seen.max(axis=0))
    outside = (clipped != windows).any(axis=(1, 2))
    labels = torch.tensor(task.labels("test"))
    examples = Examples(torch.tensor(clipped), torch.arange(len(clipped)), labels)
    forecasts = (
        outcome.forecasts("test"),
        task.unscale(predict(outcome.network(), examples).numpy()),
    )
    given, held = (
        pd.Series(np.abs(found - task.truth[task.ahead("test")]).mean(axis=1))
        for found in forecasts
    )
    return pd.Series(
        {
            "% of windows outside": 100 * outside.mean(),
            "MAE inside": given[~outside].mean(),
            "MAE outside": given[outside].mean(),
            "MAE on all": given.mean(),
            "with inputs clipped": held.mean(),
        }
    )
