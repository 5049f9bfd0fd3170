"""A loaded run. torch is imported only where it is used, since `served.py` can answer without it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from itertools import chain
from threading import RLock
from typing import TYPE_CHECKING, Any

from absalab.data.example import Aspect, Category, Example
from absalab.errors import AbsaError
from absalab.runs.run import Run
from absalab.tasks.base import Answers, Target, Task

if TYPE_CHECKING:
    import numpy as np

    from absalab.models.core.model import Model
    from absalab.views.base import View

LIMIT = "ABSALAB_MODELS_MB"
NO_MEMORY = f"Lower {LIMIT}, which limits the models that stay loaded, or choose another device."
LOADING = RLock()  # transformers changes global state while it imports and loads


class Predictor:
    """The run's torch model. No answer changes it, so threads may share one."""

    _model: "Model[Any] | None"
    enrich: Callable[[Sequence[Example]], list[Example]]  # adds what the model reads, such as a parse
    on_growth: Callable[[], None] = staticmethod(lambda: None)  # is called when `size_in_bytes` has grown

    def __init__(self, run: Run, device: str | None = None) -> None:
        from absalab.models.core.registry import find_recipe

        run.require_weights()
        self.run = run
        self._model = self._restored(device)
        self.enrich = list if run.is_imported else find_recipe(run.info.recipe).enrich

    @property
    def model(self) -> "Model[Any]":
        assert self._model is not None
        return self._model

    @property
    def tasks(self) -> tuple[Task, ...]:
        return self.model.tasks

    @property
    def size_in_bytes(self) -> int:
        return sum(tensor.nbytes for tensor in chain(self.model.parameters(), self.model.buffers()))

    def fast_precision(self, wanted: bool = True) -> AbstractContextManager[None]:
        """bf16 where the run's settings allow it and this machine gains by it. It holds for one thread."""
        from absalab.nn.devices import gains_from_bf16, in_bf16

        device = self.model.device
        allowed = self.run.info.settings.get("precision") != "float32" and gains_from_bf16(device)
        return in_bf16(device, wanted and allowed)

    def answer(self, examples: Sequence[Example], fast: bool = False) -> list[Answers]:
        from absalab.models.core import answers

        # Without `fast`, the caller's own choice of precision holds.
        with self.fast_precision() if fast else nullcontext():
            return answers.answer(self.model, self.enrich(examples))

    def annotate(self, examples: Sequence[Example], fast: bool = False) -> list[Example]:
        """The examples with this run's annotations in place of their own, for the run's tasks."""
        from absalab.models.core import answers

        examples = self.enrich(examples)
        with self.fast_precision(fast):
            annotated = answers.annotate(self.model, list(map(self.model.in_own_words, examples)))
        return [
            answer if answer.words is example.words else replace(answer, words=example.words)
            for answer, example in zip(annotated, examples, strict=True)
        ]

    def evaluate(self, examples: Sequence[Example], data: str) -> dict[str, float]:
        from absalab.models.core import answers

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

    def views(self, example: Example, focus: Target) -> "list[View]":
        import torch

        with torch.no_grad():
            return self.model.views(self.focused(example, focus), focus)

    def _restored(
        self, device: str | None, weights: "Mapping[str, np.ndarray] | None" = None
    ) -> "Model[Any]":
        from absalab.models.core.weights import restore
        from absalab.models.imported import open_imported
        from absalab.nn.devices import choose_device

        if self.run.is_imported:
            return open_imported(self.run, choose_device(device))
        return restore(self.run, choose_device(device), weights)
