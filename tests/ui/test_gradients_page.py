"""The Gradients page with the starter runs and, unless a test says so, no benchmark data."""

import re
import shutil

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import absalab
from absalab.analysis.bootstrap import Estimate
from absalab.analysis.weighting import Gainers, Weighting
from absalab.data.corpora import open_corpus
from absalab.runs.info import RunInfo
from absalab.runs.store import open_run
from absalab.runs.writer import RunWriter
from absalab_ui.gradients import wording
from absalab_ui.shared.controls import page as script
from browser import choose, click_mark, expect, keyed, settle, visit


@pytest.fixture
def gradients(home, monkeypatch):
    def opened(**choices):
        app = AppTest.from_file(script("gradients"), default_timeout=180)
        app.query_params.update(choices)
        assert not app.run().exception
        assert not app.error
        return app

    monkeypatch.delenv("ABSALAB_DATA", raising=False)
    monkeypatch.setattr("streamlit.page_link", lambda *_, **__: None)  # it needs the whole dashboard
    return opened


def said(app):
    return re.sub(r"[*`\\\u2060]", "", " ".join(one.value for one in [*app.markdown, *app.caption]))


def bin_shown(app):
    return next(one.value.rpartition(" ")[2] for one in app.subheader if " with g in " in one.value)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("a", "b", "present", "absent"),
    [
        (
            "ce-laptop14",
            "",
            ["the second half, ghm-laptop14 gave", "both runs mostly", "differ only in their loss"],
            ["“"],
        ),
        ("ghm-rest14", "ce-rest14", ["needs the test sentences of e2e/rest14", "precision"], ["spurious"]),
        (
            "ghm-noisy-rest14",
            "ce-rest14",
            ["also differ in noise", "made wrong on purpose"],
            ["both runs mostly"],
        ),
        (
            "ghm-rest14",
            "ce-laptop14",
            ["not scored on the same test set", "differ in data"],
            ["both runs mostly"],
        ),
        ("asc-bert", "asc-psum", ["the same weight", "the same loss setting"], ["mislabelled", "words"]),
        ("ghm-rest14", "tree-lstm", ["trained on different sets of labels"], ["against"]),
        ("tree-lstm", "", ["of tree-lstm's nodes", "with another loss under Beside"], ["model-written"]),
    ],
)
def test_the_account_fits_the_pair(gradients, a, b, present, absent):
    text = said(gradients(a=a, b=b))
    assert [words for words in present if words not in text] == []
    assert [words for words in absent if words in text] == []


@pytest.mark.slow
def test_the_errors_that_are_counted_are_those_of_the_runs_own_answers(gradients, home):
    gold = open_corpus("sample").examples("test")
    wanted = {(e.text, a.start, a.end): a.polarity for e in gold for a in e.aspects}
    wrong, f1 = {}, {}
    for loss in ("ce", "ghm"):  # two starters, as if their test set were the sample
        folder = shutil.copytree(open_run(f"{loss}-laptop14").folder, home / "runs" / loss)
        info = open_run(loss).info.model_copy(update={"data": ["sample"], "metrics": {"sample": {}}})
        (folder / "run.json").write_text(info.model_dump_json())
        answers = absalab.load(loss).predict([example.text for example in gold])
        found = {(e["text"], a["start"], a["end"]): a["polarity"] for e in answers for a in e["aspects"]}
        wrong[loss] = sum(wanted[span] != found[span] for span in wanted.keys() & found.keys())
        f1[loss] = 200 * len(wanted.items() & found.items()) / (len(wanted) + len(found))
    text = said(gradients(a="ce", b="ghm"))
    assert f" {wrong['ghm']} wrong polarities ({abs(wrong['ghm'] - wrong['ce']) or 'as many'}" in text
    assert f"The difference is {f1['ghm'] - f1['ce']:+.1f} points of F1" in text


