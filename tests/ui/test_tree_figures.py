import numpy as np
import pandas as pd
import pytest

import tiny
from absalab.analysis.trees import flips, most_disputed, unfolded, words_of
from absalab.data.brackets import parse_brackets
from absalab.data.example import Example
from absalab.plots.trees import COLUMNS, tree_figure
from absalab.tasks.nodes import GRADES
from absalab.views.trees import GATE_BINS, LabelledTree
from absalab_ui.trees.brackets import plain_brackets


def labelled(brackets):
    """A view that is sure of the labels in the brackets, and its example."""
    example = parse_brackets(brackets)
    tree = example.tree
    view = LabelledTree(
        "",
        range(len(example.words)),
        GRADES,
        np.array([(node.first, node.stop) for node in tree]),
        np.array([node.children or (-1, -1) for node in tree]),
        np.eye(5)[[node.label for node in tree]],
        np.ones(len(tree)),
        np.zeros((len(tree), GATE_BINS)),
    )
    return view, example


@pytest.mark.parametrize(
    ("brackets", "expected"),
    [
        ("(1 (2 soup) (1 (2 not) (3 good)))", [("not good", "good", "not")]),
        ("(0 (4 (4 lovely) (2 but)) (1 cold))", [("lovely but cold", "lovely but", "cold")]),
        ("(3 (2 (2 (1 not) (2 that)) (1 bad)) (2 .))", [("not that bad .", "bad", ".")]),
        ("(1 (2 soup) (2 (2 is) (2 (2 hardly) (3 good))))", [("soup is hardly good", "good", "soup")]),
        ("(3 (2 soup) (2 (2 is) (3 good)))", []),
        ("(2 (1 cold) (3 (2 and) (4 lovely)))", []),
    ],
)
def test_a_flip_is_a_node_of_the_opposite_polarity_to_a_part_of_itself(brackets, expected):
    view, example = labelled(brackets)
    assert [tuple(words_of(view, example, node) for node in flip) for flip in flips(view)] == expected


def test_a_deep_tree_is_drawn_in_a_bounded_number_of_columns_that_cover_it():
    view, example = labelled("(2 (2 w) " * 1000 + "(2 w)" + ")" * 1000)
    nodes = unfolded(view, 2000, COLUMNS)
    ends = [node for node in nodes if view.children[node, 0] not in nodes]
    assert [word for node in ends for word in range(*view.spans[node])] == list(range(1001))
    assert len(tree_figure(view, example, nodes).layout.xaxis.ticktext) == len(ends) == COLUMNS


def test_each_node_is_drawn_with_its_own_distribution_over_words_kept_as_text():
    view, example = labelled("(1 (2 <b>) (0 $5))")
    figure = tree_figure(view, example, [0, 1, 2])
    drawn = {
        bar.name: (round(x), level)
        for bar in figure.select_traces({"type": "bar"})
        for x, height, level in zip(bar.x, bar.y, bar.base, strict=True)
        if height
    }
    assert drawn == {"neutral": (0, 0), "very negative": (1, 0), "negative": (0, 1)}
    assert figure.layout.xaxis.ticktext == ("&lt;b&gt;", "&#36;5")


def test_the_widest_disagreement_comes_first():
    shares = pd.DataFrame({"a": [0.5, 0.1, 0.9], "b": [0.5, 0.4, 0.8], "c": [0.6, 0.2, 0.0]})
    assert list(most_disputed(shares)) == [2, 1, 0]


@pytest.mark.parametrize("text", ["soup", "the fan", "USB works", "5 stars", "fan (loud)", "X X X"])
def test_the_brackets_offered_for_editing_read_back_as_the_same_tree(text):
    example = tiny.with_structure(Example.from_text(text))
    read = parse_brackets(plain_brackets(example), text)
    assert read.words == example.words
    assert [node.children for node in read.tree] == [node.children for node in example.tree]
