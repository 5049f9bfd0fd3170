"""Opinions: an aspect's labels follow from them, and no conversion or correction loses them."""

import json
import sqlite3
from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from absalab.data import corrections
from absalab.data.corpora import open_corpus
from absalab.data.example import CONFLICT, POLARITIES, Aspect, Category, Example, Opinion
from absalab.data.jsonl import to_line, to_record
from absalab.data.readers import read_bytes
from absalab.data.words import Span
from absalab.data.writers import write_bytes
from absalab.studies.measuring import hash_contents

TEXT = "Tasty but cold soup. Far too dear."
SOUP, TASTY, COLD, DEAR = Span(15, 19), Span(0, 5), Span(10, 14), Span(21, 33)
MIXED = Aspect.of(SOUP, [Opinion(SOUP, TASTY, "taste", "positive"), Opinion(SOUP, COLD, "heat", "negative")])
REVIEW = Example.from_text(
    TEXT,
    "1",
    aspects=(MIXED,),
    opinions_without_term=(Opinion(None, DEAR, "price", "negative"),),
    categories=(Category("price", "negative"),),
    exhaustive=True,
)
quick = settings(derandomize=True, deadline=None, database=None, max_examples=60)

OPINION = st.builds(
    Opinion,
    words=st.sampled_from([None, TASTY, COLD, DEAR]),
    category=st.sampled_from([None, "taste", "heat"]),
    polarity=st.sampled_from([None, *POLARITIES]),
)
OPINIONS = st.lists(OPINION, max_size=4, unique=True)
POLARITY = st.sampled_from([None, CONFLICT, *POLARITIES])


def polarities(aspect):
    return [opinion.polarity for opinion in aspect.opinions]


def read_record(record):
    [example], receipt = read_bytes(json.dumps(record).encode(), "reviews.jsonl")
    return example, receipt


def test_an_aspects_polarity_is_derived_from_its_opinions():
    assert (MIXED.polarity, MIXED.category, MIXED.opinion_words) == (CONFLICT, "taste", (TASTY, COLD))
    assert Aspect.of(SOUP, MIXED.opinions[1:]).polarity == "negative"


def test_a_plain_label_is_an_opinion_without_words():
    plain, opinion = Aspect(*SOUP, "negative"), Opinion(SOUP, polarity="negative")
    assert (Aspect.of(SOUP, [opinion]), plain.all_opinions) == (plain, (opinion,))
    assert Aspect(*SOUP).all_opinions == ()


def test_opinions_follow_a_new_label_unless_they_disagree():
    cold = Aspect.of(SOUP, MIXED.opinions[1:])
    assert polarities(replace(cold, polarity="neutral")) == ["neutral"]
    assert polarities(replace(MIXED, polarity="negative")) == ["positive", "negative"]
    assert polarities(replace(MIXED, polarity=None)) == [None, None]


@quick
@given(OPINIONS, POLARITY)
def test_no_change_leaves_an_aspect_at_odds_with_its_opinions(opinions, polarity):
    aspect = replace(Aspect.of(SOUP, opinions), start=10, polarity=polarity)
    assert all(opinion.aspect == Span(10, 19) for opinion in aspect.all_opinions)
    derived = Aspect.of(aspect.span, aspect.all_opinions)
    assert derived.category == aspect.category
    assert derived.polarity == polarity or (polarity and derived.polarity == CONFLICT)


def test_unlabelled_leaves_the_question_and_no_answer():
    asked = replace(REVIEW, sentiment="negative").unlabelled()
    assert asked.aspects == (Aspect(*SOUP, category="taste"),)
    assert asked.categories == (Category("price"),)
    assert not any(word in to_line(asked) for word in ("positive", "negative", "conflict", "opinions"))


def test_the_record():
    record = to_record(REVIEW)
    assert record["aspects"][0]["opinions"] == [
        {"start": 0, "end": 5, "term": "Tasty", "polarity": "positive", "category": "taste"},
        {"start": 10, "end": 14, "term": "cold", "polarity": "negative", "category": "heat"},
    ]
    assert record["opinions_without_term"] == [
        {"start": 21, "end": 33, "term": "Far too dear", "polarity": "negative", "category": "price"}
    ]


@quick
@given(OPINIONS, POLARITY, OPINIONS)
def test_json_lines_keeps_every_opinion(on_term, polarity, without_term):
    aspect = Aspect.of(SOUP, on_term)
    aspect = replace(aspect, polarity=polarity or aspect.polarity)
    example = replace(REVIEW, aspects=(aspect,), opinions_without_term=tuple(without_term))
    assert read_record(to_record(example))[0] == example


def test_opinion_words_with_no_polarity_take_their_aspects():
    aspect = {"term": "soup", "polarity": "negative", "opinions": [{"start": 10, "end": 14}, "dear"]}
    example, receipt = read_record({"text": TEXT, "aspects": [aspect], "opinions": "mine"})
    assert polarities(example.aspects[0]) == ["negative", "negative"]
    assert (example.extra, receipt.repaired) == ({"opinions": "mine"}, [])


def test_a_terms_own_label_wins_over_its_opinions_and_says_so():
    aspect = {"term": "soup", "polarity": "neutral", "opinions": [{"term": "cold", "polarity": "negative"}]}
    example, receipt = read_record({"text": TEXT, "aspects": [aspect]})
    assert example.aspects[0].polarity == "neutral"
    assert "its opinions are negative" in receipt.repaired[0].reason


def test_a_format_that_cannot_hold_opinions_says_so():
    assert write_bytes([REVIEW], "csv")[1] == [
        "CSV cannot hold opinion words (3).",
        "CSV cannot hold opinions with no term (1).",
        "CSV cannot hold the separate labels of a term's opinions (2).",
    ]


def test_a_correction_keeps_the_opinions(home):
    corrected = replace(REVIEW, aspects=(replace(MIXED, polarity="negative"),))
    corrections.save("reviews", corrected, based_on=None)
    assert corrections.corrections("reviews")[REVIEW.key].apply(REVIEW.unlabelled()) == corrected


def test_a_correction_of_the_first_release_keeps_its_words_and_hides_no_other_opinion(home):
    corrections.save("reviews", REVIEW, based_on=None)
    aspect = {"start": 15, "end": 19, "polarity": "negative", "category": None, "opinions": [[10, 14]]}
    labels = {"aspects": [aspect], "categories": [], "exhaustive": True, "sentiment": None}
    with sqlite3.connect(home / "corrections.sqlite") as journal:
        journal.execute("UPDATE corrections SET labels = ?", (json.dumps(labels),))
    corrected = corrections.corrections("reviews")[REVIEW.key].apply(REVIEW)
    assert corrected.opinions == (Opinion(SOUP, COLD, None, "negative"), *REVIEW.opinions_without_term)


def test_the_sample_keeps_the_hash_by_which_stored_trials_know_it():
    assert hash_contents(open_corpus("sample")) == "f062f732946ba025"
