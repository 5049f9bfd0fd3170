"""The matchers that ship, on model-written sentences that they were not trained on."""

import json

import pandas as pd
import pytest

import absalab
from absalab.data.example import Example
from absalab.topics.matcher import ENGLISH, load_matcher
from absalab.topics.statements import statements_of

pytestmark = pytest.mark.slow

TOPICS = "cleanliness, staff, price, noise, size"
CASES = {
    "The room was filthy.": {("cleanliness", "negative")},
    "The room was tiny.": {("size", "negative")},
    "The room was noisy.": {("noise", "negative")},
    "Far too dear.": {("price", "negative")},
    "The bathroom was spotless, but the receptionist was rude.": {
        ("cleanliness", "positive"),
        ("staff", "negative"),
    },
    "The breakfast was delicious.": {("other", "positive")},
    "We stayed for two nights in June.": set(),
    "": set(),
}


def pairs(record):
    return {(mention["topic"], mention["polarity"]) for mention in record["topics"]}


def test_the_command_finds_topics_that_no_term_names(run):
    lines = run("predict", *CASES, "--run", "analyser", "--topics", TOPICS, "--json").splitlines()
    records = list(map(json.loads, lines))
    assert {record["text"]: pairs(record) for record in records} == CASES
    for record in records:
        for mention in record["topics"]:
            assert record["text"][mention["start"] : mention["end"]] == mention["term"]
            assert 0.5 < mention["score"] <= 1


def test_a_frame_gains_a_column_for_each_topic_and_keeps_its_own():
    frame = pd.DataFrame({"review": ["The room was filthy.", "Far too dear."], "topics": ["a", "b"]})
    with pytest.warns(UserWarning, match="You have a column"):
        answered = absalab.load("analyser").predict(frame, topics={"cleanliness": [], "price": ["bill"]})
    assert answered.topics.tolist() == ["a", "b"]
    assert answered["topic: price"].fillna("").tolist() == ["", "negative"]


def test_without_topics_a_record_has_none():
    assert "topics" not in absalab.load("analyser").predict("Far too dear.")[0]


def test_a_vector_does_not_depend_on_the_other_texts():
    matcher, examples = load_matcher(ENGLISH), list(map(Example.from_text, CASES))
    together = matcher.vectors(examples, list(map(statements_of, examples)))
    alone = matcher.vectors(examples[:1], [statements_of(examples[0])])
    assert alone[0] @ together[0] == pytest.approx(1, abs=1e-3)
