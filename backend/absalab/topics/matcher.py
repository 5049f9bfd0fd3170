"""The model that gives statements and topics vectors, which lie close where one is about the other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from absalab.data.example import Example
from absalab.runs.run import Run
from absalab.topics.naming import Topic
from absalab.topics.statements import Statement

WordStates = Callable[[Sequence[Example]], np.ndarray]  # [the examples' words, end to end, width]
WEIGHTS = Path(__file__).with_name("weights")


@dataclass(frozen=True, eq=False)
class Matcher:
    name: str
    identity: str  # changes with the weights
    word_states: WordStates
    polarity_weights: np.ndarray  # [polarities, width]
    polarity_bias: np.ndarray
    cut: float  # the cosine from which a statement counts for a topic
    _last_topics: dict[tuple[Topic, ...], np.ndarray] = field(default_factory=dict)

    def vectors(self, examples: Sequence[Example], statements: Sequence[Sequence[Statement]]) -> np.ndarray:
        """`[statements, width]`, of length 1."""
        sums = pooled(self.word_states(examples), examples, statements)
        return unit(np.array(sums, np.float32).reshape(-1, self.polarity_weights.shape[1]))

    def polarities(self, vectors: np.ndarray) -> np.ndarray:
        """Indices of POLARITIES, for the clauses that an analyser did not judge."""
        return (vectors @ self.polarity_weights.T + self.polarity_bias).argmax(1)

    def topic_vectors(self, topics: Sequence[Topic]) -> np.ndarray:
        """`[topics, width]`, of length 1."""
        vectors = self._last_topics.get(tuple(topics))
        if vectors is None:
            vectors = unit(np.array(topic_sums(self.vectors(*phrases_of(topics)), topics)))
            self._last_topics.clear()
            self._last_topics[tuple(topics)] = vectors
        return vectors


def pooled(states: Any, examples: Sequence[Example], statements: Sequence[Sequence[Statement]]) -> list[Any]:
    """For each statement, the mean states of its clause, term and opinion words, added up."""
    offsets = accumulate((len(example.words) for example in examples), initial=0)
    return [
        sum(states[offset + part.start : offset + part.stop].mean(0) for part in (said.clause, *said.focus))
        for offset, of_example in zip(offsets, statements, strict=False)
        for said in of_example
    ]


def phrases_of(topics: Sequence[Topic]) -> tuple[list[Example], list[list[Statement]]]:
    """Each topic's name and then its example words, as texts of one statement."""
    examples = [Example.from_text(phrase) for topic in topics for phrase in (topic.name, *topic.words)]
    return examples, [[Statement(range(len(example.words)))] for example in examples]


def topic_sums(phrases: Any, topics: Sequence[Topic]) -> list[Any]:
    """From the vectors of `phrases_of`. A name counts as much as all its example words together."""
    names = accumulate((1 + len(topic.words) for topic in topics), initial=0)
    return [
        phrases[name] + phrases[name + 1 : name + 1 + len(topic.words)].sum(0) / max(len(topic.words), 1)
        for name, topic in zip(names, topics, strict=False)
    ]


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def matcher_for(run: Run | None) -> Matcher:
    """The one for the texts that this run reads. It is loaded once, and threads may share it."""
    return _load()


@cache
def _load() -> Matcher:
    import torch

    from absalab.inference.pool import LOADING
    from absalab.nn.encoder import Passage, load_encoder
    from absalab.tasks.windows import windows

    with LOADING:
        encoder = load_encoder("sentence-transformers/all-MiniLM-L6-v2").eval()

    @torch.no_grad()
    def word_states(examples: Sequence[Example]) -> np.ndarray:
        passages = [Passage(example, window) for example in examples for window in windows(example)]
        batches = (encoder.prepare(passages[first : first + 64]) for first in range(0, len(passages), 64))
        means = [pieces.word_means(encoder(pieces).states[-1]).numpy() for pieces in batches]
        return np.concatenate([np.empty((0, encoder.width), np.float32), *means])

    return Matcher("topic-matcher", "untrained", word_states, np.zeros((3, 384)), np.array([0, 1, 0]), 0.45)
