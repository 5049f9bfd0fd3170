import pytest
from hypothesis import given
from hypothesis import strategies as st

from absalab.data import trees
from absalab.data.brackets import parse_brackets
from absalab.data.example import Example
from absalab.data.parsing import Parse
from absalab.data.phrases import MAX_WORDS, kept_nodes, phrase
from absalab.errors import AbsaError


@pytest.mark.parametrize(
    ("text", "heads", "relations", "brackets"),
    [
        ("soup", [0], "ROOT", "(soup)"),
        (
            "the soup was not good .",
            [1, 2, 2, 2, 2, 2],
            "det nsubj ROOT neg acomp punct",
            "((the soup) (((was not) good) .))",
        ),
        (
            "it doesn't work well",
            [3, 3, 3, 3, 3],
            "nsubj aux neg ROOT advmod",
            "(it ((does n't) (work well)))",
        ),
        (
            "food shone but staff sulked",
            [1, 1, 1, 4, 1],
            "nsubj ROOT cc nsubj conj",
            "(((food shone) but) (staff sulked))",
        ),
        ("we ate and left", [1, 1, 1, 1], "nsubj ROOT cc conj", "(we ((ate and) left))"),
        ("a cup of tea", [1, 1, 1, 2], "det ROOT prep pobj", "((a cup) (of tea))"),
        ("a well-made fan", [4, 3, 3, 4, 4], "det advmod punct amod ROOT", "(a (((well -) made) fan))"),
        ("one\ntwo\nsix\nten", [0, 1, 2, 3], "ROOT ROOT ROOT ROOT", "((one two) (six ten))"),
    ],
)
def test_brackets_follow_the_treebanks_habits(text, heads, relations, brackets):
    found = trees.binarise(Example.from_text(text), Parse(tuple(heads), tuple(relations.split())))
    assert found == parse_brackets(brackets, text).tree


@st.composite
def tangled_parses(draw):
    """Any forest over the words, with arcs that may cross."""
    order = draw(st.permutations(range(draw(st.integers(1, 14)))))
    heads = {word: draw(st.sampled_from(order[: index + 1])) for index, word in enumerate(order)}
    names = st.sampled_from(["det", "nsubj", "aux", "neg", "cc", "conj", "dobj", "unheard of"])
    return Parse(tuple(heads[word] for word in sorted(heads)), tuple(draw(names) for _ in order))


@given(tangled_parses())
def test_any_parse_gives_a_binary_tree_with_one_leaf_a_word(parse):
    count = len(parse.heads)
    tree = trees.binarise(Example.from_text("w " * count), parse)
    assert [(node.first, node.stop) for node in tree if not node.children] == [
        (n, n + 1) for n in range(count)
    ]
    assert sorted(child for node in tree for child in node.children) == list(range(2 * count - 2))
    for index, node in enumerate(tree):
        if node.children:
            left, right = (tree[child] for child in node.children)
            assert (left.first, left.stop, right.stop) == (node.first, right.first, node.stop)
            assert max(node.children) < index


def test_a_parse_thousands_deep_needs_no_recursion():
    chain = Parse((0, *range(2999)), ("pobj",) * 3000)
    tree = trees.binarise(Example.from_text("w " * 3000), chain)
    assert {(node.first, node.stop) for node in tree if node.children} == {(n, 3000) for n in range(2999)}


def test_own_trees_and_empty_texts_are_left_alone():
    examples = [parse_brackets("(1 (2 fan) (1 rattles))"), Example.from_text(" ")]
    assert trees.with_trees(examples) == examples


def test_the_threshold_drops_short_phrases_but_never_the_sentence():
    example = parse_brackets("((the fan) (never (rattles loudly)))", "the  fan never rattles loudly")

    def kept(threshold):
        return [phrase(example, example.tree[node]).text for node in kept_nodes(example, threshold)]

    assert kept(2) == ["the  fan", "rattles loudly", "never rattles loudly", example.text]
    assert kept(9) == [example.text]
    assert phrase(example, example.tree[-2]).forms == ("never", "rattles", "loudly")


def test_phrases_are_not_cut_from_an_endless_text():
    with pytest.raises(AbsaError, match="at most"):
        kept_nodes(Example.from_text("w " * (MAX_WORDS + 1)), 5)
