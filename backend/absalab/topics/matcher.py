"""The model that gives statements and topics vectors, which lie close where one is about the other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from safetensors import safe_open

from absalab.data.example import Example
from absalab.inference.predictor import LOADING
from absalab.nn.passages import Passage
from absalab.runs.run import Run
from absalab.tasks.windows import windows
from absalab.topics.naming import Topic
from absalab.topics.statements import Statement

WordStates = Callable[[Sequence[Example]], np.ndarray]  # [the examples' words, end to end, width]
ENGLISH = Path(__file__).with_name("topic-matcher.safetensors")
MULTILINGUAL = Path(__file__).with_name("topic-matcher-multilingual.safetensors")
_MAKERS_OF_AN_INDEX = ("index.py", "keywords.py", "matcher.py", "statements.py")


@dataclass(frozen=True, eq=False)
class Matcher:
    name: str
    identity: str  # changes whenever a statement's vector may
    word_states: WordStates
    polarity_weights: np.ndarray  # [polarities, width]
    polarity_bias: np.ndarray
    cut: float  # the likeness from which a statement counts for a topic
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
    """The one for the languages that this run reads. It is loaded once, and threads may share it."""
    with LOADING:
        return _shipped(ENGLISH if run is None or run.info.english else MULTILINGUAL)


@cache
def _shipped(file: Path) -> Matcher:
    return load_matcher(file)


def load_matcher(file: Path) -> Matcher:
    """The file holds LoRA adapters and the polarity head; its metadata, the encoder and the cut."""
    from absalab.serving.encoder import ServedEncoder
    from absalab.serving.source import Source

    with safe_open(file, "np") as stored:
        facts = stored.metadata()
        weights, bias = (
            stored.get_tensor(f"polarity.{part}").astype(np.float32) for part in ("weight", "bias")
        )
    source = Source(facts["encoder"], facts["revision"], file.read_bytes(), owner=file.stem)
    encoder = ServedEncoder.open(source, int8=True)

    def word_states(examples: Sequence[Example]) -> np.ndarray:
        return encoder.word_means(
            [Passage(example, window) for example in examples for window in windows(example)]
        )

    code = b"".join(Path(__file__).with_name(name).read_bytes() for name in _MAKERS_OF_AN_INDEX)
    identity = f"{source.entry(int8=True)} {crc32(code)}"
    return Matcher(file.stem, identity, word_states, weights, bias, float(facts["cut"]))
