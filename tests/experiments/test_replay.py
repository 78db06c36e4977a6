"""Graphs and shared streams must change nothing but the time."""

import threading
import time
from dataclasses import dataclass, replace

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional

from tbmbook.data.shield import simulate
from tbmbook.experiments.fit import LINEAR, Fit, Model
from tbmbook.experiments.replay import replayable
from tbmbook.experiments.runner import run_jobs
from tbmbook.experiments.training import Training
from tbmbook.models.bigru import BiGRU
from tbmbook.models.c_gcn_gru import CGCNGRU
from tbmbook.models.cnn import CNN
from tbmbook.models.cnn_gru import CNNGRU
from tbmbook.models.cnn_lstm import CNNLSTM
from tbmbook.models.gcn_lstm import GCNLSTM
from tbmbook.models.graph_wavenet import GraphWaveNet
from tbmbook.models.mtgnn import MTGNN
from tbmbook.models.recurrent import GRUForecaster, LSTMForecaster
from tbmbook.models.repaired import RepairedSTGCGRU
from tbmbook.models.shape import Shape
from tbmbook.models.st_gc_gru import STGCGRU
from tbmbook.models.tcn import TCN
from tbmbook.preprocess import Preprocessing, prepare

TASK = prepare(simulate(400), "HDH", Preprocessing(window=8, horizon=2))
#: The last batch is short, the rate falls and the weights are averaged.
SCHEDULE = Training(rate=1e-3, batch=24, epochs=4, decay=0.7, average=True)
NETWORKS = [STGCGRU, CGCNGRU, GRUForecaster, LSTMForecaster, BiGRU, CNN, CNNGRU, CNNLSTM]
NETWORKS += [GCNLSTM, GraphWaveNet, MTGNN, TCN, RepairedSTGCGRU]


def on_gpu(build, **options):
    return Fit(Model("m", build, options), TASK, SCHEDULE, device="cuda")


def computed(fit):
    return fit.compute(lambda done: None)


def assert_same(ours, theirs):
    np.testing.assert_array_equal(ours["history"][:, :2], theirs["history"][:, :2])
    np.testing.assert_array_equal(ours["test"], theirs["test"])


class Counting(GRUForecaster):
    """Its forward pass depends on Python's state, which a graph would freeze."""

    steps = 0

    def forward(self, windows):
        self.steps += self.training
        return super().forward(windows) + 0.01 * self.steps


def test_only_networks_and_losses_that_are_known_to_be_static_are_replayed():
    ours, theirs = GRUForecaster(Shape(3, 2, 1)), Counting(Shape(3, 2, 1))
    assert replayable(ours, functional.mse_loss)
    assert replayable(ours, nn.L1Loss())
    assert not replayable(ours, lambda predicted, labels: (predicted - labels).max())
    assert not replayable(theirs, functional.mse_loss)
    theirs.replayable = True
    assert replayable(theirs, functional.mse_loss)


def test_only_replayed_networks_share_the_gpu():
    assert on_gpu(STGCGRU).shares_gpu
    assert not replace(on_gpu(STGCGRU), device="cpu").shares_gpu
    assert not on_gpu(Counting).shares_gpu
    assert not on_gpu(LINEAR.build).shares_gpu


@dataclass
class Sharing:
    key: str
    together: threading.Barrier
    instant, shares_gpu = False, True

    def compute(self, report):
        self.together.wait(60)
        if self.key == "fails":
            raise ValueError("planted")
        for _ in range(6000 * (self.key == "endless")):
            time.sleep(0.01)
            report(0.5)
        return {"key": np.array(self.key)}


def test_jobs_that_share_the_gpu_run_together_and_come_back_in_order():
    together = threading.Barrier(3)
    results = run_jobs([Sharing(key, together) for key in "abc"])
    assert [arrays["key"] for arrays in results] == list("abc")


def test_a_failure_stops_the_other_threads():
    together, start = threading.Barrier(2), time.monotonic()
    with pytest.raises(ValueError, match="planted"):
        run_jobs([Sharing("endless", together), Sharing("fails", together)])
    assert time.monotonic() - start < 50
    assert not [t for t in threading.enumerate() if t.name.startswith("fit")]


@pytest.mark.gpu
@pytest.mark.parametrize("kind", NETWORKS)
def test_replayed_steps_equal_eager_ones(kind, monkeypatch):
    replays, replay = [], torch.cuda.CUDAGraph.replay
    monkeypatch.setattr(torch.cuda.CUDAGraph, "replay", lambda g: replays.append(replay(g)))
    replayed = computed(on_gpu(kind))
    steps = SCHEDULE.epochs * (len(TASK.ends["train"]) // SCHEDULE.batch + 1)
    assert len(replays) == steps - 2
    monkeypatch.setattr(kind, "replayable", False, raising=False)
    assert_same(replayed, computed(on_gpu(kind)))
    assert len(replays) == steps - 2


@pytest.mark.gpu
@pytest.mark.parametrize("kind", [STGCGRU, CGCNGRU, Counting])
def test_without_dropout_the_gpu_trains_as_the_cpu_does(kind):
    fit = on_gpu(kind, dropout=0.0)
    gpu, cpu = computed(fit), computed(replace(fit, device="cpu"))
    np.testing.assert_allclose(gpu["history"][:, :2], cpu["history"][:, :2], rtol=0.01)


@pytest.mark.gpu
def test_fits_that_share_the_gpu_score_as_they_do_alone():
    long = replace(SCHEDULE, batch=2, epochs=3)  # more steps an epoch than are queued at once
    fits = [replace(on_gpu(kind), seed=seed) for seed in (0, 1) for kind in NETWORKS]
    fits += [replace(fit, training=long) for fit in fits[:4]]
    state, threads = torch.cuda.get_rng_state(), torch.get_num_threads()
    alone = [computed(fit) for fit in fits]
    assert torch.equal(state, torch.cuda.get_rng_state())
    for first, together in zip(alone, run_jobs(fits), strict=True):
        assert_same(together, first)
    assert (torch.get_num_threads(), torch.backends.cudnn.deterministic) == (threads, False)
