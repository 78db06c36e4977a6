"""A claim's card, as its reader sees it."""

import re

import pandas as pd
import pytest

from tbmbook.chapter import verdicts
from tbmbook.evaluate import overview
from tbmbook.evaluate.causal_claims import c2
from tbmbook.evaluate.recorded import Record
from tbmbook.plots.verdicts import MARKS, MIXED, matrix

EFFECTS = {
    ("zj", "strict"): ["holds in part", "reversed", "holds", "inconclusive", "reversed"],
    ("zj", "published"): ["holds in part (indicative)", "holds (indicative)", "not testable here"],
    ("hzw", "strict"): ["reversed", "reversed", "inconclusive"],
}
ON_ZJ = (
    "holds in part under strict (4 effects: 1 held, 1 inconclusive, 2 reversed); "
    "holds in part (indicative) under published (2 effects: 1 held, 1 not testable)"
)


@pytest.fixture
def record(tmp_path):
    rows = pd.DataFrame(
        {"data": data, "protocol": protocol, "profile": "full", "verdict": verdict}
        | ({"claim": "C2a", "target": f"T{at}"} if at else {"claim": "C2", "target": "all"})
        | dict.fromkeys(["effect", "low", "high", "reported"])
        for (data, protocol), found in EFFECTS.items()
        for at, verdict in enumerate(found)
    )
    for data, found in rows.groupby("data"):
        folder = tmp_path / data / "full" / "causal_ablations"
        folder.mkdir(parents=True)
        found.to_csv(folder / "claims.csv", index=False)
        (folder / "run.json").write_text('{"not_testable": []}')
    return Record(tmp_path)


@pytest.fixture
def lines(monkeypatch):
    shown = []

    def read(block):
        shown.extend(re.sub("<[^>]*>", "", line) for line in re.findall("<li>(.*?)</li>", block))

    monkeypatch.setattr(verdicts, "markup", read)
    return shown


def test_a_card_counts_the_effects_behind_holds_in_part(record, lines):
    recorded = record.claims()
    live = recorded.query("data == 'zj' and protocol == 'strict'").iloc[[0, 2, 3]]
    verdicts.card(c2, live, recorded)
    assert lines == [
        "This run: holds in part under strict (2 effects: 1 held, 1 inconclusive)",
        f"Recorded on zj at full: {ON_ZJ}",
        "Recorded on hzw at full: reversed under strict",
    ]


def test_a_summary_counts_each_runs_effects_apart(record, lines):
    verdicts.summary(c2, overview.verdicts(record), record.claims())
    assert lines == [
        f"zj at full: {ON_ZJ}",
        "hzw at full: reversed under strict",
        "Not made: zj at quick.",
    ]


def test_the_picture_marks_a_claim_that_is_partly_reversed(record):
    runs = overview.verdicts(record)
    assert runs.query("mixed")[["id", "data", "protocol"]].to_numpy().tolist() == [
        ["C2", "zj", "strict"]
    ]
    panel = matrix(runs).axes[1]
    (mark,) = (line for line in panel.lines if line.get_marker() == MARKS[MIXED][0])
    column, row = mark.get_xydata()[0].astype(int)
    assert panel.get_xticklabels()[column].get_text() == "C2"
    assert panel.get_yticklabels()[row].get_text() == "zj, full, strict"
