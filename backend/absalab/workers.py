"""Where work is done: in processes on this machine, or on a Dask cluster."""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager

from absalab.errors import AbsaError, first_line


@contextmanager
def open_workers(jobs: int = 1, scheduler: str | None = None) -> Iterator[Executor]:
    """On leaving, work that has not ended is dropped."""
    with _cluster(scheduler) if scheduler else _processes(jobs) as workers:
        yield workers


@contextmanager
def _processes(jobs: int) -> Iterator[Executor]:
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _share_threads, (jobs,))
    try:
        yield pool
    except BrokenExecutor as error:
        raise AbsaError("A worker was killed, perhaps for want of memory. Try fewer --jobs.") from error
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for process in set(multiprocessing.active_children()) - others:
            process.terminate()


def _share_threads(jobs: int) -> None:
    import torch

    torch.set_num_threads(max(torch.get_num_threads() // jobs, 1))


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    """Dask hands a dead worker's tasks to another."""
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise AbsaError("--scheduler needs Dask: install absalab with its extra, [cluster].") from error
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise AbsaError(f"Cannot reach a Dask scheduler at {address}: {first_line(error)}") from error
    with client:
        try:
            yield client.get_executor(pure=False)
        except KilledWorker as error:
            raise AbsaError("One task killed several workers, perhaps for want of memory.") from error
