"""Predictions set against gold labels, case by case, in a table that adds up to the score."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from absalab.analysis.bootstrap import Estimate, difference_interval, ratio_interval
from absalab.analysis.questions import Question
from absalab.data.example import POLARITIES, Aspect, Category, Example
from absalab.tasks.base import class_scores, found_scores
from absalab.tasks.sentence import SIDES
from absalab.tasks.triplets import Triplet, triplets

CORRECT, POLARITY, BOUNDARY, MISSED, SPURIOUS = OUTCOMES = (
    "correct",
    "wrong polarity",
    "wrong boundary",
    "missed",
    "spurious",
)
NONE = "none"  # the label of the side that has no aspect there
_OPINION_SPAN = ["opinion_start", "opinion_end"]


class Case(NamedTuple):
    """A gold label and the answer for it, or an answer that goes with no gold label."""

    example: int  # an index
    start: int  # of the gold span, where there is one
    end: int
    category: str
    gold: str
    predicted: str
    outcome: str
    confidence: float  # the predicted polarity's probability
    opinion_start: int = 0  # for a triplet
    opinion_end: int = 0


def cases(question: Question, gold: Sequence[Example], predicted: Sequence[Example]) -> pd.DataFrame:
    """A row for each gold label, and one for each prediction that goes with none."""
    cases_of = _triplets if question is Question.TRIPLETS else _found if question.finds else _given
    rows = [
        Case(index, *case)
        for index, pair in enumerate(zip(gold, predicted, strict=True))
        for case in cases_of(question, *pair)
    ]
    table = pd.DataFrame(rows, columns=Case._fields).astype({"example": int, "confidence": float})
    if question is not Question.TRIPLETS:
        table = table.drop(columns=_OPINION_SPAN)
    # 2 x correct / (gold + predicted) is F1, and also accuracy where every gold label must get an answer.
    one_sided = table.outcome.isin([MISSED, SPURIOUS]) & question.finds
    return table.assign(earned=2 * (table.outcome == CORRECT), at_stake=2 - one_sided)


def score(table: pd.DataFrame) -> Estimate:
    by_example = table.groupby("example")[["earned", "at_stake"]].sum()
    return ratio_interval(by_example.earned, by_example.at_stake)


def metrics(question: Question, table: pd.DataFrame) -> dict[str, float]:
    """Under the names that a run's own evaluation gives them."""
    if not question.finds:
        labels = pd.Index([*POLARITIES, NONE])
        gold, predicted = labels.get_indexer(table.gold), labels.get_indexer(table.predicted)
        return class_scores(gold, predicted)
    right = int((table.outcome == CORRECT).sum())
    found, wanted = int((table.outcome != MISSED).sum()), int((table.outcome != SPURIOUS).sum())
    return found_scores(right, found, wanted)


def with_texts(table: pd.DataFrame, examples: Sequence[Example]) -> pd.DataFrame:
    """For a reader: each case after its `text` and `term`, and before the user's own columns."""
    of_cases = [examples[index] for index in table.example]
    texts = [example.text for example in of_cases]
    terms = [text[start:end] for text, start, end in zip(texts, table.start, table.end, strict=True)]
    ours = table.drop(columns=["earned", "at_stake"], errors="ignore").reset_index(drop=True)
    ours.insert(1, "text", texts)
    ours.insert(2, "term", terms)
    if "opinion_start" in table:
        spans = zip(texts, table.opinion_start, table.opinion_end, strict=True)
        ours.insert(3, "opinion", [text[start:end] for text, start, end in spans])
    theirs = pd.DataFrame([example.extra for example in of_cases], index=ours.index)
    return ours.join(theirs.rename(columns={name: f"{name} (yours)" for name in ours}))


def confusion(table: pd.DataFrame) -> pd.DataFrame:
    """The `count` of each `gold` and `predicted` label."""
    return in_cells(table).groupby(["gold", "predicted"]).size().reset_index(name="count")


def in_cells(table: pd.DataFrame) -> pd.DataFrame:
    """A wrong boundary belongs in no cell of the confusion matrix."""
    return table[table.outcome != BOUNDARY]


def breakdown(table: pd.DataFrame) -> pd.DataFrame:
    """By outcome, its `count` and its `points`. They add up to 1, and the correct ones' are the score."""
    by_outcome = table.groupby("outcome").at_stake.agg(["size", "sum"]).reindex(OUTCOMES, fill_value=0)
    return pd.DataFrame(
        {"count": by_outcome["size"], "points": by_outcome["sum"] / max(table.at_stake.sum(), 1)}
    )


def gain(first: pd.DataFrame, second: pd.DataFrame, examples: int) -> Estimate:
    """The second's score less the first's, by a paired bootstrap over sentences."""
    sums = [
        table.groupby("example")[["earned", "at_stake"]].sum().reindex(range(examples), fill_value=0)
        for table in (first, second)
    ]
    return difference_interval(*sums)


