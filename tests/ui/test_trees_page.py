"""The Trees page with the starter runs. Brackets or parses are given, so no parser is needed."""

import re
from statistics import fmean
from urllib.parse import urlencode

import pandas as pd
import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

import absalab
from absalab.data import parsing
from absalab.paths import BUNDLE
from absalab.studies.trials import SHIPPED, read_trials
from absalab_ui.trees.outcome import fit_in_words
from browser import click_mark, keyed, settle, visit

TEXT, BRACKETS = "The soup was not good.", "((The soup) (((was not) good) .))"


@pytest.fixture
def app(home, monkeypatch):
    def flat(named, examples):
        return [parsing.Parse((0,) * len(e.words), ("dep",) * len(e.words)) for e in examples]

    monkeypatch.setattr(parsing, "_run_parser", flat)
    monkeypatch.delenv("ABSALAB_DATA", raising=False)
    page = AppTest.from_file(BUNDLE / "pages" / "25_trees.py", default_timeout=180)
    page.query_params["text"] = TEXT
    return page.run()


def test_bad_brackets_are_kept_with_their_fault_until_the_sentence_changes(app):
    for typed, fault in [
        ("((The soup) (was (not good) .)", "nothing closes the one at line 1, position 1"),
        ("(2 (2 The soup)\n(7 was not good .))", "but there is '7' at line 2, position 2"),
        ("((The stew) (was not good .))", "'stew' differs from the sentence at line 1, position 7"),
    ]:
        app.text_area[1].set_value(typed).run()
        assert fault in app.error[0].value.replace("\\", "")
        assert app.text_area[1].value == typed
    app.text_area(key="text").set_value("Nice keyboard").run()
    assert not app.error
    assert app.text_area[1].value == "(Nice keyboard)"


def test_the_slider_counts_the_phrases_that_stay(app):
    def counts(threshold):
        app.slider(key="threshold").set_value(threshold).run()
        lines = [re.match(r"\*\*([\d,]+) of (?:this text's )?([\d,]+)", line.value) for line in app.markdown]
        return [[int(number.replace(",", "")) for number in line.groups()] for line in lines if line]

    (here, everywhere), (here_of_3, everywhere_of_3) = counts(1), counts(3)
    assert (here, here_of_3) == ([10, 10], [3, 10])
    assert 0 < everywhere_of_3[0] < everywhere[0] == everywhere[1]


def test_the_page_says_what_the_teacher_cost_and_how_well_each_bert_fits(app):
    said = " ".join(line.value for line in app.markdown).replace("\\", "")
    gain = absalab.claims().set_index("claim").ours["T1"]
    assert f"a BERT with no teacher: {gain:+.1f} points" in said
    folded = [trial for trial in read_trials(SHIPPED) if trial.folds and not trial.changed]
    student, untaught = (
        fmean(trial.epochs["train_score"][-1] for trial in folded if trial.recipe == recipe)
        for recipe in ("tree-bert", "bert-target")
    )
    assert f"gets {student:.0%} of its own training sentences right" in said
    assert f"with no teacher {untaught:.0%}. Both saw the gold labels" in said


def test_the_soft_labels_are_not_blamed_where_the_student_fits_as_well():
    fit = pd.DataFrame({"arm": ["tree-bert", "bert-target"], "accuracy": [99, 100]})
    assert fit_in_words(fit).endswith("the BERT with no teacher 100%.")


def test_a_phrase_of_a_corpus_opens_with_its_own_words_and_tree():
    def click():
        import streamlit as st

        from absalab.data.brackets import parse_brackets
        from absalab.data.example import Example
        from absalab_ui.shared import state
        from absalab_ui.trees import brackets

        sentence = parse_brackets(
            "(1 (2 (2 (2 It) (2 's)) (2 -LRB-)) (1 (2 8\u00a01/2) (1 (2 so-so) (2 USB))))"
        )
        brackets.choose_tree(sentence)
        shown = brackets.bracketed(Example.from_text(state.recall("text")))
        st.session_state.spans = [
            [example.span_of(range(node.first, node.stop)) for node in example.tree]
            for example in (sentence, shown)
        ]

    clicked, shown = AppTest.from_function(click, default_timeout=180).run().session_state.spans
    assert shown == clicked


@pytest.mark.browser
def test_a_click_opens_a_node_and_editing_the_brackets_changes_the_tree(page, site):
    visit(page, f"{site}/trees?{urlencode({'text': TEXT, 'brackets': BRACKETS, 'threshold': 3})}")
    expect(
        page.get_by_role("button", name="“good” leans positive; with “was not” it turns negative")
    ).to_be_visible()
    expect(page.get_by_text("2 of this text's 10 phrases are kept")).to_be_visible()

    click_mark(page, keyed(page, "tree").locator(".scatterlayer .point").nth(6))  # the six words come first
    expect(page.locator(".sentence mark")).to_have_text("The soup")
    expect(keyed(page, "gates")).to_contain_text("soup (mean")
    assert "node=0%3A8" in page.url

    edit(page, "(((((The soup) was) not) good) .)")
    expect(page.get_by_text("3 of this text's 10 phrases are kept")).to_be_visible()
    expect(page.get_by_role("button", name="with “The soup was not” it turns negative")).to_be_visible()


def edit(page, brackets):
    box = page.get_by_role("textbox", name="The tree in brackets")
    box.fill(brackets)
    box.press("Control+Enter")
    settle(page)
