"""`tbmbook run` and `list`, and plain papermill, as a reader calls them."""

import json
import subprocess
import sys

import jupytext
import nbformat
import numpy as np
import pandas as pd
import papermill
import pytest
from bs4 import BeautifulSoup

from tbmbook.cli import main
from tbmbook.data.shield import simulate
from tbmbook.publish.chapters import chapters, find
from tbmbook.publish.execute import read

SMOKE = ["-p", "profile", "smoke"]


def test_help_and_list_import_nothing_heavy():
    script = "import sys; from tbmbook.cli import main; main(['list']); print(*sys.modules)"
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "st_results: How well" in said
    assert "profile=quick" in said
    assert not {"numpy", "pandas", "torch", "nbformat"} & set(said.split())


@pytest.mark.parametrize("chapter", chapters(), ids=lambda chapter: chapter.name)
def test_a_chapter_declares_plain_parameters_and_round_trips(chapter, tmp_path):
    notebook = read(chapter)
    nbformat.write(notebook, tmp_path / "c.ipynb")
    seen = papermill.inspect_notebook(tmp_path / "c.ipynb")
    assert {name: eval(p["default"], {}) for name, p in seen.items()} == chapter.defaults()
    assert find(str(tmp_path / "c.ipynb")).defaults() == chapter.defaults()
    again = jupytext.reads(jupytext.writes(notebook, "py:percent"), "py:percent")
    assert [(c.source, c.metadata.get("tags")) for c in again.cells] == [
        (c.source, c.metadata.get("tags")) for c in notebook.cells
    ]
    assert sum("solution" in cell.metadata.get("tags", []) for cell in notebook.cells) >= 2


def test_init_writes_every_chapter_and_never_overwrites_one(tmp_path, capsys):
    assert main(["init", str(tmp_path)]) == 0
    assert len(list(tmp_path.glob("*/*.ipynb"))) == len(chapters())
    (tmp_path / "foundations/leakage.ipynb").write_text("my work")
    assert main(["init", str(tmp_path)]) == 2
    assert "already exists" in capsys.readouterr().err
    assert (tmp_path / "foundations/leakage.ipynb").read_text() == "my work"


