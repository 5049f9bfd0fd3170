import numpy as np
import pytest

from absalab.data.brackets import parse_brackets
from absalab.data.example import Example
from absalab.tasks.base import UNLABELLED, Answer
from absalab.tasks.nodes import NodeSentiment
from absalab.tasks.sentence import SentenceSentiment

NEUTRAL = [0, 0, 1, 0, 0]


def test_nodes_are_scored_at_the_root_in_five_and_two_classes_and_everywhere():
    examples = [parse_brackets(f"({root} (2 a) (3 b))") for root in (4, 0, 2, 1)]
    roots = [
        [0.4, 0.0, 0.0, 0.3, 0.3],  # its likeliest class is negative, but most of its mass is positive
        [0.9, 0.1, 0.0, 0.0, 0.0],
        NEUTRAL,
        [0.0, 0.1, 0.7, 0.2, 0.0],
    ]
    scores = NodeSentiment().score(examples, [Answer(np.array([NEUTRAL, NEUTRAL, root])) for root in roots])
    assert scores["accuracy"] == 2 / 4
    assert scores["binary_accuracy"] == 2 / 3
    assert scores["node_accuracy"] == 6 / 12


def test_annotating_replaces_every_label_of_the_tree():
    answer = Answer(np.array([NEUTRAL, NEUTRAL, [0.5, 0.25, 0.125, 0.125, 0]]))
    example = NodeSentiment().annotate(parse_brackets("(4 (4 a) (3 b))"), answer)
    assert [node.label for node in example.tree] == [2, 2, 0]
    assert example.sentiment == "negative"
    assert example.soft_sentiment == {"negative": 0.75, "neutral": 0.125, "positive": 0.125}


@pytest.mark.parametrize(
    ("shares", "positive"),
    [
        ({"neutral": 1.0}, 0.5),
        ({"negative": 0.1, "neutral": 0.4, "positive": 0.5}, 0.7),
        ({"negative": 0.8, "positive": 0.2}, 0.2),
    ],
)
def test_each_side_gets_half_of_the_neutral_mass(shares, positive):
    soft = SentenceSentiment().soft(Example.from_text("fan", soft_sentiment=shares))
    np.testing.assert_allclose(soft, [[1 - positive, positive]])


def test_a_neutral_sentence_is_neither_taught_nor_scored():
    example = Example.from_text("fan", sentiment="neutral")
    assert SentenceSentiment().gold(example) == [UNLABELLED]
    assert not SentenceSentiment().teaches(example)


def test_soft_labels_are_scored_only_where_there_are_no_hard_ones():
    soft = Example.from_text("fan", soft_sentiment={"negative": 0.2, "positive": 0.8})
    hard, says_positive = Example.from_text("fan", sentiment="negative"), Answer(np.array([[0.1, 0.9]]))
    assert SentenceSentiment().score([soft], [says_positive])["accuracy"] == 1
    assert SentenceSentiment().score([soft, hard], [says_positive] * 2)["accuracy"] == 0
