"""`tbmbook record`, on a small plan of real chapters."""

import json
import shutil

import pandas as pd
import pytest

from tbmbook.cli import main
from tbmbook.evaluate import recorded
from tbmbook.evaluate.record_plan import Piece
from tbmbook.evaluate.recorded import Record, read_table
from tbmbook.publish import record, record_check

PIECE = Piece(1, "simulated", "causal_forecast", "smoke", {"targets": ["VDH"]}, without="sweep")
ON_GPU = Piece(2, "simulated", "st_results", "paper")

pytestmark = [pytest.mark.book, pytest.mark.xdist_group("record")]


@pytest.fixture(scope="module", autouse=True)
def plan():
    with pytest.MonkeyPatch.context() as patch:
        for module in (record, recorded):
            patch.setattr(module, "PIECES", (PIECE, ON_GPU))
        patch.setattr(record, "resolve", lambda device: "cpu")
        yield


@pytest.fixture(scope="module")
def made(plan, tmp_path_factory):
    folder = tmp_path_factory.mktemp("record")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TBMBOOK_CACHE", str(tmp_path_factory.mktemp("fits")))
        assert main(["record", "--out", str(folder)]) == 0
    return folder


@pytest.fixture
def copy(made, tmp_path):
    return shutil.copytree(made, tmp_path / "copy")


def test_a_piece_holds_scores_and_verdicts_and_no_measurement(made):
    assert {p.name for p in made.rglob("*.*")} == {"scores.csv", "claims.csv", "run.json"}
    about = Record(made).about(PIECE)
    assert {"commit", "data_hash", "device", "machine", "versions"} <= set(about)
    assert about["parameters"]["seeds"] == [0]


def test_exercises_and_sweeps_are_left_out(made):
    assert set(Record(made).scores("causal_forecast")["setting"]) == {""}
    assert set(Record(made).claims()["id"]) == {"C9", "C10"}


def test_a_piece_without_the_main_cells_trains_and_judges_only_the_sweep(tmp_path):
    piece = Piece(3, "simulated", "causal_ablations", "smoke", {"targets": ["VDH"]}, "main")
    record.run_piece(piece, tmp_path)
    assert set(read_table(tmp_path / "scores.csv")["model"]) == {
        "C-GCN-GRU",
        "linear",
        "persistence",
    }
    assert set(read_table(tmp_path / "claims.csv")["claim"].str[:2]) == {"C6"}


def test_the_reason_for_no_test_is_kept(made):
    claims = Record(made).claims().query("id == 'C10'")
    assert set(claims["reason"]) == {"it needs the four deviations as targets"}


def test_what_is_held_is_skipped_without_a_cache(copy, monkeypatch, capsys):
    monkeypatch.setattr(record, "execute", lambda *a: pytest.fail("it was executed again"))
    assert main(["record", "--out", str(copy)]) == 0
    assert "holds 1 of 2" in capsys.readouterr().out
    main(["record", "--list", "--out", str(copy)])
    assert [line.split("  ")[-1].strip() for line in capsys.readouterr().out.splitlines()] == [
        "held",
        "not made: needs a GPU",
    ]


def test_a_piece_that_was_cut_short_is_not_held(copy):
    (copy / PIECE.name / "run.json").unlink()
    assert Record(copy).pieces() == []
    assert Record(copy).claims().empty


def test_check_refits_and_agrees(made, capsys):
    assert main(["record", "--check", "--out", str(made)]) == 0
    assert f"in agreement: {PIECE.name}" in capsys.readouterr().out


def worsen(folder):
    scores = read_table(folder / PIECE.name / "scores.csv")
    scores.loc[scores["model"] == "C-GCN-GRU", "value"] *= 1.1
    scores.to_csv(folder / PIECE.name / "scores.csv", index=False)


def test_check_finds_a_table_edited_by_hand(copy, capsys):
    worsen(copy)
    assert main(["record", "--check", "--out", str(copy)]) == 1
    assert "not the ones that `tbmbook record` wrote" in capsys.readouterr().err


def test_check_finds_scores_that_the_code_no_longer_gives(copy, capsys):
    worsen(copy)
    about = Record(copy).about(PIECE) | {"checksums": record.checksums(copy / PIECE.name)}
    (copy / PIECE.name / "run.json").write_text(json.dumps(about))
    assert main(["record", "--check", "--out", str(copy)]) == 1
    said = capsys.readouterr().err
    assert "C-GCN-GRU on VDH under strict has a test RMSE" in said
    assert "linear" not in said


@pytest.mark.parametrize(("now", "agrees"), [(1.35, True), (1.45, False), (0.55, False)])
def test_a_refit_may_move_as_another_seed_would(now, agrees):
    names = {"data": "d", "profile": "full", "protocol": "strict", "model": "GRU", "setting": ""}
    names |= {"target": "HDH", "split": "test", "metric": "RMSE"}
    then = pd.DataFrame(names | {"seed": [0, 1, 2], "value": [1.0, 1.1, 1.2]})
    assert (record_check.disagreements(then, then[:1].assign(value=now)) == []) == agrees


def test_a_whole_name_picks_its_piece_alone(monkeypatch):
    twins = [Piece(1, "zj", "st_ablations", suffix=suffix) for suffix in ("", "-published")]
    monkeypatch.setattr(record, "PIECES", twins)
    assert record.chosen(["zj/full/st_ablations"]) == twins[:1]
    assert record.chosen(["st_ablations"]) == twins


def test_an_unknown_piece_and_an_empty_record_are_named(tmp_path, capsys):
    assert main(["record", "--only", "nonsense", "--out", str(tmp_path)]) == 2
    assert main(["record", "--check", "--out", str(tmp_path)]) == 2
    said = capsys.readouterr().err
    assert "Unknown piece 'nonsense'" in said
    assert "holds none of these pieces" in said