def test_the_words_that_gained_most_are_quoted_by_label():
    columns = {"label": ["O", "O", "O", "O", "S"], "sent": [0.2, 0.2, 0.3, 0.0, 0.3]}
    targets = pd.DataFrame(columns)
    side = wording.Side("B", Weighting(False, pd.DataFrame(), targets))
    found = Gainers(targets.drop(3), targets[:0], None)
    sentence = wording.who_gained(side, found, "words", {0: "Use", 1: "use", 2: "of"})
    assert sentence.endswith(
        "They are 3 of the 4 labelled O (most gradient went to “use” and “of”), "
        "and 1 of the 1 with another label."
    )


def test_errors_are_put_into_words_in_the_right_direction():
    kinds = ["missed", "spurious", "wrong polarity", "wrong boundary"]
    sentence = wording.error_counts("B", pd.Series([5, 9, 2, 0], kinds), "A", pd.Series([8, 7, 2, 0], kinds))
    assert sentence.replace("*", "") == (
        "B has 5 missed terms (3 fewer), 9 spurious terms (2 more) and 2 wrong polarities (as many), "
        "compared with A."
    )
    assert "could explain" in wording.size_of_gain(Estimate(0.01, -0.01, 0.03), "F1")
    assert "more than" in wording.size_of_gain(Estimate(-0.02, -0.03, -0.01), "F1")


@pytest.mark.parametrize(
    ("bin", "ranges"), [("9", ["0.5–1", "0.967–1", "0.9–1"]), ("3", ["0–0.5", "0.333–0.367", "0.3–0.4"])]
)
def test_moving_m_keeps_the_same_g(gradients, bin, ranges):
    app = gradients(a="asc-bert", bin=bin)
    assert [bin_shown(app.select_slider(key="bins").set_value(bins).run()) for bins in (2, 30, 10)] == ranges


def test_a_run_that_is_still_training_is_named(gradients):
    with RunWriter("unfinished", RunInfo(recipe="tagger-linear")):
        assert "“unfinished” is still training" in gradients(a="unfinished").warning[0].value


def test_the_followed_word_ends_with_its_run(gradients):
    app = gradients(a="asc-bert")
    next(button for button in app.button if (button.key or "").startswith("word")).click().run()
    assert len(app.get("plotly_chart")) == 2
    assert len(app.selectbox(key="a").set_value("asc-psum").run().get("plotly_chart")) == 1
    assert "word" not in app.query_params


@pytest.mark.parametrize(
    ("choices", "what_ifs"),
    [
        ({"a": "ce-laptop14"}, ["focal", "GHM"]),
        ({"a": "ghm-laptop14"}, ["CE", "focal"]),
        ({"a": "ghm-laptop14", "bins": "5"}, ["CE", "focal", "GHM"]),
    ],
)
def test_a_loss_that_the_run_did_not_use_is_marked(gradients, choices, what_ifs):
    figure = gradients(chart="Who gets the gradient", **choices).get("plotly_chart")[0].proto.spec
    assert re.findall(r'"name":"((?:what if|as trained)[^"]*)"', figure) == [
        "as trained",
        *(f"what if: {loss}" for loss in what_ifs),
    ]


@pytest.mark.slow
@pytest.mark.browser
def test_a_clicked_bin_is_answered_beside_it_and_outlives_a_visit_and_a_reload(page, site):
    page.set_viewport_size({"width": 1280, "height": 800})
    visit(page, f"{site}/gradients")
    choose(page, "b", "ce-laptop14")
    click_mark(page, keyed(page, "histogram-b").locator(".trace.bars").first.locator(".point").nth(2))
    heading = page.get_by_role("heading", name="g in 0.2–0.3")
    expect(heading).to_be_in_viewport()
    expect(keyed(page, "bin-words").locator("mark").first).to_be_in_viewport()
    listed = keyed(page, "bin-words").inner_text()
    for name in ("Data", "Gradients"):
        page.get_by_role("link", name=name, exact=True).click()
        expect(page.locator("h1")).to_have_text(name)
        settle(page)
    visit(page, page.url)
    expect(heading).to_be_visible()
    expect(keyed(page, "bin-words")).to_have_text(listed, use_inner_text=True)
