"""Some pages state findings in typed words. These hold them to the record."""

import math
import re

import pandas as pd
import pytest

from tbmbook import folders
from tbmbook.evaluate.claims import NOT_TESTABLE
from tbmbook.evaluate.overview import main_skill
from tbmbook.evaluate.recorded import Record, mean_scores
from tbmbook.evaluate.register import PAPERS

DRIVES = ["zj", "hzw"]
ST = ("st_results", "st_comparison")
CAUSAL = ("causal_forecast", "causal_ablations", "causal_comparison")
record = Record()


def read(name):
    return re.sub(r"\s+", " ", (folders.sources() / name).read_text(encoding="utf-8"))


@pytest.fixture(params=["README.md", "book/index.md"])
def page(request):
    return read(request.param)


def skill(*chapters, protocol="strict"):
    return main_skill(record, *chapters).xs(("full", protocol), axis=1, level=[1, 2])


def effects(claim):
    rows = record.claims().query("claim == @claim and profile == 'full' and protocol == 'strict'")
    return rows.set_index("data")


def both(values, form):
    return " and ".join(format(values[data], form) for data in DRIVES)


def test_the_networks_against_no_change(page):
    st, causal = skill(*ST), skill(*CAUSAL)
    assert f"ST-GC-GRU's error was {both(st.loc['ST-GC-GRU'], '.1f')} times" in page
    assert f"C-GCN-GRU's {both(causal.loc['C-GCN-GRU'], '.1f')} times" in page
    for table, name in ((st, "ST-GC-GRU"), (causal, "C-GCN-GRU")):
        assert list(table.loc["GRU", DRIVES] <= table.loc[name, DRIVES]) == [True, False]
    assert f"ST-GC-GRU lost too ({st.loc['ST-GC-GRU', 'simulated']:.1f} times, one seed)" in page


def test_the_ideas_that_help(page):
    assert f"(by {both(effects('S4a')['effect'], '.0%')})" in page
    assert list((effects("S2a")["low"] > 0).groupby("data").sum()) == [2, 2]
    ablations = skill("st_ablations")
    assert (ablations.loc["TS-GRU"] > 1).all()
    assert ablations.loc["ST-GC-GRU", "zj"] > ablations.loc["ST-GC-GRU (decompose=no)", "zj"]


def test_the_causal_graph(page):
    cut = effects("C4a")
    assert f"worse than a graph with no links (by {both(-cut['effect'], '.0%')})" in page
    assert (cut["high"] < 0).all()


def test_the_linear_model_on_filtered_series(page):
    tables = [skill(*chapters, protocol="published") for chapters in (ST, CAUSAL)]
    linear = pd.concat([table.loc["linear"] for table in tables])
    assert f"{linear.min():.0%} to {linear.max():.0%} of the error" in page
    assert all(set(table.idxmin()) == {"linear"} for table in tables)


def test_the_forecaster(page):
    ours, linear = (both(skill("forecast").loc[name], ".2f") for name in ("tbmbook", "linear"))
    assert f"{ours} of that error, where a linear model has {linear}" in page


def test_the_settlement_network(page):
    scores = mean_scores(record.scores("settlement"), "RMSE").query("protocol == 'strict'")
    rmse = scores.pivot_table("value", "label", "data")[["changsha", "bangkok"]]
    gap = (rmse.loc["ANN (features=ATV)"] / rmse.loc["constant"] - 1).abs().max()
    assert f"within {math.ceil(100 * gap)}% of the error of a constant" in page


def test_the_claims_without_a_verdict():
    claims = record.claims().query("profile == 'full'")
    tested = set(claims.loc[claims["verdict"] != NOT_TESTABLE, "id"])
    *others, last = (c.id for paper in PAPERS.values() for c in paper if c.id not in tested)
    assert (
        f"{len(tested)} claims also have a recorded verdict at full size; "
        f"{', '.join(others)} and {last} need other data"
    ) in read("README.md")


@pytest.mark.parametrize(
    ("chapter", "proposed", "rival"),
    [("st_comparison", "ST-GC-GRU", "RF"), ("causal_comparison", "C-GCN-GRU", "GWN")],
)
def test_a_rival_lies_between_no_change_and_the_proposed_network(chapter, proposed, rival):
    table = skill(chapter)[DRIVES]
    assert table.loc[rival].between(1, table.loc[proposed], inclusive="neither").all()


def test_inputs_that_are_computed_from_the_answer():
    scores = mean_scores(record.scores("penetration_rate"), "RMSE")
    rows = scores.query("data == 'guangzhou-foshan' and protocol == 'published'")
    rmse = rows.set_index("label")["value"]
    assert rmse["XGBoost (derived=no)"] >= 10 * rmse["XGBoost"]


def test_the_simulated_teachers():
    ratios = skill("transfer")["zj"]
    fine, rings = (
        [ratios[f"tbmbook (simulated {teacher}, {rows} rows)"] for rows in (0, 50, 200)]
        for teacher in ("20 mm log", "rings")
    )
    assert all(a < b for a, b in zip(fine, rings, strict=True))
    cells = " | ".join(f"{ratio:.2f}" for ratio in fine)
    assert f"| `zj` | simulated 20 mm log | {cells} |" in read("book/guide/forecasting.md")


def test_forecasting_the_change_is_nearly_all_that_the_repairs_gain():
    mae = mean_scores(record.scores("forecast"), "MAE").pivot_table("value", "setting", "data")
    gains = mae.loc["levels", DRIVES] - mae.loc[["increments", "with all deviations"], DRIVES]
    assert (gains.loc["increments"] > 0.9 * gains.loc["with all deviations"]).all()
    assert (gains > 0).all(axis=None)
