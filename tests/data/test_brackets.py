import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from absalab.data.brackets import format_brackets, parse_brackets
from absalab.data.example import Node
from absalab.data.readers import read_bytes
from absalab.errors import AbsaError


def test_a_labelled_tree():
    example = parse_brackets("(1 (2 fan) (1 rattles))")
    assert (example.text, example.sentiment) == ("fan rattles", "negative")
    assert example.tree == (Node(0, 1, (), 2), Node(1, 2, (), 1), Node(0, 2, (0, 1), 1))


def test_escapes_are_restored_and_a_non_breaking_space_stays_in_its_leaf():
    example = parse_brackets("(2 (2 -LRB-) (2 8\u00a01\\/2))")
    assert example.forms == ("(", "8\u00a01/2")


@pytest.mark.parametrize(
    "text",
    [
        "(ROOT\n  (S (NP (DT the) (JJ old) (NN fan))\n    (VP (VBZ rattles))))",
        "( (S (NP the old fan) (VP rattles)) )",
        "((the old fan) rattles)",
    ],
)
def test_other_trees_are_binarised(text):
    assert format_brackets(parse_brackets(text)) == "(X (X (X the) (X (X old) (X fan))) (X rattles))"


def test_a_tree_a_thousand_deep():
    text = "(3 (2 very) " * 1000 + "(4 good)" + ")" * 1000
    example = parse_brackets(text)
    assert (len(example.tree), format_brackets(example)) == (2001, text)


def test_leaves_take_their_offsets_from_the_sentence():
    assert parse_brackets("((is n't) loud)", "isn't  loud").words == ((0, 2), (2, 5), (7, 11))


@pytest.mark.parametrize(
    ("text", "sentence", "message"),
    [
        ("(1 (2 fan)\n (1 rattles", None, "Unbalanced.*line 2, position 2"),
        ("(1 (2 fan)))", None, "Unbalanced.*line 1, position 12"),
        ("(1 (7 fan) (1 rattles))", None, "0 to 4.*'7' at line 1, position 5"),
        ("(1 (2) (1 rattles))", None, "No word.*position 4"),
        ("(1 (2 fan) (1 hums))", "fan rattles", "'hums' differs.*position 15"),
        ("(2 fan)", "fan rattles", "goes on with 'rattles'"),
        ("", None, "was expected"),
    ],
)
def test_faults_give_line_and_position(text, sentence, message):
    with pytest.raises(AbsaError, match=message):
        parse_brackets(text, sentence)


def test_in_a_file_an_unbalanced_tree_does_not_swallow_the_next():
    content = b"(4 good)\n(1 (2 fan) (1 rattles)\n(ROOT\n  (NP (JJ nice) (NNS keys)))\n"
    examples, receipt = read_bytes(content, "trees.txt")
    assert [example.text for example in examples] == ["good", "nice keys"]
    assert "line 2, position 1" in receipt.skipped[0].reason


LABELS = st.sampled_from("01234X")
TREES = st.recursive(
    st.builds("({} {})".format, LABELS, st.sampled_from(["fan", "5", "NP", "-LRB-", "é", "n't"])),
    lambda inner: st.builds("({} {} {})".format, LABELS, inner, inner),
    max_leaves=10,
)


@settings(derandomize=True, deadline=None, database=None)
@given(TREES)
def test_a_binary_tree_is_written_as_it_was_read(text):
    assert format_brackets(parse_brackets(text)) == text
