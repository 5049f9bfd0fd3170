"""A loaded run."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any

import torch

from absalab.data.example import Aspect, Category, Example
from absalab.errors import AbsaError
from absalab.models.core import answers
from absalab.models.core.model import Model
from absalab.models.core.registry import find_recipe
from absalab.models.core.weights import restore
from absalab.models.imported import open_imported
from absalab.nn.devices import choose_device, gains_from_bf16
from absalab.runs.run import Run
from absalab.tasks.base import Target
from absalab.views.base import View


class Predictor:
    """Nothing in it changes after loading, so threads may share one."""

    def __init__(self, run: Run, device: str | None = None) -> None:
        run.require_weights()
        self.run = run
        self.model: Model[Any]
        self.enrich: Callable[
            [Sequence[Example]], list[Example]
        ]  # adds what the model reads, such as a parse
        if run.is_imported:
            self.model, self.enrich = open_imported(run, choose_device(device)), list
        else:
            self.model, self.enrich = restore(run, choose_device(device)), find_recipe(run.info.recipe).enrich

    @cached_property
    def size_in_bytes(self) -> int:
        return sum(tensor.nbytes for tensor in chain(self.model.parameters(), self.model.buffers()))

    def fast_precision(self, wanted: bool = True) -> torch.autocast:
        """bf16 where the run's settings allow it and this machine gains by it. It holds for one thread."""
        device = self.model.device
        allowed = self.run.info.settings.get("precision") != "float32" and gains_from_bf16(device)
        return torch.autocast(device.type, torch.bfloat16, enabled=wanted and allowed)

    def answer(self, examples: Sequence[Example]) -> list[answers.Answers]:
        return answers.answer(self.model, self.enrich(examples))

    def annotate(self, examples: Sequence[Example], fast: bool = False) -> list[Example]:
        """The examples with this run's annotations in place of their own, for the run's tasks."""
        examples = self.enrich(examples)
        with self.fast_precision(fast):
            annotated = answers.annotate(self.model, list(map(self.model.in_own_words, examples)))
        return [
            answer if answer.words is example.words else replace(answer, words=example.words)
            for answer, example in zip(annotated, examples, strict=True)
        ]

    def evaluate(self, examples: Sequence[Example], data: str) -> dict[str, float]:
        examples = list(map(self.model.in_own_words, self.enrich(examples)))
        answers.require_labels(self.model, examples, data)
        return answers.score(self.model, examples, answers.answer(self.model, examples))

    def focused(self, example: Example, focus: Target) -> Example:
        """The example as the model must be given it to answer for `focus`, and for no other aspect."""
        if focus.category is None:
            alone = replace(example, aspects=(Aspect(*example.span_of(focus.words)),), categories=())
        elif self.run.abilities.judges_categories:
            alone = replace(example, aspects=(), categories=(Category(focus.category),))
        else:
            raise AbsaError(f"Run {self.run.name!r} does not judge categories, such as {focus.category!r}.")
        return self.enrich([alone])[0]

    @torch.no_grad()
    def views(self, example: Example, focus: Target) -> list[View]:
        return self.model.views(self.focused(example, focus), focus)
