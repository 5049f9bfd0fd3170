"""Opinion words, their links to terms, and triplets."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from absalab.data.example import POLARITIES, Aspect, Example
from absalab.nn.links import LinkScorer, link_loss
from absalab.nn.ragged import Ragged
from absalab.tasks.base import Answer
from absalab.tasks.opinions import REACH, Linking, OpinionTagging
from absalab.tasks.triplets import triplet_scores
from tiny import opined


def answered_with_its_labels(example):
    tagging, linking = OpinionTagging(), Linking()
    terms = tuple(Aspect(*aspect.span, aspect.polarity) for aspect in example.aspects)
    tags = np.eye(len(tagging.labels))[tagging.gold(example)]
    found = tagging.annotate(replace(example, aspects=terms), Answer(tags))
    return linking.annotate(found, Answer(np.nan_to_num(linking.soft(example))))


@given(st.data())
def test_the_labels_decode_to_the_opinions_that_they_came_from(data):
    text = [f"word{number:02}" for number in range(REACH)]
    words = data.draw(st.permutations(text))
    terms, triplets = words[:3], []
    for word in words[3 : data.draw(st.integers(4, 8))]:
        polarity = data.draw(st.sampled_from(POLARITIES))
        triplets += [(term, word, polarity) for term in data.draw(st.sets(st.sampled_from(terms))) or [None]]
    example = opined(" ".join(text), *triplets)
    assert set(answered_with_its_labels(example).opinions) == set(example.opinions)


def test_no_link_crosses_a_sentence():
    example = opined("We had soup. Lovely.", ("soup", "Lovely", "positive"))
    assert [opinion.aspect for opinion in answered_with_its_labels(example).opinions_without_term] == [None]


def test_a_text_with_no_opinion_words_teaches_nothing_about_them():
    example = Example.from_text("Lovely soup.", aspects=(Aspect(7, 11, "positive"),), exhaustive=True)
    assert not OpinionTagging().teaches(example)
    assert not Linking().teaches(example)


def test_a_triplet_needs_both_spans_and_the_polarity():
    text = "Tasty but cold soup , rude staff , dear"
    gold = opined(
        text,
        ("soup", "Tasty", "positive"),
        ("soup", "cold", "negative"),
        ("staff", "rude", "negative"),
        (None, "dear", "negative"),
    )
    predicted = opined(
        text,
        ("soup", "Tasty", "positive"),
        ("soup", "rude", "negative"),
        ("staff", "rude", "neutral"),
        ("staff", "dear", "negative"),
    )
    assert triplet_scores([gold], [predicted]) == pytest.approx(
        {"precision": 1 / 4, "recall": 1 / 3, "f1": 2 / 7}
    )


def test_link_scores_equal_those_worked_out_pair_by_pair():
    torch.manual_seed(0)
    scorer, words, window_of = LinkScorer(6, reach=2, size=4), torch.randn(8, 6), [0] * 5 + [1] + [2] * 2
    logits = scorer(words, Ragged.of([5, 1, 2], torch.device("cpu")))
    for word in range(8):
        for column, partner in enumerate(range(word - 2, word + 3)):
            if partner in range(8) and window_of[partner] == window_of[word]:
                match = scorer.query(words[word]) @ scorer.key(words[partner]) / 2
                torch.testing.assert_close(
                    logits[word, column], match + scorer.by_offset(words[word])[column]
                )
            else:
                assert logits[word, column].sigmoid() == 0
    torch.testing.assert_close(logits[:, -1], scorer.by_offset(words)[:, -1])


def test_the_link_loss_reads_only_the_known_cells():
    wanted = torch.tensor([[1, torch.nan, 0], [torch.nan] * 3])
    logits = torch.tensor([[0.8, 0.3, 0.4], [0.1, 0.2, 0.3]]).logit()
    assert link_loss(logits, wanted).item() == pytest.approx(-np.log(0.8 * 0.6))
