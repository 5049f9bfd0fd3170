import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from absalab.data.example import MAX_CHARACTERS, Example
from absalab.data.words import WORD, Span, mostly_latin, split_words
from absalab.errors import AbsaError


def words(text):
    return [text[start:end] for start, end in split_words(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Pixel 8 🔥 camera is 10/10 👍🏽", "Pixel 8 🔥 camera is 10 / 10 👍🏽"),
        ("I can't say the 512GB drive isn't noisy.", "I ca n't say the 512GB drive is n't noisy ."),
        ("屏幕很清楚，但是", "屏 幕 很 清 楚 ， 但 是"),
        ("Fries <b>cold</b> & $5", "Fries < b > cold < / b > & $ 5"),
        ("It costs 1,299.50... really", "It costs 1,299.50 ... really"),
        ("?!", "? !"),
        ("", ""),
        (" \u200b\t", ""),
    ],
)
def test_words(text, expected):
    assert words(text) == expected.split()


def test_punctuation_without_spaces_divides_words():
    spans = split_words("Great value(battery,screen)but a weak hinge.")
    assert Span(12, 19) in spans
    assert Span(20, 26) in spans


def test_composed_and_decomposed_accents_give_the_same_forms():
    text = "The crème brûlée wasn’t good."
    composed, decomposed = (Example.from_text(unicodedata.normalize(form, text)) for form in ("NFC", "NFD"))
    assert composed.forms == decomposed.forms == ("The", "crème", "brûlée", "was", "n't", "good", ".")


def test_a_span_inside_a_word_touches_the_whole_word():
    example = Example.from_text("The miniburgers were dry.")
    assert example.span_of(example.words_in(Span(8, 15))) == Span(4, 15)


def test_a_long_review_is_divided_into_its_sentences():
    example = Example.from_text("We walked on. " * 200 + "The pasta was awful.")
    assert len(example.sentences) == 201
    assert example.span_of(example.sentences[-1]) == Span(2800, 2820)


def test_another_script_is_told_from_latin():
    assert not mostly_latin("屏幕很清楚，但是电池不耐用。")
    assert mostly_latin("The crème brûlée wasn’t good.")


def test_a_text_past_the_limit_is_refused():
    with pytest.raises(AbsaError, match="limit is 100,000"):
        Example.from_text("a" * (MAX_CHARACTERS + 1))


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(max_size=40))
def test_words_are_in_order_and_hold_every_letter_and_digit(text):
    spans = split_words(text)
    assert all(span.start < span.end for span in spans)
    assert all(left.end <= right.start for left, right in pairwise(spans))
    assert list(filter(str.isalnum, "".join(words(text)))) == list(filter(str.isalnum, text))


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"nNtTsa19'.,:- _\t\x00\x1f\x7f!~", "n't", "'ll", "'RE", "\r\n", "..."])))
def test_the_quick_rule_for_ascii_is_the_general_rule(parts):
    text = "".join(parts)
    assert split_words(text) == tuple(match.span() for match in WORD.finditer(text))
