"""Scoring models on a caller's data, and comparing two."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from absalab.api.arguments import Choices, Data, corpus_from, mapping_of, receipt_notes

if TYPE_CHECKING:
    import pandas as pd

    from absalab.inference.annotator import Annotator
    from absalab.inference.scoring import Paired, Scored


@dataclass(frozen=True)
class Comparison:
    """Scores are fractions. `low` and `high` bound the 95% interval of the second's less the first's."""

    question: str
    metric: str
    names: tuple[str, str]
    scores: tuple[float, float]
    difference: float
    low: float
    high: float
    verdict: str
    cases: "pd.DataFrame" = field(repr=False, compare=False)


def score_on(
    annotators: Sequence["Annotator"], data: Data, split: str | None, question: str | None, choices: Choices
) -> tuple[list["Scored"], list[str]]:
    """Each one's answers to one question, and what the caller should be told."""
    from absalab.inference.scoring import score_all

    corpus = corpus_from(data, mapping_of(choices))
    examples, receipt = corpus.scored(split)
    results = score_all(annotators, examples, corpus.name, question)
    notes = [note for scored in results for note in (scored.proviso, *scored.cautions()) if note]
    return results, receipt_notes(receipt) + notes


def comparison_of(paired: "Paired") -> Comparison:
    from absalab.analysis import outcomes

    first, second = paired.first, paired.second
    names = first.annotator.name, second.annotator.name
    return Comparison(
        question=first.question.short_name,
        metric=first.question.metric,
        names=names,
        scores=(outcomes.score(first.cases).value, outcomes.score(second.cases).value),
        difference=paired.gain.value,
        low=paired.gain.low,
        high=paired.gain.high,
        verdict=paired.verdict(*names),
        cases=outcomes.with_texts(paired.cases, first.examples),
    )
