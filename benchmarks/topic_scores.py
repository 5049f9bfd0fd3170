"""The figures in docs/topics.md: `python benchmarks/topic_scores.py [PART...]`."""

import sys
from collections.abc import Callable
from functools import cache

import numpy as np

from absalab.runs.store import LARGE_ANALYSER, MULTILINGUAL_ANALYSER, open_run
from absalab.topics.index import StatementIndex
from absalab.topics.marks import Mark
from absalab.topics.matcher import matcher_for
from absalab.topics.matching import Matches
from topic_matcher.scoring import Answered, Labels, answered, counts, f1, found, show

UNSEEN = ("semeval/2014/restaurant", "memd/hotel")
TEACHER = "facebook/bart-large-mnli"
_MARKS = 10  # for each topic
_TEACHER_SENTENCES = 150


@cache
def index_of(corpus: str, split: str) -> StatementIndex:
    return StatementIndex.in_chunks(answered(corpus, split, LARGE_ANALYSER).answers, matcher_for(None))


def unseen_domains() -> None:
    for corpus in UNSEEN:
        show(answered(corpus, "test", LARGE_ANALYSER), matcher_for(None))


def small_analyser() -> None:
    for corpus in UNSEEN:
        show(answered(corpus, "test", "analyser"), matcher_for(None))


def languages() -> None:
    matcher = matcher_for(open_run(MULTILINGUAL_ANALYSER))
    for language in ("de", "es", "fr", "zh"):
        show(answered(f"m-absa/hotel/{language}", "test", MULTILINGUAL_ANALYSER), matcher)


def complaints() -> None:
    """Of cleanliness. They are rare, so all the splits are read; neither model was trained on any."""
    complaint = {("cleanliness", "negative")}
    total = np.zeros(3, int)
    for split in ("train", "dev", "test"):
        data = answered("m-absa/hotel/en", split, LARGE_ANALYSER)
        predicted = found(Matches.of(index_of(data.corpus, split), data.topics(0), matcher_for(None)))
        rows = counts([gold & complaint for gold in data.gold], [given & complaint for given in predicted])
        total += rows.sum(0)
    print("Complaints of cleanliness: {} right of {} counted, and {} labelled".format(*total))


def marks() -> None:
    """The corpus's labels stand in for a user. Only the sentences that nobody marked are scored."""
    for corpus in UNSEEN:
        data, index = answered(corpus, "test", LARGE_ANALYSER), index_of(corpus, "test")
        before = Matches.of(index, data.topics(0), matcher_for(None))
        made = _doubtful_marks(data, before)
        after = Matches.of(index, data.topics(0), matcher_for(None), made)
        is_unmarked = ~np.isin(index.keys, [mark.text for mark in made])
        scores = [f1(counts(data.gold, found(matches))[is_unmarked]) for matches in (before, after)]
        print(f"{corpus}: F1 {scores[0]:.1%}, and after {_MARKS} marks a topic {scores[1]:.1%}")


def _doubtful_marks(data: Answered, matches: Matches) -> list[Mark]:
    index = matches.index
    made = []
    for column, topic in enumerate(matches.names[:-1]):
        for row in np.argsort(abs(matches.scores[:, column] - 0.5))[:_MARKS]:
            review = index.review[row]
            is_right = any(name == topic for name, _ in data.gold[review])
            made.append(Mark(topic, int(index.keys[review]), index.start[row], index.end[row], is_right))
    return made


def teacher() -> None:
    """An entailment model, at the cut that suits it best, beside the matcher. It downloads 1.6 GB."""
    from transformers import pipeline

    classify = pipeline("zero-shot-classification", TEACHER, dtype="bfloat16", device="cpu")
    for corpus in UNSEEN:
        data = answered(corpus, "test", LARGE_ANALYSER)
        names = [topic.name for topic in data.topics(0)]
        count = _TEACHER_SENTENCES * 4 // len(names)
        texts = [answer.text for answer in data.answers[:count]]
        template = "This review is about the {}."
        results = classify(
            texts, names, hypothesis_template=template, multi_label=True, batch_size=len(names)
        )
        best = max(f1(counts(data.gold[:count], _entailed(results, cut))) for cut in np.arange(0.3, 1, 0.05))
        ours = found(Matches.of(index_of(corpus, "test"), data.topics(0), matcher_for(None)))
        our_f1 = f1(counts(data.gold, ours)[:count])
        print(f"{corpus}, {count} sentences: teacher {best:.1%}, matcher {our_f1:.1%}")


def _entailed(results: list[dict[str, list]], cut: float) -> Labels:
    return [
        {(name, None) for name, score in zip(result["labels"], result["scores"], strict=True) if score > cut}
        for result in results
    ]


USUAL = (unseen_domains, small_analyser, complaints, marks)
PARTS: dict[str, Callable[[], None]] = {part.__name__: part for part in (*USUAL, languages, teacher)}

if __name__ == "__main__":
    for chosen in [PARTS[name] for name in sys.argv[1:]] or USUAL:
        chosen()
