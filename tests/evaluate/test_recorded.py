"""The plan, the book's own record, and the overview that is made of them."""

import json

import numpy as np
import pandas as pd
import pytest

from tbmbook.evaluate import errata, overview, register
from tbmbook.evaluate.record_plan import PIECES
from tbmbook.evaluate.recorded import Record, full_size, mean_scores
from tbmbook.metrics import METRICS
from tbmbook.publish.chapters import find
from tbmbook.publish.execute import read
from tbmbook.publish.record import checksums

IDS = [f"{p}{n + 1}" for p, count in (("S", 19), ("C", 16), ("A", 15)) for n in range(count)]


def test_every_claim_is_registered_with_one_chapter():
    assert [claim.id for claims in register.PAPERS.values() for claim in claims] == IDS
    assert set(register.pages()) == set(IDS)


def test_every_piece_has_a_name_of_its_own_and_parameters_that_its_chapter_takes():
    assert len({piece.name for piece in PIECES}) == len(PIECES)
    for piece in PIECES:
        assert find(piece.chapter).accept(piece.parameters)["data"] == piece.data


def test_the_swept_claims_are_those_in_cells_tagged_so():
    cells = [c for name in {p.chapter for p in PIECES} for c in read(find(name)).cells]
    code = "".join(cell.source for cell in cells if "sweep" in cell.metadata.get("tags", []))
    assert {name for name in IDS if f"_claims.{name.lower()}]" in code} == set(overview.SWEPT)


def test_the_books_record_is_as_it_was_written():
    record = Record()
    folders = {path.parent for path in record.folder.rglob("*.*")}
    assert folders == {record.folder / piece.name for piece in record.pieces()}
    for piece in record.pieces():
        assert checksums(record.folder / piece.name) == record.about(piece)["checksums"]


def hold(folder, name, rows):
    place = folder / name
    place.mkdir(parents=True)
    data, profile, _ = name.split("/")
    lines = [f"{data},{p},{profile},{claim},all,{verdict},,,," for p, claim, verdict in rows]
    header = "data,protocol,profile,claim,target,verdict,effect,low,high,reported"
    (place / "claims.csv").write_text("\n".join([header, *lines]))
    (place / "run.json").write_text(json.dumps({"not_testable": []}))


def test_nothing_is_filled_in_for_a_run_that_was_not_made(tmp_path):
    table = overview.verdicts(Record(tmp_path))
    assert set(table["verdict"]) == {"not made"}
    assert list(overview.leading(table)["id"]) == IDS


def test_the_leading_verdict_is_the_largest_strict_run_on_the_first_drive(tmp_path):
    hold(tmp_path, "zj/quick/st_ablations", [("strict", "S2", "holds (indicative)")])
    hold(tmp_path, "zj/full/st_ablations-published", [("published", "S2", "holds")])
    hold(tmp_path, "hzw/full/st_ablations", [("strict", "S2", "holds")])

    def lead():
        return overview.leading(overview.verdicts(Record(tmp_path))).set_index("id")["verdict"]

    assert lead()["S2"] == "holds (indicative)"
    hold(tmp_path, "zj/full/st_ablations", [("strict", "S2", "reversed")])
    assert lead()["S2"] == "reversed"


@pytest.mark.parametrize(("suffix", "held", "open_"), [("", "C4", "C6"), ("-sweeps", "C6", "C4")])
def test_half_of_a_chapter_leaves_only_the_other_half_not_made(tmp_path, suffix, held, open_):
    hold(tmp_path, f"zj/full/causal_ablations{suffix}", [("strict", held, "holds")])
    table = overview.verdicts(Record(tmp_path))
    found = table.query("data == 'zj' and profile == 'full' and protocol == 'strict'")
    assert list(found.set_index("id")["verdict"][[held, open_]]) == ["holds", "not made"]


def test_a_sweep_on_one_target_does_not_replace_the_main_verdict(tmp_path):
    hold(tmp_path, "zj/full/causal_forecast", [("strict", "C9", "reversed")])
    hold(tmp_path, "zj/full/causal_forecast-sweeps", [("strict", c, "holds") for c in ("C7", "C9")])
    found = Record(tmp_path).claims()
    assert dict(zip(found["id"], found["verdict"], strict=True)) == {
        "C9": "reversed",
        "C7": "holds",
    }


