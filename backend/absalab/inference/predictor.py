"""A loaded run."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from absalab.data.example import Aspect, Category, Example
from absalab.errors import AbsaError
from absalab.models.core import answers
from absalab.models.core.registry import find_recipe
from absalab.models.core.weights import restore
from absalab.nn.devices import choose_device, gains_from_bf16
from absalab.runs.run import Run
from absalab.tasks.base import Target
from absalab.tasks.polarity import CategoryPolarity, TermPolarity
from absalab.tasks.tagging import Tagging
from absalab.views.base import View


class Predictor:
    """Nothing in it changes after loading, so threads may share one."""

    def __init__(self, run: Run, device: str | None = None) -> None:
        self.run = run
        self.model = restore(run, choose_device(device))
        self.enrich = find_recipe(run.info.recipe).enrich
        self.finds_terms = run.has_task(Tagging.name)
        self.judges_terms = run.has_task(TermPolarity.name)

    def fast_precision(self, wanted: bool = True) -> torch.autocast:
        """bf16 where the run's settings allow it and this machine gains by it. It holds for one thread."""
        device = self.model.device
        allowed = self.run.info.settings["precision"] != "float32" and gains_from_bf16(device)
        return torch.autocast(device.type, torch.bfloat16, enabled=wanted and allowed)

    def answer(self, examples: Sequence[Example]) -> list[answers.Answers]:
        return answers.answer(self.model, self.enrich(examples))

    def annotate(self, examples: Sequence[Example], fast: bool = False) -> list[Example]:
        """The examples with this run's annotations in place of their own, for the run's tasks."""
        examples = self.enrich(examples)
        with self.fast_precision(fast):
            return answers.annotate(self.model, examples)

    def evaluate(self, examples: Sequence[Example], data: str) -> dict[str, float]:
        examples = self.enrich(examples)
        answers.require_labels(self.model, examples, data)
        return answers.score(self.model, examples, answers.answer(self.model, examples))

    def focused(self, example: Example, focus: Target) -> Example:
        """The example as the model must be given it to answer for `focus`, and for no other aspect."""
        if focus.category is None:
            alone = replace(example, aspects=(Aspect(*example.span_of(focus.words)),), categories=())
        elif self.run.has_task(CategoryPolarity.name):
            alone = replace(example, aspects=(), categories=(Category(focus.category),))
        else:
            raise AbsaError(f"Run {self.run.name!r} does not judge categories, such as {focus.category!r}.")
        return self.enrich([alone])[0]

    @torch.no_grad()
    def views(self, example: Example, focus: Target) -> list[View]:
        return self.model.views(self.focused(example, focus), focus)
