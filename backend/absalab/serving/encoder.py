"""An encoder served by ONNX Runtime: passages in, a vector for each word out."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Self

import numpy as np
from tokenizers import Tokenizer

from absalab.cache import Files, cached, content
from absalab.nn.passages import Passage, Speller
from absalab.serving.batches import Spelt, batched, feeds
from absalab.serving.session import OUTPUT, WEIGHTS, open_session
from absalab.serving.source import SETTINGS, TOKENIZER, Source

_MOST_THREADS = 16  # Python cannot decode the answers of more


class ServedEncoder:
    """Nothing in it changes after loading, so threads may share one."""

    def __init__(self, files: Files) -> None:
        settings = json.loads(content(files[SETTINGS]))
        self.width: int = settings["outputs"]  # of a word's vector
        self._state_width: int = settings["width"]
        self._most_pieces: int = settings["most_pieces"]
        self._attention_heads: int = settings["attention_heads"]
        self._speller = Speller(Tokenizer.from_buffer(content(files[TOKENIZER])), *settings["special_pieces"])
        self._session = open_session(files)
        weights = files[WEIGHTS]
        self.size_in_bytes = weights.stat().st_size if isinstance(weights, Path) else len(weights)

    @classmethod
    def open(cls, source: Source, int8: bool = False) -> Self:
        """The first use makes the graph, with torch, and caches it."""

        def make() -> dict[str, bytes]:
            from absalab.serving.building import build

            return build(source, int8)

        return cached(source.entry(int8), make, cls)

    def word_means(self, passages: Sequence[Passage]) -> np.ndarray:
        """`[words, width]`, one passage after another. A word is the mean of its pieces."""
        edges = [0, *accumulate(len(passage.words) for passage in passages)]
        means = np.empty((edges[-1], self.width), np.float32)
        for indices, states in self.batches(passages, mean=True):
            places = [range(edges[index], edges[index + 1]) for index in indices]
            means[np.concatenate(places).astype(int)] = states
        return means

    def batches(
        self, passages: Sequence[Passage], mean: bool = False
    ) -> Iterator[tuple[list[int], np.ndarray]]:
        """Some passages' indices, and their `[words, width]`: each word's first piece, or its pieces' `mean`.

        The other cores go on with later batches while the caller works on this one.
        """
        spelt = [Spelt.of(self._speller.spell(passage, self._most_pieces)) for passage in passages]
        groups = list(batched(spelt, self._state_width))
        batches = [[spelt[index] for index in group] for group in groups]
        run = partial(self._run, mean=mean)
        threads = min(thread_count(), len(batches))
        if threads <= 1:
            yield from zip(groups, map(run, batches), strict=True)
            return
        workers = ThreadPoolExecutor(threads)
        try:
            yield from zip(groups, workers.map(run, batches), strict=True)
        finally:
            workers.shutdown(cancel_futures=True)

    def _run(self, batch: list[Spelt], mean: bool) -> np.ndarray:
        (states,) = self._session.run([OUTPUT], feeds(batch, self._attention_heads, every_piece=mean))
        if not mean:
            return states
        counts = np.array([count for passage in batch for count in passage.counts], int)
        return np.add.reduceat(states, counts.cumsum() - counts) / counts[:, None].astype(np.float32)


def thread_count() -> int:
    """One for each core, unless OMP_NUM_THREADS sets their number, as it does for torch."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdecimal() and int(asked) > 0:
        return int(asked)
    cores = os.cpu_count()
    if sys.platform == "linux":
        cores = len(os.sched_getaffinity(0))  # a container may have fewer than its host
    return min(cores or 1, _MOST_THREADS)
