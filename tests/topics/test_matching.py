"""With a matcher whose vectors count words, so that every cosine can be worked out on paper."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from absalab.data.example import Aspect, Example, Opinion
from absalab.data.words import Span
from absalab.topics.index import StatementIndex
from absalab.topics.keywords import holds_keyword
from absalab.topics.marks import _PRIOR_VARIANCE, Mark, correction
from absalab.topics.matcher import Matcher
from absalab.topics.matching import Matches, with_topics
from absalab.topics.naming import Topic
from absalab.topics.statements import clauses, statements_of
from absalab.topics.suggesting import suggest_topics

MEANINGS = [
    {"cleanliness", "filthy", "spotless", "hairs"},
    {"price", "dear", "cheap"},
    {"noise", "loud"},
    {"pool"},
    {"flimsy"},
]
TOPICS = [Topic("cleanliness"), Topic("price")]


def word_states(examples):
    rows = [[form.lower() in words for words in MEANINGS] for example in examples for form in example.forms]
    known = np.array(rows, float).reshape(-1, len(MEANINGS))
    return np.column_stack([known, 0.01 * ~known.any(1)])


SOURS_ON_DIRT = np.array([[1.0, 0, 0, 0, 0, 0], [0] * 6, [0] * 6])
MATCHER = Matcher("counting", "", word_states, SOURS_ON_DIRT, np.array([0, 0.5, 0]), cut=0.5)


def answer(text, *said):
    """Each of `said` is a term or None, opinion words, and a polarity."""

    def span(words):
        return words and Span(text.index(words), text.index(words) + len(words))

    opinions = [Opinion(span(term), span(words), None, polarity) for term, words, polarity in said]
    terms = dict.fromkeys(opinion.aspect for opinion in opinions if opinion.aspect)
    aspects = tuple(Aspect.of(term, [said for said in opinions if said.aspect == term]) for term in terms)
    without_term = tuple(opinion for opinion in opinions if not opinion.aspect)
    return Example.from_text(text, aspects=aspects, opinions_without_term=without_term)


def topics_of(example, topics=TOPICS):
    (found,) = with_topics([example], topics, MATCHER)
    return [(mention.topic, mention.polarity, example.term(mention.span)) for mention in found.topics]


def test_clauses_part_at_punctuation_and_conjunctions_but_not_within_a_list():
    example = Example.from_text("Fish and chips, 10/10. The bed was soft and the view was fine but loud!")
    assert [example.term(example.span_of(clause)) for clause in clauses(example)] == [
        "Fish and chips",
        "The bed was soft",
        "the view was fine",
        "loud!",
    ]


@given(st.lists(st.sampled_from(["and", "but", ",", ".", "(", "a", "bed", "😀", "\n", "7"]), max_size=14))
def test_every_plain_word_is_in_one_statement(words):
    example = Example.from_text(" ".join(words))
    covered = [example.forms[word] for statement in statements_of(example) for word in statement.clause]
    assert covered.count("bed") == words.count("bed")


def test_one_term_goes_to_two_topics_by_its_opinion_words():
    example = answer(
        "The room was filthy but cheap.", ("room", "filthy", "negative"), ("room", "cheap", "positive")
    )
    assert topics_of(example) == [
        ("cleanliness", "negative", "room was filthy"),
        ("price", "positive", "room was filthy but cheap"),
    ]


def test_a_topic_is_found_with_no_term_and_with_no_opinion():
    example = answer(
        "Far too dear. There were hairs in it. We left on Monday.", (None, "too dear", "negative")
    )
    assert topics_of(example) == [
        ("price", "negative", "too dear"),
        ("cleanliness", "negative", "There were hairs in it."),
    ]


def test_an_opinion_that_fits_no_topic_is_other_until_an_example_word_claims_it():
    example = answer("The lid is flimsy.", ("lid", "flimsy", "negative"))
    assert topics_of(example) == [("other", "negative", "lid is flimsy")]
    assert topics_of(example, [Topic("quality", ("flimsy",))]) == [("quality", "negative", "lid is flimsy")]


@pytest.mark.parametrize(
    ("topic", "holds"),
    [
        (Topic("BED"), [True, False, False]),
        (Topic("beds and baths"), [True, True, False]),
        (Topic("x", ("hot water",)), [False, True, False]),
        (Topic("x", ("wat", "!")), [False, False, False]),
    ],
)
def test_a_keyword_is_whole_words_in_any_case_and_number(topic, holds):
    index = StatementIndex.of([answer("Hot beds!"), answer("The bath water is hot, no water")], MATCHER)
    assert holds_keyword(index.words, [topic])[:, 0].tolist() == holds


def test_a_review_counts_once_for_each_side_of_a_topic():
    said = [(None, "filthy", "negative"), (None, "hairs", "negative"), (None, "spotless", "positive")]
    found = topics_of(answer("Bath filthy, hairs too, bed spotless, so much for cleanliness", *said))
    assert sorted(polarity for _, polarity, _ in found) == ["negative", "positive"]


def test_chunks_and_neighbours_change_nothing():
    reviews = [answer("So dear.", (None, "dear", "negative")), answer(""), answer("Hairs, loud, !")] * 100
    index = StatementIndex.in_chunks(reviews, MATCHER)
    alone = [with_topics([review], TOPICS, MATCHER)[0].topics for review in reviews[:3]]
    assert Matches.of(index, TOPICS, MATCHER).mentions() == alone * 100
    assert Matches.of(index.every(4), TOPICS, MATCHER).mentions() == (alone * 100)[::4]
    assert with_topics([], TOPICS, MATCHER) == []


def test_marks_carry_over_to_similar_statements_and_spare_the_rest():
    wrong = [answer(f"Cheap flimsy thing {number}") for number in range(4)]
    reviews = [*wrong, answer("So dear")]
    index = StatementIndex.of(reviews, MATCHER)

    def counted(marks):
        return [bool(mentions) for mentions in Matches.of(index, TOPICS, MATCHER, marks).mentions()]

    assert counted([]) == [True] * 5
    marks = [Mark("Price", review.key, 0, 5, False) for review in wrong[:2]]
    assert counted(marks) == [False, False, False, False, True]
    assert counted([*marks, marks[0]._replace(is_right=True)])[:2] == [True, False]


def test_the_correction_is_the_most_probable_one():
    random = np.random.default_rng(0)
    vectors = random.normal(size=(12, 5)) / 5**0.5
    logits, is_right = 3 * random.normal(size=12), random.random(12) < 0.5

    def surprise(weights):
        signed = np.where(is_right, 1, -1) * (logits + vectors @ weights)
        return np.logaddexp(0, -signed).sum() + weights @ weights / (2 * _PRIOR_VARIANCE)

    assert correction(vectors, logits, is_right) == pytest.approx(minimize(surprise, np.zeros(5)).x, abs=0.01)


def test_suggestions_come_from_the_opinions_and_the_commonest_is_first():
    dirt = [answer("It was filthy", (None, "filthy", "negative"))] * 5
    pool = [answer("The pool is fine", ("pool", "fine", "positive"))] * 3
    narration = [answer("We saw the price")] * 9
    suggested = suggest_topics([*pool, *dirt, *narration], MATCHER)
    assert suggested == (Topic("cleanliness", ("filthy",)), Topic("pool"))
    assert suggest_topics(narration, MATCHER) == suggest_topics([], MATCHER) == ()