def test_every_script_is_in_the_table_of_contents():
    listed = {chapter.path for chapter in chapters()}
    assert listed == set(next(iter(listed)).parents[1].glob("*/*.py"))


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("run st_result", "Did you mean 'st_results'?"),
        ("run missing.ipynb", "no notebook missing.ipynb"),
        ("run st_results -p profle smoke", "Did you mean 'profile'?"),
        ("run st_results -p profile quik", "Did you mean 'quick'?"),
        ("run st_results -p window 0", "window takes whole numbers from 1"),
        ("run st_results -p cutoff 1.5", "cutoff takes a number above 0 and below 1"),
        ("run st_results -p seeds 1,x", "seeds takes whole numbers"),
        (f"run st_results --out {__file__}/below", "not a writable folder"),
        ("build -p protocl strict", "Did you mean 'protocol'?"),
        ("build -p data nowhere.csv", "no file or folder"),
    ],
)
def test_a_bad_argument_gets_one_line(arguments, said, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(arguments.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert said in line
    assert not list(tmp_path.iterdir())


@pytest.mark.book
def test_unusable_data_get_one_line_before_any_training(tmp_path, capfd, empty_cache):
    simulate(300).frame.assign(VDT=4.0).to_csv(tmp_path / "flat.csv", index=False)
    arguments = ["-p", "data", str(tmp_path / "flat.csv"), "--out", str(tmp_path / "out")]
    assert main(["run", "st_results", *arguments]) == 2
    (line,) = capfd.readouterr().err.splitlines()
    assert "'VDT' is constant" in line
    assert not list(empty_cache.rglob("*.npz"))
    assert not (tmp_path / "out").exists()


@pytest.mark.book
def test_a_run_on_a_readers_csv_writes_files_that_agree(tmp_path, monkeypatch):
    frame = simulate(400, seed=4).frame
    frame.to_csv(tmp_path / "my {drive}.csv", index=False)
    monkeypatch.chdir(tmp_path)
    source = find("st_results").path.read_bytes()
    options = ["-p", "data", "my {drive}.csv", "-p", "targets", "HDH,VDT", "-p", "seeds", "3"]
    assert main(["run", "st_results", *SMOKE, *options, "--out", "out"]) == 0

    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        *("st_results.ipynb", "st_results.html", "run.json"),
        *("scores.csv", "claims.csv", "predictions.csv"),
    }
    assert find("st_results").path.read_bytes() == source
    assert "jupytext" not in nbformat.read("out/st_results.ipynb", 4).metadata
    summary = json.loads((tmp_path / "out/run.json").read_text())
    assert (summary["parameters"]["seeds"], len(summary["not_converged"])) == ([3], 4)

    scores, claims, forecasts = (
        pd.read_csv(f"out/{name}.csv") for name in ("scores", "claims", "predictions")
    )
    assert (
        ",".join(scores)
        == "data,protocol,profile,model,setting,target,horizon,split,seed,metric,value"
    )
    assert ",".join(claims) == "data,protocol,profile,claim,target,verdict,effect,low,high,reported"
    assert (
        ",".join(forecasts)
        == "protocol,model,setting,target,seed,origin,horizon,predicted,measured"
    )
    assert {"S13", "S14", "S18"} <= set(claims["claim"])
    assert set(claims["verdict"]) == {"no verdict"}
    keys = ["protocol", "model", "target"]
    mae = (
        (forecasts["predicted"] - forecasts["measured"])
        .abs()
        .groupby([forecasts[k] for k in keys])
        .mean()
    )
    scored = scores.query("split == 'test' and metric == 'MAE'").set_index(keys)["value"]
    assert len(scored) == 12
    np.testing.assert_allclose(mae[scored.index], scored)
    still = forecasts.query("protocol == 'strict' and model == 'persistence' and target == 'HDH'")
    np.testing.assert_array_equal(still["predicted"], frame["HDH"][still["origin"]])


@pytest.mark.book
@pytest.mark.parametrize("chapter", ["shield_data", "st_graph"])
def test_a_readers_headers_stay_text(chapter, tmp_path):
    target = "=<script>x</script> $a_b$ {ref}`z` [l](y) *推力*"
    frame = simulate(300).frame[["HDH", "thrust", "torque"]]
    frame.columns = [target, "<b>扭矩</b>", "$\\bad{$"]
    frame.to_csv(tmp_path / "<i>a.csv", index=False)
    options = ["-p", "data", str(tmp_path / "<i>a.csv"), "-p", "targets", target]
    assert main(["run", chapter, *SMOKE, *options, "--out", str(tmp_path)]) == 0
    page = BeautifulSoup((tmp_path / f"{chapter}.html").read_text(), "html.parser").main
    assert not page.find_all(["script", "b", "i"])
    assert target in page.text
    assert "stands for 推力" in page.text
    assert not [formula for formula in page.select(".math") if "a_b" in formula.text]
    assert all(pd.read_csv(tmp_path / "scores.csv")["target"] == f"'{target}")


@pytest.mark.book
def test_plain_papermill_refuses_a_misspelt_parameter(tmp_path):
    assert main(["init", str(tmp_path)]) == 0
    notebook = tmp_path / "foundations/leakage.ipynb"
    with pytest.raises(papermill.PapermillExecutionError, match="Did you mean 'profile'"):
        papermill.execute_notebook(notebook, None, {"profle": "smoke"})


@pytest.mark.book
def test_a_readers_own_notebook_runs_and_is_never_overwritten(tmp_path, capsys):
    script = '# %% tags=["parameters"]\nsize = 1\nloud = True\nname = "a=b"\n'
    script += "\n# %%\nprint([size, loud, name])\n"
    nbformat.write(jupytext.reads(script, "py:percent"), tmp_path / "mine.ipynb")
    command = ["run", str(tmp_path / "mine.ipynb"), "-p", "size", "1e-3", "-p", "loud", "false"]
    assert main([*command, "--out", str(tmp_path)]) == 2
    assert "would overwrite" in capsys.readouterr().err
    assert main([*command, "-p", "name", "007", "--out", str(tmp_path / "out")]) == 0
    cell = nbformat.read(tmp_path / "out/mine.ipynb", 4).cells[-1]
    assert cell.outputs[0].text == "[0.001, False, '007']\n"


@pytest.mark.book
@pytest.mark.field
def test_the_main_job_runs_on_a_real_drive(tmp_path):
    assert main(["run", "st_results", *SMOKE, "-p", "data", "zj", "--out", str(tmp_path)]) == 0
    scores = pd.read_csv(tmp_path / "scores.csv").query("split == 'test' and metric == 'MAE'")
    strict = scores.query("protocol == 'strict'").groupby("model")["value"].mean()
    assert strict["persistence"] == pytest.approx(2.67, abs=0.02)
    assert "DARNN-transfer" in (tmp_path / "st_results.html").read_text()


def test_a_progress_bar_starts_no_process_for_the_kernel_to_wait_for():
    script = (
        "import psutil, tbmbook, tqdm.auto; tqdm.auto.tqdm(); print(psutil.Process().children())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
