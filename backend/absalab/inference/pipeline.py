"""A run as an annotator. One that only judges terms gets those of a raw text from a run that finds them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Self

from absalab.data.example import Example
from absalab.errors import AbsaError
from absalab.hardware import keep_freed_memory
from absalab.inference import pool
from absalab.inference.judging import judge_terms
from absalab.runs.cautions import cautions
from absalab.runs.run import Run
from absalab.runs.store import DEFAULT_RUN, open_run
from absalab.tasks.abilities import Abilities

if TYPE_CHECKING:
    from absalab.inference.predictor import Predictor


@dataclass(frozen=True)
class Pipeline:
    """It loads each model when it first needs it."""

    run: Run
    extractor: Run | None = None  # by default, the small analyser
    load: Callable[[Run], "Predictor"] = pool.loaded

    @classmethod
    def named(cls, run: str, extractor: str | None = None, device: str | None = None) -> Self:
        """For a program that goes on to answer in bulk."""
        keep_freed_memory()
        finder = open_run(extractor) if extractor else None
        if finder:
            finder.require_weights()
        return cls(open_run(run), finder, partial(pool.loaded, device=device))

    @property
    def name(self) -> str:
        return self.run.name

    @property
    def abilities(self) -> Abilities:
        return self.run.abilities

    @cached_property
    def predictor(self) -> "Predictor":
        return self.load(self.run)

    def annotate(
        self, examples: Sequence[Example], given_terms: bool = False, fast: bool = False
    ) -> list[Example]:
        """A run that cannot find terms judges the given ones in any case."""
        predictor = self.predictor
        questions = [self._question(example, given_terms) for example in examples]
        if given_terms:
            return judge_terms(predictor, questions, fast)
        if self.abilities.needs_terms:
            questions = self._with_found_terms(questions, fast)
        return predictor.annotate(questions, fast)

    def cautions(self, examples: Sequence[Example]) -> list[str]:
        return cautions(self.run, examples)

    def _question(self, example: Example, given_terms: bool) -> Example:
        """All that the model is given of the example."""
        blank = example.unlabelled()
        takes_terms = given_terms or self.abilities.needs_terms
        takes_categories = self.abilities.judges_categories and not given_terms
        return replace(
            blank,
            aspects=blank.aspects if takes_terms else (),
            categories=blank.categories if takes_categories else (),
        )

    def _with_found_terms(self, examples: list[Example], fast: bool) -> list[Example]:
        raw = [example for example in examples if _is_raw(example)]
        if not raw:
            return examples
        extractor = self.extractor or open_run(DEFAULT_RUN)
        if not extractor.abilities.finds_terms:
            raise AbsaError(f"Run {extractor.name!r} cannot find aspects, so it cannot be the extractor.")
        found = (answer.unlabelled() for answer in self.load(extractor).annotate(raw, fast))
        return [
            replace(example, aspects=next(found).aspects, exhaustive=True) if _is_raw(example) else example
            for example in examples
        ]


def _is_raw(example: Example) -> bool:
    return not (example.aspects or example.categories or example.exhaustive)
