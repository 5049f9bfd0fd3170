"""A `tagger-linear` run on a served encoder. It gives the probabilities of `models/taggers.py`."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from absalab.data.example import Example
from absalab.nn.passages import Passage
from absalab.tasks.base import Answer, Answers, Task
from absalab.tasks.opinions import LINK_WIDTH, REACH, UNLINKABLE
from absalab.tasks.windows import windows

if TYPE_CHECKING:
    from absalab.serving.encoder import ServedEncoder


def top_layers(tasks: Sequence[Task]) -> tuple[tuple[str, int], ...]:
    """The names in the run's weights of the linear layers that the graph applies, and their sizes."""
    tags, *opinions_and_links = (len(task.labels) for task in tasks)
    if not opinions_and_links:
        return (("classifier", tags),)
    opinions, links = opinions_and_links
    linker = (("linker.query", LINK_WIDTH), ("linker.key", LINK_WIDTH), ("linker.by_offset", links))
    return (("classifier", tags), ("opinion_classifier", opinions), *linker)


def answers(
    encoder: "ServedEncoder", tasks: Sequence[Task], examples: Sequence[Example]
) -> Iterator[tuple[int, Answers]]:
    """Each example's index and answers, as soon as all its windows are read."""
    passages, owners = [], []
    for number, example in enumerate(examples):
        for window in windows(example):
            passages.append(Passage(example, window))
            owners.append(number)
    edges = [0, *accumulate(len(example.words) for example in examples)]
    probabilities = {task.name: np.empty((edges[-1], len(task.labels)), np.float32) for task in tasks}
    unread = [len(example.words) for example in examples]

    def of_example(number: int) -> tuple[int, Answers]:
        words = slice(edges[number], edges[number + 1])
        return number, {name: Answer(rows[words]) for name, rows in probabilities.items()}

    yield from (of_example(number) for number, words in enumerate(unread) if not words)
    columns = [slice(*pair) for pair in pairwise([0, *accumulate(size for _, size in top_layers(tasks))])]
    for indices, outputs in encoder.batches(passages):
        lengths = [len(passages[index].words) for index in indices]
        places = [edges[owners[index]] + word for index in indices for word in passages[index].words]
        by_task = _probabilities([outputs[:, layer] for layer in columns], lengths)
        for task, rows in zip(tasks, by_task, strict=True):
            probabilities[task.name][places] = rows
        for index, length in zip(indices, lengths, strict=True):
            unread[owners[index]] -= length
            if not unread[owners[index]]:
                yield of_example(owners[index])


def _probabilities(outputs: list[np.ndarray], lengths: list[int]) -> list[np.ndarray]:
    """From the outputs of `top_layers`, `[words, labels]` for each task."""
    if len(outputs) == 1:
        return [_softmax(outputs[0])]
    tags, opinions, queries, keys, by_offset = outputs
    return [_softmax(tags), _softmax(opinions), _sigmoid(_link_logits(queries, keys, by_offset, lengths))]


def _link_logits(
    queries: np.ndarray, keys: np.ndarray, by_offset: np.ndarray, lengths: list[int]
) -> np.ndarray:
    """As `nn/links.py`: a column for each offset from `-REACH`, and last one for no link."""
    span = 2 * REACH + 1
    near_keys = sliding_window_view(np.pad(keys, ((REACH, REACH), (0, 0))), (span, LINK_WIDTH))[:, 0]
    matches = (near_keys @ queries[:, :, None])[:, :, 0] / LINK_WIDTH**0.5  # [words, span]
    window = np.repeat(np.arange(len(lengths)), lengths)
    near_windows = sliding_window_view(np.pad(window, REACH, constant_values=-1), span)
    logits = by_offset.copy()
    logits[:, :span] += np.where(near_windows == window[:, None], matches, UNLINKABLE)
    return logits


def _softmax(logits: np.ndarray) -> np.ndarray:
    weights = np.exp(logits - logits.max(1, keepdims=True))
    return weights / weights.sum(1, keepdims=True)


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)  # this form cannot overflow
