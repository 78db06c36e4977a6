"""Run many jobs: from the cache where possible, else one a core or over a Dask cluster."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

import joblib

from tbmbook.errors import InputError
from tbmbook.experiments import cache
from tbmbook.experiments.allocator import keep_freed_memory
from tbmbook.experiments.cache import Arrays
from tbmbook.experiments.progress import progress


class Job(Protocol):
    """Work whose result depends on nothing but its `key`."""

    @property
    def key(self) -> str:
        """A `fingerprint` of all the code and data that the result depends on."""

    @property
    def instant(self) -> bool:
        """Whether it is quicker to do than to send to a worker or to look up."""

    def compute(self, report: Callable[[float], None]) -> Arrays:
        """Do the work, now and then telling `report` the share that is done."""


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
        with _pool(workers, len(pending)) as pool, progress(len(pending)) as reporters:
            calls = (joblib.delayed(_work)(i, job, reporters[i]) for i, job in enumerate(pending))
            for index, arrays in pool(calls):
                cache.store(pending[index].key, arrays)
                results[pending[index].key] = arrays
                reporters[index](1.0)
    return [job.compute(lambda done: None) if job.instant else results[job.key] for job in jobs]


def _work(index: int, job: Job, report: Callable[[float], None]) -> tuple[int, Arrays]:
    keep_freed_memory()
    return index, job.compute(report)


@contextmanager
def _pool(workers: int | None, jobs: int) -> Iterator[joblib.Parallel]:
    options = {"return_as": "generator_unordered", "batch_size": 1}
    if address := os.environ.get("TBMBOOK_CLUSTER"):
        with _client(address), joblib.parallel_config(backend="dask"):
            yield joblib.Parallel(-1, pre_dispatch="all", **options)
        return
    wanted = os.environ.get("TBMBOOK_WORKERS") or str(workers or joblib.cpu_count(True))
    if not wanted.isdecimal() or int(wanted) < 1:
        raise InputError(f"TBMBOOK_WORKERS must be a whole number above 0, not {wanted!r}.")
    # The pool keeps its size from call to call, so that its processes are reused.
    size = int(wanted) if jobs > 1 else 1
    yield joblib.Parallel(size, max_nbytes=None, initializer=_end_with_parent, **options)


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
