"""The score table and the sentence of comparison that most forecasting chapters show."""

from collections.abc import Sequence

import pandas as pd

from tbmbook.chapter.show import listed, literal, number, table
from tbmbook.data.drive import Drive
from tbmbook.evaluate.intervals import interval
from tbmbook.evaluate.paired import ratio
from tbmbook.evaluate.recorded import Record, full_size
from tbmbook.evaluate.results import Results
from tbmbook.experiments.fit import BASELINES


def scores(
    results: Results,
    metric: str,
    drive: Drive,
    printed: pd.DataFrame | None = None,
    split: str = "test",
) -> pd.DataFrame:
    """A row for each model, and a column for each protocol and target, then the paper's.

    The recorded runs of the same models stand before the paper's. With several targets the
    blocks are stacked instead, to fit the page.

    Args:
        printed: The paper's scores, with a row for each model's label and a column for each target.
    """
    blocks = {}
    for protocol in results.protocols:
        summary = results.errors(protocol, split).summary(metric)
        blocks[protocol] = summary.pivot_table("value", "label", "target", sort=False)
    ours = pd.concat(blocks.values())
    recorded = _recorded(results.chapter, metric, split, ours) if metric != "R2" else {}
    blocks |= recorded
    if printed is not None and ours.columns.isin(printed.columns).any():
        labels = [label for label in ours.index.unique() if label in printed.index]
        blocks["paper"] = printed.reindex(index=labels, columns=ours.columns)
    heading = str if metric == "R2" else drive.label
    blocks = {name: block.rename(columns=heading) for name, block in blocks.items()}
    return pd.concat(blocks, axis=1 if len(ours.columns) == 1 else 0)


def _recorded(chapter: str, metric: str, split: str, like: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The full-size runs of a chapter, by data and protocol, for the models and targets `like`."""
    found = full_size(Record().scores(chapter), metric, split)
    wanted = found["label"].isin(like.index) & found["target"].isin(like.columns)
    blocks = {}
    for run, rows in found[wanted].groupby("run", sort=False):
        if not set(rows["label"]) <= {model.label for model in BASELINES}:
            block = rows.pivot_table("value", "label", "target", sort=False)
            blocks[str(run)] = block.reindex(columns=like.columns)
    return blocks


def show_recorded_skill(chapter: str, labels: Sequence[str] | None = None) -> None:
    """The record's errors as multiples of persistence's, if it holds a run of this chapter."""
    skill = Record().skill(chapter).reindex(labels).dropna(how="all")
    if len(skill):
        caption = "The same measure in the recorded runs: test MAE over persistence's."
        table(skill.set_axis([", ".join(run) for run in skill], axis=1), caption)


def caption(results: Results, metric: str, split: str = "test") -> str:
    """What a table of `scores` holds."""
    seeds = {p: len(results.errors(p).seeds) for p in results.protocols}
    several = [p for p in seeds if seeds[p] > 1]
    words = f"{split.capitalize()} {metric.replace('R2', 'R²')}"
    if several:
        words += f", as the mean of {seeds[several[0]]} seeds"
        words += f" under {several[0]}" if len(several) < len(seeds) else ""
    words += "."
    if "published" in results.protocols:
        words += " Published scores are measured against the filtered series."
    return words


def against(results: Results, label: str, rival: str, metric: str = "MAE") -> str:
    """Markdown that says, for each protocol, where one model's error is below another's."""
    sentences = []
    for protocol in results.protocols:
        errors = results.errors(protocol)
        pairs = {t: [errors.score(metric, m, t) for m in (label, rival)] for t in errors.targets}
        gaps = {target: interval(ours - theirs) for target, (ours, theirs) in pairs.items()}
        groups = {
            "lower": [t for t, gap in gaps.items() if gap.high < 0],
            "higher": [t for t, gap in gaps.items() if gap.low > 0],
            "too close to call": [t for t, gap in gaps.items() if gap.low <= 0 <= gap.high],
        }
        found = "; ".join(f"{words} on {listed(names)}" for words, names in groups.items() if names)
        ratios = pd.Series({target: ratio(*pair)[0] for target, pair in pairs.items()})
        times = number(ratios.iloc[0])
        if len(pairs) > 1 and ratios.notna().all():
            ends = (ratios.idxmin(), ratios.idxmax())
            times = " to ".join(f"{number(ratios[t])} ({literal(t)})" for t in dict.fromkeys(ends))
        size = f"**{times} times**" if ratios.notna().all() else "set against an error of zero,"
        # With one seed, the intervals know nothing of how much training varies.
        luck = len(errors.seeds) == 1 and any(
            not o.history.empty for o in errors.outcomes if o.fit.model.label in (label, rival)
        )
        sentences.append(
            f"Under `{protocol}`{', with this one seed' if luck else ''}, the {metric} of "
            f"{literal(label)} is {size} that of {literal(rival)}: {found}."
        )
    return " ".join(sentences)
