"""Fits an hour: ours against stock PyTorch, with the same models, data, batch size and steps.

`stock` is `nn.GRU` in eager float32 with a DataLoader, on all threads, one fit after another.
`best-stock` adds one process a core, the fused optimiser, and autocast where the processor has
bfloat16 and that is faster. Each time is the median of three rounds, taken in turn, after the
workers have started. The GPU is used where there is one.
"""

import os
import resource
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import joblib

from benchmarks.stock_training import stock_fit
from tbmbook.data.shield import simulate
from tbmbook.experiments.devices import native_bfloat16, resolve
from tbmbook.experiments.fit import Fit, Model, Outcome
from tbmbook.experiments.profiles import PROFILES
from tbmbook.experiments.runner import run_jobs
from tbmbook.models.c_gcn_gru import CGCNGRU
from tbmbook.models.recurrent import GRUForecaster
from tbmbook.models.st_gc_gru import STGCGRU
from tbmbook.preprocess import Preprocessing, prepare

CORES = joblib.cpu_count(only_physical_cores=True)
ROUNDS = 3
#: A fit ends by scoring its validation and test rows. That must weigh as little as in a real fit,
#: which at `full` has 13 epochs or more. So the wide networks get few rows, and not few epochs.
ROWS = {"paper": 450, "quick": 1500}

#: Class, the paper's widths, other options, window, horizon, and epochs at `paper` and `quick`.
MODELS: dict[str, tuple[Any, ...]] = {
    "ST-GC-GRU": (STGCGRU, {"hidden": 128, "channels": 32, "dense": 64}, {}, 3, 1, (13, 8)),
    "C-GCN-GRU": (CGCNGRU, {"hidden": 128}, {}, 30, 6, (13, 6)),
    "GRU": (GRUForecaster, {"hidden": 128}, {"layers": 3, "dense": 16}, 30, 6, (13, 10)),
}


def run(only: str) -> Iterator[dict[str, Any]]:
    device = resolve("auto")
    for name in MODELS:
        for size in ("paper", "quick"):
            if only in (case := f"{name}, {size} size, {device}"):
                yield from _compare(case, _fit(name, size, ROWS[size], device))
    if only in "scale":
        yield _scale(device)


def _fit(name: str, size: str, rows: int, device: str) -> Fit:
    kind, widths, options, window, horizon, epochs = MODELS[name]
    profile, count = PROFILES[size], epochs[size == "quick"]
    model = Model(name, kind, profile.sized(**widths, dropout=0.2) | options)
    task = prepare(simulate(rows), "HDH", Preprocessing(window=window, horizon=horizon))
    return Fit(model, task, replace(profile.training, epochs=count, patience=count), device=device)


def _compare(case: str, fit: Fit) -> Iterator[dict[str, Any]]:
    fits = [replace(fit, seed=seed) for seed in range(CORES)]

    def ours(some: list[Fit], bfloat16: bool) -> None:
        with TemporaryDirectory() as empty:
            os.environ["TBMBOOK_CACHE"] = empty
            run_jobs([replace(f, training=replace(f.training, bfloat16=bfloat16)) for f in some])

    def stock(some: list[Fit]) -> None:
        for one in some:
            stock_fit(one, threads=CORES)

    def best_stock(some: list[Fit], bfloat16: bool) -> None:
        joblib.Parallel(CORES)(joblib.delayed(stock_fit)(one, 1, True, bfloat16) for one in some)

    def seconds(way: Callable[[list[Fit]], None]) -> float:
        way(warm_up)
        start = perf_counter()
        way(fits)
        return perf_counter() - start

    short = replace(fit.task, ends={split: ends[:32] for split, ends in fit.task.ends.items()})
    warm_up = [replace(one, task=short, training=replace(fit.training, epochs=1)) for one in fits]
    precisions = ("float32", "bfloat16")[: 1 + native_bfloat16(fit.device)]
    ways: dict[str, Callable[[list[Fit]], None]] = {"stock": stock}
    for precision in precisions:
        ways[precision] = partial(ours, bfloat16=precision == "bfloat16")
        ways[f"best {precision}"] = partial(best_stock, bfloat16=precision == "bfloat16")
    rounds = [{name: seconds(way) for name, way in ways.items()} for _ in range(ROUNDS)]
    took = {name: median(times[name] for times in rounds) for name in ways}
    took["best-stock"] = min(took[f"best {precision}"] for precision in precisions)
    for precision, peer in product(precisions, ("stock", "best-stock")):
        yield {
            **{"case": f"{case}, {precision}", "peer": peer, "ratio": took[peer] / took[precision]},
            **{"seconds": took[precision], "peer_seconds": took[peer]},
        }


def _scale(device: str) -> dict[str, Any]:
    """One epoch on ten times the papers' rows, against ten epochs' time on the papers' rows."""
    fits = [_fit("ST-GC-GRU", "quick", rows, device) for rows in (14_689, 146_890)]
    (small, _), (large, peak) = joblib.Parallel(2)(joblib.delayed(_one_epoch)(f) for f in fits)
    return {
        **{"case": "scale", "peer": "linear growth", "ratio": 10 * small / large},
        **{"seconds": large, "peer_seconds": 10 * small, "worker_megabytes": peak},
    }


def _one_epoch(fit: Fit) -> tuple[float, float]:
    once = replace(fit, training=replace(fit.training, epochs=1))
    history = Outcome(once, once.compute(lambda done: None)).history
    return history["seconds"].item(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
