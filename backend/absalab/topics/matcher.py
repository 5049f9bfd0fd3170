"""The model that gives statements and topics vectors, which lie close where one is about the other."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from absalab.data.example import POLARITIES, Example
from absalab.runs.run import Run
from absalab.tasks.windows import windows
from absalab.topics.naming import Topic
from absalab.topics.statements import Statement

WordStates = Callable[[Sequence[Example]], np.ndarray]  # [the examples' words, end to end, width]


class Matcher:
    cut = 0.45  # the cosine from which a statement counts for a topic

    def __init__(self, name: str, word_states: WordStates) -> None:
        self.name = name
        self._word_states = word_states

    def read(
        self, examples: Sequence[Example], statements: Sequence[Sequence[Statement]]
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each statement of each example: a unit vector, and the index of its likeliest polarity."""
        states = self._word_states(examples)
        offsets = np.cumsum([0, *(len(example.words) for example in examples)]).tolist()
        pooled = [
            sum(
                states[offset + part.start : offset + part.stop].mean(0)
                for part in (said.clause, *said.focus)
            )
            for offset, of_example in zip(offsets, statements, strict=False)
            for said in of_example
        ]
        vectors = unit(np.array(pooled).reshape(-1, states.shape[1]))
        return vectors, np.full(len(vectors), POLARITIES.index("neutral"))

    def topic_vectors(self, topics: Sequence[Topic]) -> np.ndarray:
        """`[topics, width]`. The name counts as much as all the example words together."""
        vectors = []
        for topic in topics:
            name, *words = self._phrase_vectors([topic.name, *topic.words])
            vectors.append(name + np.mean(words, 0) if words else name)
        return unit(np.array(vectors))

    def _phrase_vectors(self, phrases: Sequence[str]) -> np.ndarray:
        examples = [example for example in map(Example.from_text, phrases) if example.words]
        return self.read(examples, [[Statement(range(len(example.words)))] for example in examples])[0]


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

    with LOADING:
        encoder = load_encoder("sentence-transformers/all-MiniLM-L6-v2").eval()

    @torch.no_grad()
    def word_states(examples: Sequence[Example]) -> np.ndarray:
        passages = [Passage(example, window) for example in examples for window in windows(example)]
        batches = (encoder.prepare(passages[first : first + 64]) for first in range(0, len(passages), 64))
        means = [pieces.word_means(encoder(pieces).states[-1]).numpy() for pieces in batches]
        return np.concatenate([np.empty((0, encoder.width), np.float32), *means])

    return Matcher("topic-matcher", word_states)
