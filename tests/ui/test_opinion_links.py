"""Opinion words in marked text, in a file's summary and in the editor."""

import json
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as some
from streamlit.testing.v1 import AppTest

from absalab.data import corrections
from absalab.data.corpora import open_corpus
from absalab.data.datasets import remove_dataset, store_dataset
from absalab.data.example import POLARITIES, Example, Opinion
from absalab.data.jsonl import to_line
from absalab.data.mapping import Mapping
from absalab.data.words import Span
from absalab.plots import palette
from absalab.plots.markup import Mark, marked, with_answers, with_aspects
from absalab_ui.analyse import languages
from absalab_ui.analyse.text import answers_table
from browser import expect, keyed, settle, visit
from tiny import opined

SOUP = opined(
    "Tasty but cold soup. I love it here.",
    ("soup", "Tasty", "positive"),
    ("soup", "cold", "negative"),
    (None, "love", "positive"),
)
ROOMS = [
    opined("A small room.", ("room", "small", "negative")),
    opined("The rooms are small.", ("rooms", "small", "negative")),
    opined("A spotless room.", ("room", "spotless", "positive")),
]


def parsed(markup):
    return ElementTree.fromstring(f"<all>{markup}</all>")[0]


def text_of(element):
    return "".join(element.itertext())


def outlined(sentence):
    return [(text_of(words), words.get("data-note")) for words in sentence.findall(".//*[@class='opinion']")]


def above(sentence, paint):
    """The text under which this is painted."""
    return [text_of(stretch) for stretch in sentence.findall("span") if paint in stretch.get("style")]


def test_each_opinion_has_its_sign_and_an_arrow_that_ends_at_its_term():
    sentence = parsed(with_aspects(SOUP))
    assert outlined(sentence) == [("Tasty", "+"), ("cold", "−"), ("love", "+")]
    assert "".join(above(sentence, f"gradient({palette.POSITIVE}")) == "Tasty but cold soup"
    assert "".join(above(sentence, f"gradient({palette.NEGATIVE}")) == "cold soup"
    assert above(sentence, "conic") == ["soup"]


def test_one_opinion_points_at_several_terms():
    example = opined("房间和早餐都很好", ("房间", "很好", "positive"), ("早餐", "很好", "positive"))
    sentence = parsed(with_aspects(example))
    assert (outlined(sentence), above(sentence, "conic")) == ([("很好", "+")], ["房间", "早餐"])


@pytest.mark.parametrize(("text", "side"), [("room clean", "right"), ("الغرفة نظيفة", "left")])
def test_an_arrow_reaches_its_term_from_the_side_of_its_words(text, side):
    term, words = text.split()
    sentence = parsed(with_aspects(opined(text, (term, words, "positive"))))
    assert above(sentence, f"{side} 0 bottom") == [term]


def test_an_opinion_that_finds_no_room_for_an_arrow_names_its_term():
    words = ["thin", "cold", "grey", "salty", "dear"]
    example = opined(f"Soup: {', '.join(words)}", *[("Soup", word, "negative") for word in words])
    assert [note for _, note in outlined(parsed(with_aspects(example)))] == [*"−−−−", "− → Soup"]


HOSTILE = "<b>\"a\" & 汤</b>\n$x$ 'y'"
spans = some.sets(some.integers(0, len(HOSTILE)), min_size=2, max_size=2).map(
    lambda ends: Span(*sorted(ends))
)


@given(some.lists(spans, min_size=1, max_size=4), some.data())
def test_however_spans_overlap_the_text_is_whole_and_every_opinion_is_outlined(terms, data):
    opinion = some.builds(
        Opinion, some.sampled_from([None, *terms]), spans, polarity=some.sampled_from(POLARITIES)
    )
    opinions = data.draw(some.lists(opinion, max_size=8))
    sentence = parsed(marked(HOSTILE, [Mark(*term, palette.MUTED) for term in terms], opinions=opinions))
    assert text_of(sentence) == HOSTILE
    places = sorted({place for opinion in opinions for place in range(*opinion.words)})
    assert "".join(words for words, _ in outlined(sentence)) == "".join(HOSTILE[place] for place in places)
    notes = "".join(note or "" for _, note in outlined(sentence))
    assert all(palette.sign(opinion.polarity) in notes for opinion in opinions)


def test_an_opinion_with_no_term_is_an_answer():
    example = opined("I love them", (None, "love", "positive"))
    assert "no aspect found" not in with_answers(example)
    assert answers_table(example).values.tolist() == [["(No term)", "2–6", "love (+)", "positive"]]


def test_the_table_says_what_is_said_only_if_there_are_opinion_words():
    assert answers_table(SOUP)["what is said"].tolist() == ["Tasty (+), cold (−)", "love (+)"]
    assert "what is said" not in answers_table(opined("The soup", ("soup", None, "neutral")))


