"""Where work is done: in processes on this machine, or on a Dask cluster."""

import logging
import multiprocessing
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    as_completed,
    wait,
)
from contextlib import closing
from time import monotonic
from typing import Any, TypeVar

from absalab.errors import AbsaError, OutOfMemoryError, first_line

Result = TypeVar("Result")
_SECONDS_BETWEEN_CHECKS = 1


class Workers(ABC):
    @abstractmethod
    def submit(self, work: Callable[..., Result], *arguments: Any) -> Future[Result]: ...

    @abstractmethod
    def as_completed(self, futures: Iterable[Future[Result]]) -> Iterator[Future[Result]]:
        """Raises if no more work can be done."""

    @abstractmethod
    def result(self, future: Future[Result]) -> Result:
        """Waits for it. Work that kills its worker raises `OutOfMemoryError`, and the rest goes on."""

    @abstractmethod
    def close(self) -> None:
        """Drops the work that has not ended."""


def open_workers(jobs: int = 1, scheduler: str | None = None) -> closing[Workers]:
    return closing(_Cluster(scheduler) if scheduler else _Processes(jobs))


class _Processes(Workers):
    """A thread for each process. In one pool of processes, the death of one would fail the work of all."""

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._threads = ThreadPoolExecutor(jobs)
        self._own = threading.local()
        self._others = set(multiprocessing.active_children())
        self._starting = threading.Lock()  # so that no process starts after `close` has looked for them
        self._is_closed = False

    def submit(self, work: Callable[..., Result], *arguments: Any) -> Future[Result]:
        return self._threads.submit(self._do_in_own_process, work, *arguments)

    def as_completed(self, futures: Iterable[Future[Result]]) -> Iterator[Future[Result]]:
        return as_completed(futures)

    def result(self, future: Future[Result]) -> Result:
        return future.result()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._starting:
            self._is_closed = True
            for process in set(multiprocessing.active_children()) - self._others:
                process.terminate()

    def _do_in_own_process(self, work: Callable[..., Result], *arguments: Any) -> Result:
        try:
            return self._start(work, *arguments).result()
        except BrokenExecutor as error:
            del self._own.process
            raise OutOfMemoryError(
                "Its process was killed, probably because memory ran out. Lower --jobs, or the setting batch."
            ) from error

    def _start(self, work: Callable[..., Result], *arguments: Any) -> Future[Result]:
        with self._starting:
            if self._is_closed:
                raise AbsaError("The work was stopped.")
            if not hasattr(self._own, "process"):
                spawn = multiprocessing.get_context("spawn")
                self._own.process = ProcessPoolExecutor(1, spawn, _share_threads, (self._jobs,))
            return self._own.process.submit(work, *arguments)


def _share_threads(jobs: int) -> None:
    import torch

    torch.set_num_threads(max(torch.get_num_threads() // jobs, 1))


class _Cluster(Workers):
    """Dask hands a dead worker's tasks to another. With no worker left, it would wait for ever."""

    def __init__(self, address: str) -> None:
        try:
            import dask
            from distributed import Client
        except ImportError as error:
            raise AbsaError("--scheduler needs Dask. Install it with: pip install distributed") from error
        try:
            self._client = Client(address, set_as_default=False)
        except (OSError, ValueError) as error:
            raise AbsaError(f"Cannot reach a Dask scheduler at {address}: {first_line(error)}") from error
        self._address = address
        self._executor = self._client.get_executor(pure=False)
        self._patience = dask.utils.parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
        self._deadline: float | None = None  # while there is no worker, the time by which one must join

    def submit(self, work: Callable[..., Result], *arguments: Any) -> Future[Result]:
        self._require_scheduler()
        return self._executor.submit(work, *arguments)

    def as_completed(self, futures: Iterable[Future[Result]]) -> Iterator[Future[Result]]:
        waiting = set(futures)
        while waiting:
            ended, waiting = wait(waiting, _SECONDS_BETWEEN_CHECKS, FIRST_COMPLETED)
            yield from (future for future in ended if not future.cancelled())
            if any(future.cancelled() for future in ended):
                raise self._lost_scheduler()
            if not ended:
                self._require_workers()

    def result(self, future: Future[Result]) -> Result:
        from distributed import KilledWorker

        try:
            return next(self.as_completed([future])).result()
        except KilledWorker as error:
            raise OutOfMemoryError(
                "The work killed several of the cluster's workers, probably because their memory ran out. "
                "Give them more, or when training lower the setting batch."
            ) from error

    def close(self) -> None:
        from distributed.utils import silence_logging_cmgr

        with silence_logging_cmgr(logging.CRITICAL):  # a client that is trying to reconnect logs a traceback
            self._client.close()

    def _require_scheduler(self) -> None:
        if self._client.status != "running":
            raise self._lost_scheduler()

    def _require_workers(self) -> None:
        self._require_scheduler()
        try:
            workers = self._client.nthreads(callback_timeout=self._patience)
        except OSError as error:
            raise self._lost_scheduler() from error
        no_workers = f"The Dask cluster at {self._address} has no workers."
        if workers:
            self._deadline = None
        elif self._deadline is None:
            self._deadline = monotonic() + self._patience
            logging.getLogger(__name__).warning("%s Waiting %g seconds for one.", no_workers, self._patience)
        elif monotonic() > self._deadline:
            raise AbsaError(f"{no_workers} Start one with `dask worker {self._address}`, and try again.")

    def _lost_scheduler(self) -> AbsaError:
        return AbsaError(
            f"The connection to the Dask scheduler at {self._address} was lost. Try again once it is running."
        )
