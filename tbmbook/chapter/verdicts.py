"""A claim's card: its verdicts as badges, with the evidence folded beneath."""

import html

import pandas as pd

from tbmbook.chapter.show import markup, number, with_interval
from tbmbook.evaluate import overview
from tbmbook.evaluate.claims import (
    HOLDS,
    IN_PART,
    INCONCLUSIVE,
    NOT_TESTABLE,
    REVERSED,
    Claim,
    claim_id,
    kind,
)
from tbmbook.evaluate.recorded import RUN, Record

#: Each verdict as it reads after a count of effects.
COUNTED = {
    HOLDS: "held",
    IN_PART: "held in part",
    INCONCLUSIVE: "inconclusive",
    REVERSED: "reversed",
    NOT_TESTABLE: "not testable",
}


def card(claim: Claim, live: pd.DataFrame, recorded: pd.DataFrame) -> None:
    """The verdicts of this run under each protocol, above the recorded ones."""
    live, recorded = of(claim, live), of(claim, recorded)
    lines = [told(row, live) + why(row) for row in live.drop_duplicates("protocol").itertuples()]
    if len(recorded):
        lines = [f"This run: {line}" for line in lines] + recorded_lines(recorded)
    test = f"<p>{html.escape(claim.statistic)}</p>{evidence(live, ['protocol'])}"
    _frame(claim, lines, "", "The test and its figures", test)


def of(claim: Claim, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows of a claim and its parts."""
    return rows.loc[[claim_id(name) == claim.id for name in rows["claim"]]]


def recorded_lines(rows: pd.DataFrame) -> list[str]:
    """A line for each data set, from the largest profile that is recorded for it."""
    lines = []
    for data, found in rows.groupby("data", sort=False):
        largest = found["profile"].iloc[-1]  # the plan makes the small runs first
        run = found[found["profile"] == largest]
        each = (told(row, run) for row in run.drop_duplicates("protocol").itertuples())
        lines.append(f"Recorded on {data} at {largest}: {'; '.join(each)}")
    return lines


def told(head: pd.Series, run: pd.DataFrame) -> str:
    """A claim's verdict as a badge. One that holds in part says how large the part is.

    Args:
        run: The claim's rows for the data and profile of `head`, which is the first of a protocol.
    """
    style = kind(head.verdict).replace(" ", "-")
    words = f"<span class='verdict {style}'>{head.verdict}</span>{under(head)}"
    effects = run.loc[run["protocol"] == head.protocol, "verdict"].iloc[1:].map(kind)
    if kind(head.verdict) != IN_PART or len(effects) < 2:
        return words
    counts = effects.value_counts()
    tally = ", ".join(
        f"{counts[name]} {short}" for name, short in COUNTED.items() if name in counts
    )
    return f"{words} <span class='tally'>({len(effects)} effects: {tally})</span>"


def why(row: pd.Series) -> str:
    """The reason why a row could not be tested, to follow its verdict."""
    return html.escape(f": {row.reason}") if row.reason else ""


def under(row: pd.Series) -> str:
    return "" if row.protocol == "none" else f" under {row.protocol}"


def evidence(rows: pd.DataFrame, leading: list[str]) -> str:
    """A table of each effect, with its interval, beside the paper's figure."""
    details = rows[rows["effect"].notna() | (rows["target"] != "all")]
    return _table(details[leading].join(_figures(details))) if len(details) else ""


def _figures(rows: pd.DataFrame) -> pd.DataFrame:
    ours = [with_interval(*row) for row in rows[["effect", "low", "high"]].to_numpy()]
    verdicts = [kind(row.verdict) + (row.reason and f": {row.reason}") for row in rows.itertuples()]
    columns = {"part": rows["claim"], "target": rows["target"], "ours (95% interval)": ours}
    return pd.DataFrame(columns | {"paper": rows["reported"].map(number), "verdict": verdicts})


def _table(table: pd.DataFrame) -> str:
    with pd.option_context("display.max_colwidth", None):
        return f"<div class='scrolls'>{table.to_html(border=0, index=False, justify='right')}</div>"


def _frame(claim: Claim, lines: list[str], more: str, fold: str, folded: str) -> None:
    markup(
        f"<div class='claim'><p><strong>{claim.id}.</strong> {html.escape(claim.words)}</p>"
        f"<ul>{''.join(f'<li>{line}</li>' for line in lines)}</ul>{more}"
        + (f"<details><summary>{fold}</summary>{folded}</details>" if folded else "")
        + "</div>"
    )


def capped(record: Record) -> None:
    """How many recorded fits reached the epoch cap, with each run's count folded beneath."""
    counts = [(piece.name, len(record.about(piece)["not_converged"])) for piece in record.pieces()]
    table = pd.DataFrame(counts, columns=["run", "fits"]).query("fits > 0")
    if len(table):
        markup(
            f"<details><summary>{table['fits'].sum()} recorded fits were still improving at the "
            f"epoch cap</summary><p>Each run's run.json names them.</p>{_table(table)}</details>"
        )


def summary(claim: Claim, runs: pd.DataFrame, recorded: pd.DataFrame) -> None:
    """A claim's verdict in each planned run, and its effects in the leading one.

    Args:
        runs: From `overview.verdicts`.
    """
    runs, recorded = runs[runs["id"] == claim.id], of(claim, recorded)
    lead = overview.leading(runs).iloc[0]
    effects = recorded[(recorded[RUN] == lead[RUN]).all(axis=1) & recorded["effect"].notna()]
    lines = []
    for (data, profile), found in runs.groupby(["data", "profile"], sort=False):
        if (found["verdict"] != overview.NOT_MADE).any():
            run = recorded[(recorded["data"] == data) & (recorded["profile"] == profile)]
            each = (told(row, run) + why(row) for row in found.itertuples())
            lines.append(f"<b>{data}</b> at {profile}: {'; '.join(each)}")
    unmade = runs.groupby(["data", "profile"], sort=False)["verdict"].agg(set)
    if absent := [" at ".join(run) for run, v in unmade.items() if v == {overview.NOT_MADE}]:
        lines.append(f"Not made: {', '.join(absent)}.")
    test = f"<p>{html.escape(claim.statistic)}</p>"
    if len(effects):
        shown = _table(_figures(effects))
        test += f"<p>On {lead['data']} at {lead['profile']}{under(lead)}:</p>{shown}"
    _frame(claim, lines, test, "The figures of every run", evidence(recorded, RUN))
