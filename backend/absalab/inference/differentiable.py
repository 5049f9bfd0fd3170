"""One aspect of one text, put to any kind of run, as a function of its input vectors."""

from dataclasses import replace
from functools import cache

import torch
from torch import Tensor

from absalab.data.example import POLARITIES, Example
from absalab.errors import AbsaError
from absalab.inference.predictor import Predictor
from absalab.tasks.base import Target, Task
from absalab.tasks.polarity import CategoryPolarity, TermPolarity
from absalab.tasks.tagging import Tagging

MOST_WORDS = 200  # explaining takes a pass over the text for each of its words
NO_ASPECT = "no aspect"


class DifferentiableAnswer:
    """What a run says of `focus`. A tagger's tags are pooled over its words; other runs judge the whole text.

    Each has its own tensors, and leaves the shared model as it is.
    """

    def __init__(self, predictor: Predictor, example: Example, focus: Target) -> None:
        if not predictor.run.abilities.has_embeddings:
            raise AbsaError(f"Run {predictor.run.name!r} takes no input vectors, so it cannot be explained.")
        self._model, self._task = predictor.model, _task_for(predictor, focus)
        first = 0
        if isinstance(self._task, Tagging):  # it reads each window apart, so the others can go
            windows = self._task.windows(example)
            near = [window for window in windows if window.start < focus.stop and focus.first < window.stop]
            first, stop = near[0].start, near[-1].stop
            example = replace(example, words=example.words[first:stop], heads=None, tree=None)
            focus = Target(focus.first - first, focus.stop - first)
        elif self._task.name != TermPolarity.name:
            _require_short(len(example.words))
        asked = predictor.focused(example, focus)
        self._inputs = cache(lambda copies: predictor.model.prepare([asked] * copies))
        self._rows = list(focus.words) if isinstance(self._task, Tagging) else [-1]  # a tree's root is last
        meanings = [_meaning(self._task, label) for label in self._task.labels]
        self.labels = tuple(sorted(dict.fromkeys(meanings), key=lambda label: label == NO_ASPECT))
        self._columns = [
            [column for column, meaning in enumerate(meanings) if meaning == label] for label in self.labels
        ]

        owners = self._inputs(1).owners
        self.words = range(first + int(owners[owners >= 0].min()), first + int(owners.max()) + 1)
        _require_short(len(self.words))
        read = torch.arange(self.words.start, self.words.stop, device=owners.device) - first
        self.spells = (read[:, None] == owners).float()  # [words, units]
        self.embeddings = self._model.embed(self._inputs(1)).detach()  # [units, width]

    def log_probabilities(self, embeddings: Tensor) -> Tensor:
        """`[copies, labels]` from `[copies, units, width]`."""
        scores = self._model(self._inputs(len(embeddings)), embeddings.flatten(0, 1))[self._task.name]
        rows = scores.logits.unflatten(0, (len(embeddings), -1))[:, self._rows].float().log_softmax(-1)
        by_label = [rows[..., columns].logsumexp((1, 2)) for columns in self._columns]
        return torch.stack(by_label, 1).log_softmax(1)

    @torch.no_grad()
    def probabilities(self) -> dict[str, float]:
        shares = self.log_probabilities(self.embeddings[None])[0].exp()
        return dict(zip(self.labels, shares.tolist(), strict=True))


def _task_for(predictor: Predictor, focus: Target) -> Task:
    by_category = focus.category is not None
    for task in predictor.model.tasks:
        if task.headline and (task.name == CategoryPolarity.name) == by_category:
            return task
    judges = f"no categories, such as {focus.category!r}" if by_category else "only categories"
    raise AbsaError(f"Run {predictor.run.name!r} judges {judges}.")


def _meaning(task: Task, label: str) -> str:
    if not isinstance(task, Tagging):
        return label
    if label == "O":
        return NO_ASPECT
    return next((polarity for polarity in POLARITIES if label.endswith(polarity[:3].upper())), "aspect")


def _require_short(words: int) -> None:
    if words > MOST_WORDS:
        raise AbsaError(f"The answer rests on {words:,} words; the limit for explaining one is {MOST_WORDS}.")
