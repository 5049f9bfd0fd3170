"""Workers that die, and clusters that cannot work."""

import os
import time

import dask
import pytest
from distributed import LocalCluster

from absalab import workers as workers_module
from absalab.errors import AbsaError, OutOfMemoryError
from absalab.workers import open_workers


@pytest.fixture
def empty_cluster(monkeypatch):
    monkeypatch.setattr(workers_module, "_SECONDS_BETWEEN_CHECKS", 0.05)
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None, "processes": False}
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "1s"}),
        LocalCluster(n_workers=0, threads_per_worker=1, **options) as cluster,
    ):
        yield cluster


@pytest.mark.slow
def test_a_killed_process_fails_only_its_own_work():
    with open_workers(jobs=2) as workers:
        futures = [workers.submit(*work) for work in [(os._exit, 1), (time.sleep, 1), (abs, -3)]]
        with pytest.raises(OutOfMemoryError, match="Lower --jobs"):
            workers.result(futures[0])
        assert [workers.result(future) for future in futures[1:]] == [None, 3]


def test_a_cluster_with_no_workers_is_waited_for_and_then_given_up(empty_cluster, caplog):
    with open_workers(scheduler=empty_cluster.scheduler_address) as workers:
        future = workers.submit(abs, -3)
        with pytest.raises(AbsaError, match=r"has no workers\. Start one with `dask worker tcp://127"):
            workers.result(future)
        assert "Waiting 1 seconds for one." in caplog.text
        empty_cluster.scale(1)
        empty_cluster.wait_for_workers(1)
        assert workers.result(future) == 3


def test_a_lost_scheduler_gets_one_line(empty_cluster):
    with open_workers(scheduler=empty_cluster.scheduler_address) as workers:
        future = workers.submit(abs, -3)
        empty_cluster.close()
        with pytest.raises(AbsaError, match=r"scheduler at tcp://127.* was lost"):
            workers.result(future)
        with pytest.raises(AbsaError, match="was lost"):
            workers.submit(abs, -3)