@pytest.mark.parametrize("metric", ["MAE", "RMSE"])
def test_scores_by_horizon_pool_to_the_score_of_all_forecasts(metric):
    errors = np.random.default_rng(0).normal(size=(2, 3, 50)) * np.arange(1, 4)[:, None]
    score = METRICS[metric]
    names = {"data": "d", "profile": "full", "protocol": "strict", "model": "GRU", "setting": "a=1"}
    names |= {"target": "HDH", "split": "test", "metric": metric}
    rows = [names | {"seed": s, "value": score(e, 0 * e)} for s in (0, 1) for e in errors[s]]
    pooled = mean_scores(pd.DataFrame(rows), metric).iloc[0]
    assert pooled["label"] == "GRU (a=1)"
    assert pooled["value"] == pytest.approx(np.mean([score(e, 0 * e) for e in errors]))


def hold_scores(folder, name, maes):
    hold(folder, name, [])
    data, profile, _ = name.split("/")
    names = {"data": data, "profile": profile, "protocol": "strict", "setting": ""}
    names |= {"target": "HDH", "split": "test", "seed": 0, "metric": "MAE"}
    rows = [
        names | {"model": model, "horizon": step, "value": value}
        for model, values in maes.items()
        for step, value in enumerate(values, 1)
    ]
    pd.DataFrame(rows).to_csv(folder / name / "scores.csv")


def test_the_main_skill_gains_another_chapters_drives_and_nothing_else(tmp_path):
    def table():
        return overview.main_skill(Record(tmp_path), "st_results", "st_comparison")

    assert table().empty
    hold_scores(tmp_path, "zj/full/st_results", {"persistence": [2], "GRU": [3]})
    for data in ("zj", "hzw"):
        maes = {"persistence": [1], "GRU": [4], "CNN": [5]}
        hold_scores(tmp_path, f"{data}/full/st_comparison", maes)
    assert table().to_dict() == {
        ("zj", "full", "strict"): {"GRU": 1.5},
        ("hzw", "full", "strict"): {"GRU": 4},
    }


def test_skill_weighs_each_step_alike_and_full_size_leaves_out_the_quick_run(tmp_path):
    maes = {"persistence": (1, 4), "GRU": (2, 2), "partial": (1,)}
    for profile in ("quick", "full"):
        hold_scores(tmp_path, f"zj/{profile}/causal_forecast", maes)
    record = Record(tmp_path)
    assert record.skill("causal_forecast")["zj", "full", "strict"].to_dict() == {"GRU": 1.25}
    shown = full_size(record.scores("causal_forecast"), "MAE").set_index("label")
    assert shown.loc["persistence", ["run", "value"]].tolist() == [
        "recorded: zj, full, strict",
        2.5,
    ]
    assert record.skill("st_results").empty


def test_each_erratum_shows_what_its_words_say():
    twice = errata.errors_scaled_twice()
    np.testing.assert_allclose(twice.loc["× range"], twice.loc["Table 10"], atol=0.005)
    assert (twice.loc["÷ SD"] > 1).all()
    assert errata.segments_exceed_the_whole().eval("`least possible` > `Table 9`").all()
    assert list(errata.mae_above_rmse().index) == [("window=1", "HDT")]
    assert list(errata.gain_of_one_target()["HDH"]) == pytest.approx([52.44, 57.07], abs=0.01)
    assert list(errata.median_far_from_mean().index) == ["Earth pressure (right)"]
    assert list(errata.layer_inputs().iloc[0]) == [48, 32]
    narrow = errata.series_too_narrow()
    assert list(narrow.columns[narrow.iloc[0] > narrow.iloc[1]]) == ["HDH"]
    assert list(errata.ablation_that_wins().index) == [("GCN-GRU", "HDT")]
    assert errata.r2_against_rmse().to_numpy().sum() == 17
    assert list(errata.two_models_one_size().index) == ["GWN", "MTGNN"]
    assert list(errata.limits_swapped()["records needed"]) == [90, 66]
    assert list(errata.rmse_not_the_root().index) == [("features=ATV", "train")]
    assert errata.accuracy_against_rmse().eval("`least %` > `printed %`").all()
    distances = errata.distances_disagree()
    assert (distances.loc["ANN"] < distances.loc["XGBoost"]).all()
    assert errata.extremes_after_the_cut()["furthest, in SD"].item() == pytest.approx(10.6, abs=0.1)