def paired(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Both sides' cases on one row, with the `change` from the first (`_a`) to the second (`_b`)."""
    place = ["example", "start", "end", "category", "gold", *first.columns.intersection(_OPINION_SPAN)]
    columns = [*place, "predicted", "outcome", "confidence"]
    both = first[columns].merge(second[columns], "outer", on=place, suffixes=("_a", "_b"))
    both = both.fillna({"outcome_a": CORRECT, "outcome_b": CORRECT, "predicted_a": NONE, "predicted_b": NONE})
    right_a, right_b = both.outcome_a == CORRECT, both.outcome_b == CORRECT
    return both.assign(
        change=np.select(
            [right_a & right_b, right_b, right_a], ["both right", "fixed", "broke"], "both wrong"
        )
    )


def calibration(table: pd.DataFrame, bins: int = 10) -> pd.DataFrame:
    """By bin of confidence, the `count`, mean `confidence` and `accuracy` of polarities on the right span."""
    judged = table[table.outcome.isin([CORRECT, POLARITY]) & table.confidence.notna()]
    judged = judged.assign(bin=confidence_bin(judged, bins), right=judged.outcome == CORRECT)
    return judged.groupby("bin").agg(
        count=("right", "size"), confidence=("confidence", "mean"), accuracy=("right", "mean")
    )


def confidence_bin(table: pd.DataFrame, bins: int = 10) -> pd.Series:
    return np.floor(table.confidence * bins).clip(upper=bins - 1)


def calibration_error(bins: pd.DataFrame) -> float:
    return float(np.average((bins.confidence - bins.accuracy).abs(), weights=bins["count"]))


def _found(question: Question, gold: Example, predicted: Example) -> Iterator[tuple[Any, ...]]:
    def label(aspect: Aspect) -> str:
        return (aspect.polarity or "term") if question is Question.FIND else "term"

    wanted = {aspect.span for aspect in gold.aspects}
    exact = {aspect.span: aspect for aspect in predicted.aspects}
    loose = [aspect for span, aspect in exact.items() if span not in wanted]
    for aspect in gold.aspects:
        if match := exact.get(aspect.span):
            outcome = CORRECT if label(match) == label(aspect) else POLARITY
        elif match := next((p for p in loose if p.start < aspect.end and aspect.start < p.end), None):
            outcome = BOUNDARY
            loose.remove(match)
        else:
            outcome = MISSED
        confidence = _confidence(match) if question is Question.FIND else np.nan
        yield *aspect.span, "", label(aspect), label(match) if match else NONE, outcome, confidence
    for aspect in loose:
        yield *aspect.span, "", NONE, label(aspect), SPURIOUS, np.nan


def _triplets(question: Question, gold: Example, predicted: Example) -> Iterator[tuple[Any, ...]]:
    wanted, found = triplets(gold), triplets(predicted)
    # The exact ones pair off first, so that none is used up as another's near miss.
    matches: dict[Triplet, tuple[Triplet, str]] = {triplet: (triplet, CORRECT) for triplet in wanted & found}
    unmatched = sorted(found - wanted, key=str)
    for outcome, is_near in ((POLARITY, Triplet.has_spans_of), (BOUNDARY, Triplet.overlaps)):
        for triplet in sorted(wanted - matches.keys(), key=str):
            match = next((answer for answer in unmatched if is_near(triplet, answer)), None)
            if match:
                matches[triplet] = match, outcome
                unmatched.remove(match)
    for triplet in sorted(wanted, key=lambda triplet: triplet[:2]):
        answer, outcome = matches.get(triplet, (None, MISSED))
        said = answer.polarity if answer else NONE
        yield *triplet.term, "", triplet.polarity, said, outcome, np.nan, *triplet.words
    for answer in unmatched:
        yield *answer.term, "", NONE, answer.polarity, SPURIOUS, np.nan, *answer.words


def _given(question: Question, gold: Example, predicted: Example) -> Iterator[tuple[Any, ...]]:
    answers = _judged(question, predicted)
    for place, wanted in _judged(question, gold).items():
        if wanted.polarity in POLARITIES:
            match = answers.get(place)
            said = (match and match.polarity) or NONE
            outcome = MISSED if said == NONE else CORRECT if said == wanted.polarity else POLARITY
            yield *place, wanted.polarity, said, outcome, _confidence(match)


def _judged(question: Question, example: Example) -> dict[tuple[int, int, str], Aspect | Category]:
    if question is Question.TERMS:
        return {(aspect.start, aspect.end, ""): aspect for aspect in example.aspects}
    if question is Question.CATEGORIES:
        return {(0, len(example.text), category.name): category for category in example.categories}
    side, shares = example.sentiment, example.soft_sentiment
    if side not in question.task.labels and shares:  # where neutral is no answer, the likelier side counts
        side = max(SIDES, key=lambda polarity: shares.get(polarity, 0))
    return {(0, len(example.text), ""): Category("", side, shares)}


def _confidence(judged: Aspect | Category | None) -> float:
    return (judged.probabilities or {}).get(judged.polarity or "", np.nan) if judged else np.nan
