"""What the chapters on tables share: opening a study, and planning, training and reporting fits."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

import pandas as pd

from tbmbook.chapter import show
from tbmbook.chapter.run import Run
from tbmbook.errors import InputError
from tbmbook.evaluate.recorded import Record, full_size
from tbmbook.evaluate.table_results import TableResults
from tbmbook.experiments.fit import Model
from tbmbook.experiments.runner import run_jobs
from tbmbook.experiments.table_fit import Fitted, TableFit, schedule
from tbmbook.explain.tables import Explanation
from tbmbook.preprocess.splits import BLOCKS, Split, split
from tbmbook.preprocess.study import Study, study

#: Shuffled splits in a comparison of models. More would hardly narrow an interval.
SHUFFLES = 20


def open_study(run: Run, kind: str) -> Study:
    """The run's table, with a word on any target, row or input that is set aside."""
    found = study(run.drive, kind, run.targets[0])
    remarks = []
    if others := run.targets[1:]:
        remarks.append(
            f"This chapter predicts one target, {show.literal(found.target)}. For "
            f"{show.listed(others)}, run it again with `-p targets`."
        )
    if lost := len(run.drive.frame) - len(found.frame):
        remarks.append(f"Rows left out, as stops or for want of a target: {lost:,}.")
    used = {name for p in run.protocols for name in split(found, p).inputs}
    if unused := [name for name in found.inputs if name not in used]:
        why = "constant or mostly missing" + (", or too weakly correlated" * (kind != "settlement"))
        more = f", among {len(unused)}" if len(unused) > 20 else ""
        remarks.append(
            f"These inputs are set aside as {why}, judging by the first training rows: "
            f"{show.listed(unused[:20])}{more}."
        )
    if found.derived:
        remarks.append(
            f"Computed from the target, so inputs under `published` only: "
            f"**{show.listed(found.derived)}**."
        )
    if remarks:
        show.text(" ".join(remarks))
    return found


def divisions(run: Run, study: Study, protocol: str, count: int = 0, **how: Any) -> list[Split]:
    """The first `count` splits: by default five, or twenty at the larger profiles.

    There are only five blocks, and `smoke` makes do with two.
    """
    count = count or (SHUFFLES if run.profile.name in ("full", "paper") else BLOCKS)
    count = min(count, BLOCKS) if protocol == "strict" or how.get("blocked") else count
    count = 2 if run.profile.name == "smoke" else count
    return [split(study, protocol, number, **how) for number in range(count)]


def plan(
    run: Run, models: Iterable[Model], splits: Sequence[Split], seeds: Sequence[int] = ()
) -> list[TableFit]:
    """A fit for each model, seed and split. Nothing is trained yet."""
    return [
        TableFit(model, one, schedule(run.profile, len(one.rows["train"])), seed, run.device)
        for model in models
        for seed in seeds or run.seeds
        for one in splits
    ]


def train(run: Run, fits: Sequence[TableFit], record: bool = True) -> TableResults:
    """Train what is not cached, name any fit that did not end well, and note the scores."""
    fitted = list(map(Fitted, fits, run_jobs(fits, run.profile.workers)))
    results = TableResults(fitted)
    if lost := {(f.model.label, f.split.protocol) for f in fits} - {
        (one.fit.model.label, one.fit.split.protocol) for one in results.fitted
    }:
        raise InputError(f"Every fit of {min(lost)[0]} diverged. Look for wild readings.")
    run.unfinished(
        [str(one) for one in fitted if one.diverged],
        [str(one) for one in results.fitted if not one.converged],
    )
    if record:
        run.record("scores", results.scores)
    return results


def score_table(
    run: Run,
    results: TableResults,
    columns: Sequence[tuple[str, str]],
    printed: pd.DataFrame,
    labels: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Mean scores over the splits, by protocol and model, above the recorded and the paper's.

    Args:
        columns: Pairs of a metric and a part.
    """
    rows = {}
    for protocol in results.protocols:
        found = results.under(protocol)
        for label in [label for label in labels or found.labels if label in found.labels]:
            rows[protocol, label] = [found.by_split(m, label, part).mean() for m, part in columns]
    kept = Record().scores(run.chapter)
    recorded = (full_size(kept, *column) for column in columns)
    means = pd.concat(
        [r.set_index(["run", "protocol", "label"])["value"] for r in recorded], axis=1
    )
    shown = dict.fromkeys(label for _, label in rows)
    for key in product(means.index.unique("run"), [run.protocol], shown):
        if key in means.index:
            rows[key[0], key[2]] = list(means.loc[key])
    rows |= {("paper", label): list(row[list(columns)]) for label, row in printed.iterrows()}
    headers = [(metric.replace("_pct", ", %"), part) for metric, part in columns]
    return pd.DataFrame(rows, pd.MultiIndex.from_tuples(headers)).T


def against(results: TableResults, label: str, rival: str) -> str:
    """Markdown that says, for each protocol, whether one model's RMSE is below another's."""
    sentences = []
    for protocol in results.protocols:
        value, low, high = results.under(protocol).gain("RMSE", label, rival)
        side = "lower" if low > 0 else "higher" if high < 0 else ""
        verdict = f"clearly {side}" if side else "not clearly different"
        size = f"{1 - value:.2f} times ({max(1 - high, 0):.2f} to {1 - low:.2f})"
        sentences.append(f"**{verdict}** under `{protocol}`, at {size}")
    return f"Compared with *{rival}*, the RMSE of *{label}* is {'; and '.join(sentences)}."


def adds_up(explanations: Iterable[Explanation], unit: str = "") -> str:
    """Markdown that gives the worst gap among some explanations, and what it was allowed."""
    found = list(explanations)
    worst = max(found, key=lambda one: one.gap / one.tolerance)
    rows = sum(len(one.values) for one in found)
    gap = show.literal(f"{worst.gap:.2g} {unit}")
    return (
        f"**The attributions add up** on all {rows:,} explained rows. The closest call misses "
        f"its prediction by {gap}, with a tolerance of {worst.tolerance:.2g}."
    )
