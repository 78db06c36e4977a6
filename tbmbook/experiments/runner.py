"""Run many jobs: from the cache where possible, else one a core, on a GPU or on a Dask cluster."""

import os
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import closing, contextmanager
from typing import Protocol

import joblib

from tbmbook.errors import InputError
from tbmbook.experiments import cache
from tbmbook.experiments.allocator import keep_freed_memory
from tbmbook.experiments.cache import Arrays
from tbmbook.experiments.progress import Reporter, progress

#: Fits at a time on a GPU: by default, and at most. torch has only 32 streams to give out.
STREAMS, MOST_STREAMS = 8, 16


class Job(Protocol):
    """Work whose result depends on nothing but its `key`.

    One whose `shares_gpu` is true runs in a thread of this process, and not in a worker.
    """

    @property
    def key(self) -> str:
        """A `fingerprint` of all the code and data that the result depends on."""

    @property
    def instant(self) -> bool:
        """Whether it is quicker to do than to send to a worker or to look up."""

    def compute(self, report: Callable[[float], None]) -> Arrays:
        """Do the work, now and then telling `report` the share that is done."""


Order = tuple[int, Job, Reporter]


def run_jobs(jobs: Sequence[Job], workers: int | None = None) -> list[Arrays]:
    """Each job's result, in order. A result is cached as soon as it arrives.

    Args:
        workers: The most processes to use on this machine. `TBMBOOK_WORKERS` overrides it, and
            the default is one a core. With a scheduler's address in `TBMBOOK_CLUSTER`, Dask works.
    """
    slow = {job.key: job for job in jobs if not job.instant}
    results = {key: found for key in slow if (found := cache.load(key)) is not None}
    pending = [job for key, job in slow.items() if key not in results]
    if pending:
        with progress(len(pending)) as reporters:
            orders = [(i, job, reporters[i]) for i, job in enumerate(pending)]
            with closing(_results(orders, workers)) as finished:
                for index, arrays in finished:
                    cache.store(pending[index].key, arrays)
                    results[pending[index].key] = arrays
                    reporters[index](1.0)
    return [job.compute(lambda done: None) if job.instant else results[job.key] for job in jobs]


def _results(orders: list[Order], workers: int | None) -> Generator[tuple[int, Arrays], None, None]:
    """Each order's index and result, as soon as it is done."""
    options = {"return_as": "generator_unordered", "batch_size": 1}
    if address := os.environ.get("TBMBOOK_CLUSTER"):
        with _client(address), joblib.parallel_config(backend="dask"):
            pool = joblib.Parallel(-1, pre_dispatch="all", **options)
            yield from pool(joblib.delayed(_work)(*order) for order in orders)
        return
    sharing = {index for index, job, _ in orders if getattr(job, "shares_gpu", False)}
    if sharing:
        yield from _in_threads([order for order in orders if order[0] in sharing])
    if rest := [order for order in orders if order[0] not in sharing]:
        # The pool keeps its size from call to call, so that its processes are reused.
        wanted = _wanted(workers or joblib.cpu_count(True))
        size = wanted if len(rest) > 1 else 1
        pool = joblib.Parallel(size, max_nbytes=None, initializer=_end_with_parent, **options)
        yield from pool(joblib.delayed(_work)(*order) for order in rest)


def _work(index: int, job: Job, report: Callable[[float], None]) -> tuple[int, Arrays]:
    keep_freed_memory()
    return index, job.compute(report)


def _in_threads(orders: list[Order]) -> Iterator[tuple[int, Arrays]]:
    """A GPU takes its processes in turn, but runs the streams of one process side by side."""
    stopped = threading.Event()

    def work(index: int, job: Job, report: Callable[[float], None]) -> tuple[int, Arrays]:
        def report_or_stop(done: float) -> None:
            if stopped.is_set():  # a thread cannot be killed
                raise CancelledError
            report(done)

        return _work(index, job, report_or_stop)

    pool = ThreadPoolExecutor(min(_wanted(STREAMS), MOST_STREAMS), "fit")
    try:
        for future in as_completed([pool.submit(work, *order) for order in orders]):
            yield future.result()
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)


def _wanted(default: int) -> int:
    wanted = os.environ.get("TBMBOOK_WORKERS") or str(default)
    if not wanted.isdecimal() or int(wanted) < 1:
        raise InputError(f"TBMBOOK_WORKERS must be a whole number above 0, not {wanted!r}.")
    return int(wanted)


@contextmanager
def _client(address: str) -> Iterator[None]:
    try:
        from distributed import Client

        client = Client(address, timeout=10)
    except (ImportError, OSError, ValueError) as error:
        raise InputError(
            f"TBMBOOK_CLUSTER is {address!r}, but no cluster can be used: {error}. Check the "
            "address, and that the `cluster` extra is installed."
        ) from error
    with client:
        yield


def _end_with_parent() -> None:
    """Make a worker exit when the process that started it is killed, rather than train on."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
