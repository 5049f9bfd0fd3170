"""The pool of loaded models, with stand-ins that have only a size."""

import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from absalab.errors import AbsaError
from absalab.inference import pool


@pytest.fixture
def loads(monkeypatch):
    """The names loaded so far, in a pool of 10 MB."""
    monkeypatch.setenv(pool.LIMIT, "10")
    pool._pool.cache_clear()
    yield []
    pool._pool.cache_clear()


def ask(loads, name, megabytes):
    def load():
        loads.append(name)
        time.sleep(0.01)
        return SimpleNamespace(size_in_bytes=megabytes * 10**6)

    return pool.pooled(name, load)


def test_the_model_used_longest_ago_leaves_when_the_bytes_run_out(loads):
    for name in "abacab":
        ask(loads, name, 4)
    assert loads == list("abcb")


def test_a_model_larger_than_the_pool_is_still_kept(loads):
    assert ask(loads, "large", 50) is ask(loads, "large", 50)


def test_threads_that_ask_at_once_load_once(loads):
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda _: ask(loads, "a", 1), range(8)))
    assert loads == ["a"]


def test_a_limit_that_is_no_number_is_named(loads, monkeypatch):
    monkeypatch.setenv(pool.LIMIT, "2 GB")
    with pytest.raises(AbsaError, match=pool.LIMIT):
        ask(loads, "a", 1)
