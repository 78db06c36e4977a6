import subprocess
import sys
from dataclasses import replace

import pytest

from tbmbook import folders
from tbmbook.data.shield import simulate
from tbmbook.experiments import training
from tbmbook.experiments.fingerprint import _describe, fingerprint
from tbmbook.experiments.fit import Fit, Model
from tbmbook.models import decomposition, st_graph
from tbmbook.models.st_gc_gru import STGCGRU
from tbmbook.models.trees import boosted_trees
from tbmbook.preprocess import Preprocessing, prepare

CELL = """
import numpy as np
from torch import nn
GAIN = 2
GRAPH = np.eye(3)
def squash(x, power=1):
    return x.tanh() ** power
class Base(nn.Module):
    width = 4
    @staticmethod
    def shift(x):
        return x + 1
class Mine(Base):
    def forward(self, x):
        return GAIN * squash(self.shift(x)) + sum(GRAPH[i, 0] for i in range(3))
"""


def of_cell(source):
    namespace = {"__name__": "__main__"}
    exec(source, namespace)
    return fingerprint(namespace["Mine"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("GAIN = 2", "GAIN = 3"),
        ("np.eye(3)", "np.ones((3, 3))"),
        ("x.tanh()", "x.relu()"),
        ("power=1", "power=2"),
        ("width = 4", "width = 5"),
        ("x + 1", "x - 1"),
        ("range(3)", "range(2)"),
    ],
)
def test_any_change_to_a_notebooks_model_changes_its_hash(old, new):
    assert of_cell(CELL) != of_cell(CELL.replace(old, new))


def test_comments_and_unrelated_names_do_not():
    assert of_cell(CELL) == of_cell(f"# A note\n\nshift = 9\n{CELL}")


def test_nor_does_moving_an_annotated_class():
    cell = "class Mine:\n    width: int = 8"
    assert of_cell(cell) == of_cell(f"# A note\n{cell}")


@pytest.mark.parametrize(
    ("statement", "use"),
    [
        ("lazy from mine.parts import gain", "gain()"),
        ("lazy from mine import parts", "parts.gain()"),
        ("lazy import mine.parts", "mine.parts.gain()"),
    ],
)
def test_code_behind_a_lazy_import_counts(statement, use, tmp_path, monkeypatch):
    def with_gain(gain, place):
        (tmp_path / place / "mine").mkdir(parents=True)
        (tmp_path / place / "mine/__init__.py").touch()
        (tmp_path / place / "mine/parts.py").write_text(f"def gain(): return {gain}")
        monkeypatch.syspath_prepend(tmp_path / place)
        try:
            return of_cell(f"{statement}\ndef Mine(): return {use}")
        finally:
            for name in ("mine", "mine.parts"):
                sys.modules.pop(name, None)

    assert with_gain(2, "a") == with_gain(2, "b") != with_gain(3, "c")


def fit():
    return Fit(Model("m", STGCGRU), prepare(simulate(300), "HDH"))


def test_every_part_of_a_fit_enters_its_key_and_its_name_does_not():
    base = fit()
    others = [
        replace(base, seed=1),
        replace(base, device="cuda"),
        replace(base, training=training.Training(rate=1e-3)),
        replace(base, training=training.Training(bfloat16=True)),
        replace(base, model=base.model.variant("", hidden=64)),
        replace(base, task=prepare(simulate(300, seed=1), "HDH")),
        replace(base, task=prepare(simulate(300), "HDH", Preprocessing("published"))),
    ]
    assert len({base.key, *(other.key for other in others)}) == 8
    assert replace(base, model=Model("other", STGCGRU, {"hidden": 128}, "x=1")).key == base.key


@pytest.mark.parametrize(
    ("module", "name"),
    [(decomposition, "moving_average"), (training, "predict"), (st_graph, "DECAYS")],
)
def test_library_code_deep_below_a_fit_enters_its_key(monkeypatch, module, name):
    before = fit().key
    monkeypatch.setattr(module, name, lambda *arguments: None)
    assert fit().key != before


def test_a_package_imported_inside_a_function_counts_by_its_version(monkeypatch):
    before = fingerprint(boosted_trees)
    monkeypatch.setattr("xgboost.__version__", "0.0")
    assert fingerprint(boosted_trees) != before


def test_a_key_is_the_same_in_another_process_and_after_training():
    script = f"import runpy; print(runpy.run_path({__file__!r})['fit']().key)"
    elsewhere = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    replace(fit(), training=training.Training(batch=256, epochs=1)).compute(lambda done: None)
    assert elsewhere.stdout.strip() == fit().key


def test_a_key_holds_no_path_so_that_a_cache_can_move():
    described = "".join(_describe((Fit, Model, STGCGRU), {}))
    assert "compute" in described
    assert sys.prefix not in described
    assert str(folders.PACKAGE) not in described
