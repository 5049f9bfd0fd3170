"""What `--fast` costs in F1, and whether the answers without it are torch's.

Usage: python benchmarks/predict_accuracy.py [RUN...] [--data DATA...] [--split SPLIT] [--against-torch N]
"""

from argparse import ArgumentParser
from collections.abc import Sequence

import numpy as np

from absalab.data.corpora import open_corpus
from absalab.data.example import Example
from absalab.inference import pool
from absalab.inference.predictor import Predictor
from absalab.runs.store import DEFAULT_RUN, LARGE_ANALYSER, open_run
from absalab.tasks.base import annotated
from absalab.tasks.tagging import Tagging
from absalab.tasks.triplets import triplets

CORPORA = ["semeval/2014/laptop", "semeval/2014/restaurant", "aste-v2/14res"]
RESAMPLES = 2000


def terms(example: Example) -> set[tuple[int, int, str | None]]:
    return {(*aspect.span, aspect.polarity) for aspect in example.aspects}


def tallies(gold: Sequence[Example], answers: Sequence[Example], by_triplet: bool) -> np.ndarray:
    """`[texts, 2]`: F1 is the first column's sum over the second's."""
    units = triplets if by_triplet else terms
    pairs = [(units(labelled), units(answer)) for labelled, answer in zip(gold, answers, strict=True)]
    return np.array([(2 * len(wanted & found), len(wanted) + len(found)) for wanted, found in pairs])


def f1(counts: np.ndarray) -> float:
    return 100 * counts[:, 0].sum() / counts[:, 1].sum()


def show_change(what: str, exact: np.ndarray, fast: np.ndarray) -> None:
    """With a 95% interval from a paired bootstrap over the texts."""
    draws = np.random.default_rng(0).integers(len(exact), size=(RESAMPLES, len(exact)))
    low, high = np.percentile([f1(fast[drawn]) - f1(exact[drawn]) for drawn in draws], [2.5, 97.5])
    change = f"{f1(fast) - f1(exact):+.2f} ({low:+.2f} to {high:+.2f})"
    print(f"  {what}: F1 {f1(exact):.2f} in float32, {f1(fast):.2f} in int8, {change}", flush=True)


def compare_precisions(served: Predictor, data: str, split: str) -> list[Example]:
    """On the texts that `absalab evaluate` scores, which it returns without their labels."""
    gold = list(filter(Tagging().teaches, open_corpus(data).examples(split)))
    texts = [Example.from_text(example.text) for example in gold]
    exact, fast = served.annotate(texts), served.annotate(texts, fast=True)
    changed = sum(terms(one) != terms(other) for one, other in zip(exact, fast, strict=True))
    print(f"{data}, {split}: int8 changes a term or its polarity in {changed} of {len(texts):,} texts")
    show_change("terms", tallies(gold, exact, False), tallies(gold, fast, False))
    if any(map(triplets, gold)) and any(map(triplets, exact)):
        show_change("triplets", tallies(gold, exact, True), tallies(gold, fast, True))
    return texts


def compare_with_torch(served: Predictor, texts: Sequence[Example]) -> None:
    stock = Predictor(served.run, "cpu")
    ours, theirs = served.answer(texts), stock.answer(texts)
    pairs = list(zip(ours, theirs, strict=True))
    gap = max(
        abs(one[task].probabilities - other[task].probabilities).max() for one, other in pairs for task in one
    )
    same = sum(
        annotated(served.tasks, text, one) == annotated(stock.tasks, text, other)
        for text, (one, other) in zip(texts, pairs, strict=True)
    )
    print(
        f"Beside torch: the same answer for {same:,} of {len(texts):,} texts; probabilities within {gap:.0e}"
    )


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", default=[DEFAULT_RUN, LARGE_ANALYSER])
    parser.add_argument("--data", nargs="+", default=CORPORA)
    parser.add_argument("--split", default="test")
    parser.add_argument("--against-torch", type=int, default=300, metavar="TEXTS")
    options = parser.parse_args()
    for name in options.runs:
        print(f"\n{name}")
        predictor = pool.loaded(open_run(name), "cpu")
        read = [text for data in options.data for text in compare_precisions(predictor, data, options.split)]
        if options.against_torch:
            compare_with_torch(
                predictor, read[:: max(len(read) // options.against_torch, 1)][: options.against_torch]
            )
