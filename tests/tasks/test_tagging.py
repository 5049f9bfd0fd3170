import re
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import f1_score
from seqeval.scheme import IOB2, IOBES
from sklearn import metrics

import tiny
from absalab.data.example import POLARITIES, Aspect, Example
from absalab.tasks.base import UNLABELLED, Answer, class_scores
from absalab.tasks.tagging import Tagging
from absalab.tasks.windows import LONGEST, context, windows

SCHEMES = ["bioes", "bio"]


def random_example(random, words=12):
    example = Example.from_text(" ".join(["word"] * words), exhaustive=True)
    edges = sorted({0, words, *random.integers(1, words, 6).tolist()})
    spans = [example.span_of(range(a, b)) for a, b in pairwise(edges) if random.random() < 0.5]
    return replace(example, aspects=tuple(Aspect(*span, str(random.choice(POLARITIES))) for span in spans))


def certain(task, example):
    return Answer(np.eye(len(task.labels))[task.gold(example)])


@pytest.mark.parametrize("scheme", SCHEMES)
def test_tags_decode_to_the_aspects_that_they_came_from(scheme):
    task, random = Tagging(scheme), np.random.default_rng(0)
    for example in (random_example(random) for _ in range(50)):
        assert task.annotate(example, certain(task, example)).aspects == example.aspects


@pytest.mark.parametrize(("scheme", "theirs"), [("bioes", IOBES), ("bio", IOB2)])
def test_f1_is_seqevals(scheme, theirs):
    task, random = Tagging(scheme), np.random.default_rng(1)
    gold, predicted = ([random_example(random, 5) for _ in range(200)] for _ in range(2))
    tags = [[[task.labels[tag] for tag in task.gold(e)] for e in side] for side in (gold, predicted)]
    ours = task.score(gold, [certain(task, example) for example in predicted])["f1"]
    assert 0 < ours == pytest.approx(f1_score(*tags, mode="strict", scheme=theirs))


def test_decoding_finds_the_likeliest_whole_terms():
    task, random = Tagging(with_polarity=False), np.random.default_rng(2)
    paths = [
        path
        for path in product(range(5), repeat=4)
        if re.fullmatch("(O|S|BI*E)*", "".join(task.labels[tag] for tag in path))
    ]
    for probabilities in random.dirichlet(np.ones(5), (40, 4)):
        best = max(paths, key=lambda path: probabilities[range(4), path].prod())
        assert tuple(task.decode(probabilities)) == best


def test_a_sentence_with_a_conflict_is_neither_taught_nor_scored():
    example = tiny.marked("The [soup] was odd.", "conflict")
    assert set(Tagging().gold(example)) == {UNLABELLED}
    assert not Tagging().teaches(example)


def test_class_scores_are_scikit_learns():
    gold, predicted = np.random.default_rng(3).integers(3, size=(2, 60))
    assert class_scores(gold, predicted) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(gold, predicted),
            "macro_f1": metrics.f1_score(gold, predicted, average="macro"),
        }
    )


@given(st.lists(st.tuples(st.integers(1, 260), st.sampled_from(".,")), min_size=1, max_size=5), st.data())
def test_windows_hold_every_word_once_and_a_context_holds_its_word(clauses, data):
    example = Example.from_text(" ".join(" ".join(["so"] * length) + mark for length, mark in clauses))
    assert [word for window in windows(example) for word in window] == list(range(len(example.words)))
    word = data.draw(st.integers(0, len(example.words) - 1))
    around = context(example, range(word, word + 1))
    assert word in around
    assert max(map(len, [around, *windows(example)])) <= LONGEST
