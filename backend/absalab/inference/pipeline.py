"""Answers on raw text: a run that only judges aspects gets them from a run that finds them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

from absalab.data.example import Example
from absalab.errors import AbsaError
from absalab.inference.predictor import Predictor
from absalab.nn.devices import keep_freed_memory
from absalab.runs.store import DEFAULT_RUN, open_run
from absalab.tasks.polarity import CategoryPolarity


@dataclass(frozen=True)
class Pipeline:
    predictor: Predictor
    extractor: Callable[[], Predictor]  # called only when a text comes without its aspects

    @classmethod
    def load(cls, run: str, extractor: str | None = None, device: str | None = None) -> Self:
        if extractor:
            open_run(extractor).require_weights()
        keep_freed_memory()
        return cls(
            Predictor(open_run(run), device),
            cache(lambda: Predictor(open_run(extractor or DEFAULT_RUN), device)),
        )

    def analyse(self, examples: Sequence[Example], fast: bool = False) -> list[Example]:
        """Only predictions come back, never the examples' own labels."""
        blank = [self._unlabelled(example) for example in examples]
        raw = [index for index, e in enumerate(blank) if not (e.aspects or e.categories or e.exhaustive)]
        if self.predictor.judges_terms and raw:
            finder = self.extractor()
            if not finder.finds_terms:
                raise AbsaError(
                    f"Run {finder.run.name!r} cannot find aspects, so it cannot be the extractor."
                )
            with_terms = finder.annotate([blank[index] for index in raw], fast)
            for index, found in zip(raw, with_terms, strict=True):
                blank[index] = replace(blank[index], aspects=found.aspects, exhaustive=True)
        return self.predictor.annotate(blank, fast)

    def _unlabelled(self, example: Example) -> Example:
        aspects = [replace(aspect, polarity=None, opinions=()) for aspect in example.aspects]
        categories = [replace(category, polarity=None) for category in example.categories]
        return replace(
            example.unlabelled(),
            aspects=tuple(aspects) if self.predictor.judges_terms else (),
            categories=tuple(categories) if self.predictor.run.has_task(CategoryPolarity.name) else (),
            sentiment=None,
            soft_sentiment=None,
            tree=example.tree and tuple(replace(node, label=None) for node in example.tree),
        )
