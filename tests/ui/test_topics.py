"""Topics on the Analyse page. The reviews are model-written, and stand-ins answer for both models."""

import io
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from absalab.data import topic_journal
from absalab.data.datasets import store_dataset
from absalab.data.mapping import Mapping
from absalab.inference.pipeline import Pipeline
from absalab.paths import BUNDLE
from absalab.runs import cautions
from absalab.topics import matching
from absalab_ui.analyse import statements
from absalab_ui.shared import caches
from tiny import opined

DATA = "my/stays"
# Each word's topic, cosine with it, and polarity. "Damp" is counted wrongly, and "mouldy" is missed.
WORDS = {
    "filthy": ("cleanliness", 0.9, "negative"),
    "spotless": ("cleanliness", 0.9, "positive"),
    "damp": ("cleanliness", 0.5, "negative"),
    "mouldy": ("cleanliness", 0.4, "negative"),
    "rude": ("staff", 0.9, "negative"),
    "ugly": ("staff", 0.0, "negative"),
}
ROWS = [
    ("The bath was filthy.", "The floor was filthy."),  # one review, in two columns
    ("The sink was filthy.", ""),
    ("The sink was filthy.", ""),
    ("The bed was spotless.", "The rug was filthy."),
    ("The towel was damp.", ""),
    ("", ""),
    *((f"The {thing} was mouldy.", "") for thing in ("wall", "shower", "ceiling")),
    *((f"The porter of floor {floor} was rude.", "") for floor in range(50)),
    ("The <b>lamp</b> was ugly.", ""),
]
AXES = ["cleanliness", "staff", *WORDS]


class WordMatcher:
    name, cut = "words", 0.45

    def __init__(self, calls):
        self.calls = calls

    def vectors(self, examples, statements):
        self.calls["matcher"] += len(examples)
        words = [
            example.forms[-2] for example, found in zip(examples, statements, strict=True) for _ in found
        ]
        vectors = np.zeros((len(words), len(AXES)))
        for vector, word in zip(vectors, words, strict=True):
            topic, cosine, _ = WORDS[word]
            vector[[AXES.index(topic), AXES.index(word)]] = cosine, (1 - cosine**2) ** 0.5
        return vectors

    def polarities(self, vectors):
        return np.ones(len(vectors))

    def topic_vectors(self, topics):
        return np.array([[axis == topic.name.lower() for axis in AXES] for topic in topics], float)


def plain_cosines(index, topics, matcher):
    return index.dot(matcher.topic_vectors(topics))


@pytest.fixture
def calls(home, monkeypatch):
    """How many texts each model has read."""
    calls = Counter()

    def annotate(pipeline, examples, *options):
        calls["analyser"] += len(examples)
        said = [(example.text, example.forms[1], example.forms[-2]) for example in examples]
        return [opined(text, (term, word, WORDS[word][2])) for text, term, word in said]

    def has_other_language(texts):
        calls["language"] += 1

    monkeypatch.setattr(Pipeline, "annotate", annotate)
    monkeypatch.setattr(caches, "predictor", lambda run: None)
    monkeypatch.setattr(cautions, "has_other_language", has_other_language)
    monkeypatch.setattr(statements, "matcher_for", lambda run: WordMatcher(calls))
    monkeypatch.setattr(matching, "likeness_of", plain_cosines)
    st.cache_resource.clear()
    content = pd.DataFrame(ROWS, columns=["liked", "disliked"]).to_csv(index=False).encode()
    store_dataset(content, "stays.csv", Mapping({"text": "liked"}, more_texts=("disliked",)))
    yield calls
    st.cache_resource.clear()


@pytest.fixture
def app(calls):
    topic_journal.save_topics(DATA, (("Cleanliness", ()), ("staff", ())))
    return tab(topic="Cleanliness")


def tab(**address):
    app = AppTest.from_file(BUNDLE / "pages/11_analyse.py", default_timeout=120)
    app.query_params.update({"input": "A file", "file": DATA, "section": "Topics"} | address)
    return ran(app)


def ran(changed):
    app = changed.run()
    assert not app.exception
    return app


def press(app, label, nth=0):
    return ran([button for button in app.button if button.label == label][nth].click())


def plain(markdown):
    return re.sub(r"[\\\u2060]", "", markdown)


def said(app):
    return plain(" ".join(part.value for part in (*app.markdown, *app.caption, *app.info, *app.error)))


def headline(app):
    return plain(app.subheader[0].value)


def sentences(app):
    bodies = [element.proto.body for element in app.get("html")]
    return [re.sub("<.*?>", "", body) for body in bodies if "sentence" in body]