def summary_of(examples):
    def page(examples):
        from absalab_ui.analyse.opinions import show_opinions

        show_opinions("my/file", examples, tuple(e.text for e in examples), "Counted from your labels.")

    app = AppTest.from_function(page, args=(examples,), default_timeout=120).run()
    assert not app.exception
    return app


def listed(app):
    return [text_of(parsed(element.proto.body)) for element in app.get("html")]


def test_the_summary_counts_words_and_leads_to_their_reviews(home):
    app = summary_of([*ROOMS, SOUP])
    assert app.pills(key="said of room").options == [r"− small \(2\)", r"\+ spotless \(1\)"]
    assert "**Opinions with no term: 1** · 1 positive" in [line.value for line in app.markdown]
    assert listed(app.pills(key="said of room").set_value("− small").run()) == [e.text for e in ROOMS[:2]]
    assert listed(app.button(key="reviews of room").click().run()) == [e.text for e in ROOMS]
    assert listed(app.pills(key="said of (No term)").set_value("+ love").run()) == [SOUP.text]


def test_the_summary_copes_with_no_words_and_with_no_terms(home):
    assert not summary_of([opined("The soup", ("soup", None, "neutral"))]).pills
    assert listed(summary_of([opined("Too dear", (None, "dear", "negative"))])) == ["Too dear"]


def test_a_suggestions_opinions_are_saved_with_it(home):
    def page(example, suggestion):
        from absalab.data.corpora import open_corpus
        from absalab_ui.shared.editor import show_editor

        show_editor(open_corpus("sample"), example, suggestion)

    bare = Example.from_text(SOUP.text)
    app = AppTest.from_function(page, args=(bare, SOUP), default_timeout=120).run()
    next(button for button in app.button if button.label == "Save labels").click().run()
    assert corrections.corrections("sample")[bare.key].apply(bare) == SOUP


def test_the_multilingual_run_is_offered_for_another_language_if_it_exists(home, monkeypatch):
    def page(text):
        from absalab.data.example import Example
        from absalab.runs.cautions import cautions
        from absalab.runs.store import open_run
        from absalab_ui.analyse.languages import show_cautions

        run = open_run("analyser")
        show_cautions(run, cautions(run, [Example.from_text(text)]))

    def opened(text, multilingual):
        monkeypatch.setattr(languages, "MULTILINGUAL_ANALYSER", multilingual)
        app = AppTest.from_function(page, args=(text,), default_timeout=120).run()
        assert not app.exception
        return app

    german = "Das Zimmer war sauber, aber das Frühstück hat uns nicht geschmeckt."
    assert not opened(german, "no-such-run").button
    assert not opened("The room was clean, but we did not like the breakfast.", "analyser-large").button
    app = opened(german, "analyser-large").button[0].click().run()
    assert app.query_params["run"] in ("analyser-large", ["analyser-large"])


@pytest.mark.browser
@pytest.mark.slow
def test_opinion_words_are_corrected_in_the_browser(page, site):
    lines = [to_line(ROOMS[0]), json.dumps({"text": "Tasty but cold soup, never again"})]
    data = store_dataset("\n".join(lines).encode(), "opinions.jsonl", Mapping())
    unlabelled = next(e for e in open_corpus(data).for_scoring() if not e.aspects)
    draft = {"data": data, "text": unlabelled.key, "opinions": []}  # with none of the run's guesses
    visit(page, f"{site}/?input=A+file&file={data}&section=Label&draft={json.dumps(draft)}")

    def press(within, name):
        within.locator("button", has_text=name).first.click()
        settle(page)

    for word, role, polarity in [
        ("soup", "an aspect", "neutral"),
        ("Tasty", "said of", "positive"),
        ("cold", "said of", "neutral"),
        ("never", "no term", "negative"),
        ("again", "no term", "negative"),
    ]:
        press(page.locator("[class*=st-key-words]"), word)
        if role != "an aspect":
            press(page.locator("[class*=st-key-role]"), role)
        press(keyed(page, "new aspect"), polarity)
    press(keyed(page, "opinion 10 14 on 15 19"), "negative")
    press(keyed(page, "opinion 27 32"), "Remove")
    visit(page, page.url)
    editor = keyed(page, "editor")
    expect(editor.locator(".opinion")).to_have_text(["Tasty", "cold", "never"])
    term = editor.locator(".linked", has=page.locator("mark"))
    assert term.evaluate("term => getComputedStyle(term).backgroundImage").count("conic-gradient") == 2
    press(editor, "Save labels")
    saved = corrections.corrections(data)[unlabelled.key].apply(unlabelled)
    assert [(said.aspect, saved.term(said.words), said.polarity) for said in saved.opinions] == [
        ((15, 19), "Tasty", "positive"),
        ((15, 19), "cold", "negative"),
        (None, "never", "negative"),
    ]
    press(keyed(page, "confirmation"), "Undo")
    assert not corrections.corrections(data)
    remove_dataset(data)
