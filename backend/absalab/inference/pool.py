"""The one pool of loaded models. When it is full, the model that was used longest ago leaves."""

import os
from collections.abc import Callable, Hashable
from functools import cache, partial
from threading import Lock

from cachetools import LRUCache

from absalab.errors import AbsaError
from absalab.hardware import explaining_no_memory, wanted_device
from absalab.inference.predictor import LIMIT, LOADING, NO_MEMORY, Predictor
from absalab.inference.served import open_predictor
from absalab.runs.run import Run

_USUAL_MEGABYTES = 2000  # holds all that the lessons use, so that a class does not keep reloading them
_LOOKING = Lock()  # apart from LOADING, so that no answer waits for another model to load


def loaded(run: Run, device: str | None = None) -> Predictor:
    return pooled((run.identity, wanted_device(device)), partial(open_predictor, run, device))


def pooled(key: Hashable, load: Callable[[], Predictor]) -> Predictor:
    """Of several threads that ask for one key at once, only the first loads it."""
    predictor = _look_up(key)
    if predictor is not None:
        return predictor
    with LOADING:
        with explaining_no_memory(NO_MEMORY):
            predictor = _look_up(key) or load()
        predictor.on_growth = partial(_weigh_again, key)
        with _LOOKING:
            _pool()[key] = predictor
    return predictor


def holds(run: Run, device: str | None = None) -> bool:
    return _look_up((run.identity, wanted_device(device))) is not None


def _weigh_again(key: Hashable) -> None:
    with _LOOKING:
        if key in _pool():
            _pool()[key] = _pool()[key]


def _look_up(key: Hashable) -> Predictor | None:
    with _LOOKING:
        return _pool().get(key)


@cache
def _pool() -> LRUCache[Hashable, Predictor]:
    megabytes = os.environ.get(LIMIT, str(_USUAL_MEGABYTES))
    if not megabytes.isdecimal() or int(megabytes) == 0:
        raise AbsaError(f"{LIMIT} must be a whole number above 0, not {megabytes!r}.")
    limit = int(megabytes) * 10**6
    # A model that is larger than the whole pool has the pool to itself.
    return LRUCache(limit, getsizeof=lambda predictor: min(predictor.size_in_bytes, limit))