def test_reviews_are_counted_and_the_doubtful_come_first_on_both_sides(app):
    assert headline(app) == "5 of 59 reviews (8.5%) complain about Cleanliness"
    counted, left_out = sentences(app)[:5], sentences(app)[5:]
    assert counted[0] == "The towel was damp."
    assert counted.count("The sink was filthy.") == 1
    assert all("mouldy" in sentence for sentence in left_out[:3])
    assert headline(tab(topic="Cleanliness", side="praise")).startswith("1 of 59 reviews (1.7%) praises")
    assert headline(tab(topic="Cleanliness", side="mention")).startswith("5 of")
    assert sentences(tab(topic="other"))[0] == "The &lt;b&gt;lamp&lt;/b&gt; was ugly."


def test_a_mark_moves_similar_sentences_is_kept_and_can_be_undone(app, calls):
    read = calls.copy()
    press(app, "Yes", nth=5)
    assert "complain about Cleanliness: from 5 to 8." in said(app)
    assert headline(tab(topic="Cleanliness")).startswith("8 of")
    press(app, "Undo")
    assert headline(app).startswith("5 of")
    press(app, "No")
    assert headline(app).startswith("4 of")
    assert "The towel was damp." not in sentences(app)
    press(tab(topic="Cleanliness", marks="true"), "Remove mark")
    assert not topic_journal.marks(DATA)
    assert calls == read


def test_a_mark_can_correct_the_polarity(app):
    ran(app.menu_button[0].click("positive"))
    assert headline(app).startswith("4 of")
    assert headline(tab(topic="Cleanliness", side="praise")).startswith("2 of")


def test_suggestions_are_counted_at_once_and_adopted_with_a_click(calls):
    app = tab()
    assert "only suggestions" in said(app)
    assert headline(app) == "50 of 59 reviews (84.7%) complain about staff"
    assert not topic_journal.topics(DATA)
    press(app, "Use and edit these")
    assert "only suggestions" not in said(app)
    assert app.text_input[0].value.startswith("staff")


def test_typed_topics_open_their_section_and_no_model_reads_the_file_again(app, calls):
    read = calls.copy()
    app = ran(tab(section="Opinions").text_input[0].set_value("cleanliness (dust)"))
    assert topic_journal.topics(DATA) == (("cleanliness", ("dust",)),)
    assert headline(app).startswith("5 of")
    ran(app.text_input[0].set_value("cleanliness (dust"))
    assert "brackets" in said(app)
    assert app.text_input[0].value == "cleanliness (dust"
    assert headline(app).startswith("5 of")
    assert calls == read


def test_a_check_corrects_the_count_teaches_nothing_and_outlasts_marks(calls, monkeypatch):
    monkeypatch.setattr("absalab.analysis.count_checks.ROUND", 8)
    monkeypatch.setattr("absalab_ui.analyse.topic_check.ROUND", 8)
    topic_journal.save_topics(DATA, (("cleanliness", ()),))
    app = press(tab(view="Check the count"), "Start the check")
    for _ in range(8):
        assert "drawn at random, about" not in said(app)
        assert "<mark" not in "".join(element.proto.body for element in app.get("html"))
        press(app, "Yes" if re.search("filthy|mouldy", " ".join(sentences(app))) else "No")
    assert headline(app).startswith("5 of")
    estimate = re.search(r"By a check of 8 reviews .* confidence", said(app))[0]
    marked = press(tab(), "Yes", nth=5)
    assert estimate in said(marked)
    assert "The automatic count of 8 " in said(marked)
    assert "has since moved from 5 to 8" in said(ran(app))
    assert estimate not in said(press(app, "Discard this check"))
    assert estimate in said(press(app, "Undo"))


def test_the_download_has_a_column_for_each_topic_with_the_marks(app, monkeypatch):
    offered = {}
    monkeypatch.setattr(st, "download_button", lambda label, data, *_, **__: offered.update({label: data}))
    press(app, "Yes", nth=5)
    tab(section="Download", **{"download rows": "review"})
    table = pd.read_csv(io.BytesIO(offered["Download"]))
    assert (table.filter(like="topic: Cleanliness") == "negative").any(axis=1).sum() == 8
    assert offered["Download these topics"] == "Cleanliness:\nstaff:\n"


def test_an_interrupted_reading_goes_on_where_it_stopped(calls, monkeypatch):
    monkeypatch.setattr(statements, "_CHUNK", 10)
    topic_journal.save_topics(DATA, (("cleanliness", ()),))
    with monkeypatch.context() as interrupted:
        take_turn = statements.in_turn
        interrupted.setattr(statements, "in_turn", lambda: st.stop() if calls["matcher"] else take_turn())
        assert not tab().subheader
    assert calls["matcher"] == 10
    assert headline(tab()).startswith("5 of")
    assert calls["matcher"] == 61


def test_a_typed_text_shows_its_topics_and_its_language_is_checked_once(calls):
    app = tab(input="A text", text="The bath was filthy.", topics="cleanliness, staff")
    assert app.dataframe[0].value.iloc[0, :3].tolist() == ["cleanliness", "negative", "bath was filthy"]
    assert "Not found in this text: staff." in said(app)
    assert calls["language"] == 1
