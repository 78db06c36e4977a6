"""Forecast errors under one protocol, resampled so that every comparison is paired."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from tbmbook.errors import unknown
from tbmbook.evaluate.claims import NotTestable
from tbmbook.evaluate.intervals import interval, resample_counts
from tbmbook.experiments.fit import Outcome

#: A function of a table of forecasts that gives one value for each of its rows.
PerForecast = Callable[[pd.DataFrame], pd.Series]


class Errors:
    """Draws of any mean over forecasts, by a block bootstrap over origins and one over seeds.

    Every model and target is resampled with the same blocks and the same seeds.

    Attributes:
        table: A row for each forecast: `label`, `target`, `seed`, `origin`, `horizon`,
            `predicted`, `measured`, `error` (predicted minus measured) and `last` (the target's
            value at the origin). `place` counts rows in the order of advance, which is not the
            order of the origins if the source was saved newest first.
        outcomes: The fits behind it.
    """

    def __init__(self, table: pd.DataFrame, outcomes: Sequence[Outcome] = ()) -> None:
        self.table = table.assign(error=table["predicted"] - table["measured"])
        self.outcomes = outcomes
        self.labels: list[str] = list(table["label"].unique())
        self.targets: list[str] = list(table["target"].unique())
        places = table.get("place", table["origin"]).groupby(table["origin"]).mean()
        self.origins, self.seeds = places.sort_values().index, np.unique(table["seed"])
        self._groups = dict(list(self.table.groupby(["label", "target"], sort=False)))
        self._drawn_counts: dict[bytes, np.ndarray] = {}

    @cached_property
    def _origin_counts(self) -> np.ndarray:
        return resample_counts(len(self.origins), block=round(len(self.origins) ** 0.5))

    @cached_property
    def _seed_counts(self) -> np.ndarray:
        return resample_counts(len(self.seeds), seed=1)

    def of(self, label: str, target: str) -> pd.DataFrame:
        """One model's forecasts of one target."""
        if (label, target) not in self._groups:
            raise NotTestable(f"there is no finished fit of {label} on {target}")
        return self._groups[label, target].copy(deep=False)

    def mean(
        self, value: PerForecast, label: str, target: str, where: PerForecast | None = None
    ) -> np.ndarray:
        """Draws of the mean of `value` over one model's forecasts, or those that `where` picks."""
        return self._over_seeds(self._by_seed(value, label, target, where))

    def score(
        self, metric: str, label: str, target: str | None = None, where: PerForecast | None = None
    ) -> np.ndarray:
        """Draws of MAE, MSE, RMSE or R2, averaged over seeds, and over targets if none is named."""
        if target is None:
            return np.mean([self.score(metric, label, t, where) for t in self.targets], axis=0)

        def by_seed(value: PerForecast) -> np.ndarray:
            return self._by_seed(value, label, target, where)

        if metric not in ("MAE", "MSE", "RMSE", "R2"):
            raise unknown("metric", metric, ("MAE", "MSE", "RMSE", "R2"))
        scores = by_seed(lambda rows: rows["error"].abs() ** (1 if metric == "MAE" else 2))
        if metric == "RMSE":
            scores = np.sqrt(scores)
        if metric == "R2":
            squares = by_seed(lambda rows: rows["measured"] ** 2)
            scores = 1 - ratio(scores, squares - by_seed(lambda rows: rows["measured"]) ** 2)
        return self._over_seeds(scores)

    def gain(self, metric: str, label: str, over: str, target: str | None = None) -> np.ndarray:
        """Draws of the share by which `label` cuts the error of the model `over`."""
        return 1 - ratio(self.score(metric, label, target), self.score(metric, over, target))

    def summary(self, metric: str = "MAE", relative_to: str | None = None) -> pd.DataFrame:
        """`value`, `low` and `high` for each label and target; as a ratio, if a model is named."""
        rows = []
        for label, target in self._groups:
            draws = self.score(metric, label, target)
            if relative_to:
                draws = ratio(draws, self.score(metric, relative_to, target))
            rows.append({"label": label, "target": target, **interval(draws)._asdict()})
        return pd.DataFrame(rows)

    def _by_seed(
        self, value: PerForecast, label: str, target: str, where: PerForecast | None
    ) -> np.ndarray:
        """`(draws, seeds)`; NaN where a seed has no fit or a resample holds no such forecast."""
        rows = self.of(label, target)
        rows = rows[where(rows)] if where else rows
        shape = len(self.origins), len(self.seeds)
        places = self.origins.get_indexer(rows["origin"]), self.seeds.searchsorted(rows["seed"])
        cells = np.ravel_multi_index(places, shape)
        sums, counts = (
            np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape)
            for weights in (value(rows).to_numpy(float), None)
        )
        if (key := counts.tobytes()) not in self._drawn_counts:  # most models share their counts
            self._drawn_counts[key] = self._origin_counts @ counts
        return ratio(self._origin_counts @ sums, self._drawn_counts[key])

    def _over_seeds(self, by_seed: np.ndarray) -> np.ndarray:
        weights = self._seed_counts * np.isfinite(by_seed)
        return ratio((weights * np.nan_to_num(by_seed)).sum(axis=1), weights.sum(axis=1))


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """The quotient of two sets of draws, and NaN where the denominator is zero."""
    return numerator / np.where(denominator == 0, np.nan, denominator)
