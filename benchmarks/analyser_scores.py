"""The figures in docs/analysers.md: `python benchmarks/analyser_scores.py RUN [PART...]`."""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from absalab.analysis import outcomes
from absalab.analysis.questions import Question
from absalab.data.corpora import open_corpus
from absalab.data.example import Example
from absalab.inference.pipeline import Pipeline
from absalab.tasks.base import found_scores
from absalab.tasks.triplets import triplet_scores

PLAIN_CASES = str(Path(__file__).with_name("plain_cases.jsonl"))
SEMEVAL = ("semeval/2014/laptop", "semeval/2014/restaurant")
UNSEEN = "dmaste/beauty"
Answered = tuple[list[Example], list[Example]]  # gold, predicted


@cache
def answered(run: str, data: str) -> Answered:
    gold = open_corpus(data).for_scoring()
    return gold, Pipeline.named(run).annotate([Example.from_text(example.text) for example in gold])


def cases_of(run: str, data: str, question: Question) -> pd.DataFrame:
    pairs = [pair for pair in zip(*answered(run, data), strict=True) if question.labelled(pair[:1])]
    return outcomes.cases(question, [gold for gold, _ in pairs], [answer for _, answer in pairs])


def show(run: str, data: str, question: Question) -> None:
    score = outcomes.score(cases_of(run, data, question))
    print(f"{data}, {question.short_name}: F1 {score.value:.1%} ({score.low:.1%} to {score.high:.1%})")


def f1_with_both_sides(gold: Sequence[Example], predicted: Sequence[Example]) -> float:
    """On every text. A term that is praised and blamed counts twice, and can be right only once."""
    counts = []
    for labelled, answer in zip(gold, predicted, strict=True):
        wanted = {(opinion.aspect, opinion.polarity) for opinion in labelled.opinions if opinion.aspect}
        found = {(aspect.span, aspect.polarity) for aspect in answer.aspects}
        counts.append((len(wanted & found), len(found), len(wanted)))
    return found_scores(*np.sum(counts, axis=0).tolist())["f1"]


def unseen_products(run: str) -> None:
    show(run, UNSEEN, Question.FIND)
    print(f"  with the texts that have a conflict: F1 {f1_with_both_sides(*answered(run, UNSEEN)):.1%}")
    print(f"  triplets: F1 {triplet_scores(*answered(run, UNSEEN))['f1']:.1%}")


def semeval(run: str) -> None:
    for data in SEMEVAL:
        show(run, data, Question.FIND)
    show(run, "aste-v2/14res", Question.TRIPLETS)


def other_labellers(run: str) -> None:
    show(run, "m-absa/coursera/en", Question.FIND)


def languages(run: str) -> None:
    for language in ("de", "es", "fr", "zh", "en"):
        show(run, f"m-absa/hotel/{language}", Question.FIND)


def calibration(run: str) -> None:
    for data in (*SEMEVAL, UNSEEN):
        bins = outcomes.calibration(cases_of(run, data, Question.FIND))
        sure, right = (np.average(bins[name], weights=bins["count"]) for name in ("confidence", "accuracy"))
        print(f"{data}: {sure:.1%} sure, {right:.1%} right, ECE {outcomes.calibration_error(bins):.1%}")


def is_wholly_right(gold: Example, answer: Example) -> bool:
    """Where no term is labelled, the opinions without one must be on the right side, or absent."""
    wanted, found = ({(term.span, term.polarity) for term in text.aspects} for text in (gold, answer))
    sides, said = ({opinion.polarity for opinion in text.opinions_without_term} for text in (gold, answer))
    return wanted == found and (bool(wanted) or sides == said)


def plain_cases(run: str) -> None:
    right: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for gold, answer in zip(*answered(run, PLAIN_CASES), strict=True):
        total[gold.extra["kind"]] += 1
        right[gold.extra["kind"]] += is_wholly_right(gold, answer)
        if not is_wholly_right(gold, answer):
            terms = [(answer.term(aspect), aspect.polarity) for aspect in answer.aspects]
            print(f"  {gold.text} {terms} {[opinion.polarity for opinion in answer.opinions_without_term]}")
    by_kind = ", ".join(f"{kind} {right[kind]} of {count}" for kind, count in total.items())
    print(f"plain cases: {right.total()} of {total.total()} ({by_kind})")


ENGLISH = (plain_cases, unseen_products, semeval, calibration, other_labellers)
PARTS: dict[str, Callable[[str], None]] = {part.__name__: part for part in (*ENGLISH, languages)}

if __name__ == "__main__":
    run_name, *names = sys.argv[1:]
    for part in [PARTS[name] for name in names] or ENGLISH:
        part(run_name)
