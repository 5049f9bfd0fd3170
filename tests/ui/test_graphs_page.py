"""The Graphs page with the starter runs. Parses are given, so no parser is needed."""

import re
from urllib.parse import urlencode

import numpy as np
import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from absalab.data import parsing
from absalab.errors import AbsaError
from absalab.paths import BUNDLE
from absalab.views.graphs import EdgeEdit
from absalab_ui.graphs import figures
from absalab_ui.graphs.drawings import DRAWINGS
from absalab_ui.graphs.edges import ADDED, BOTH, CUT, LATENT, TREE, Scene
from browser import click_mark, keyed, settle, visit

CHAIN = np.eye(4) + np.eye(4, k=1) + np.eye(4, k=-1)
WEIGHTS = np.array([[0, 0.6, 0.1, 0.3], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
WORDS = "Great food but the service was dreadful"
HEADS = (2, 0, 2, 5, 6, 2, 6)


@pytest.fixture
def app(home, monkeypatch):
    def chains(named, examples):
        return [parsing.Parse(tuple(max(w - 1, 0) for w in range(len(e.words))), ()) for e in examples]

    def opened(**query):
        page = AppTest.from_file(BUNDLE / "pages" / "24_graphs.py", default_timeout=180)
        page.query_params.update(query)
        return page.run()

    monkeypatch.setattr(parsing, "_run_parser", chains)
    monkeypatch.delenv("ABSALAB_DATA", raising=False)
    return opened


def said(page):
    assert not page.exception
    return " ".join(element.value for element in (*page.markdown, *page.caption, *page.info))


def test_edges_are_told_apart():
    scene = Scene(
        "abcd", CHAIN, WEIGHTS, 0.2, edits=[EdgeEdit(False, 2, 3, False), EdgeEdit(True, 1, 3, True)]
    )
    assert {(edge.latent, edge.pair): edge.look for edge in scene.edges()} == {
        (False, (0, 1)): BOTH,
        (False, (1, 2)): TREE,
        (False, (2, 3)): CUT,
        (True, (0, 1)): BOTH,
        (True, (0, 3)): LATENT,
        (True, (1, 3)): ADDED,
    }


@pytest.mark.parametrize("drawing", DRAWINGS.values())
def test_every_edge_can_be_clicked_and_words_stay_text(drawing):
    scene = Scene(["<i>", "$", "a", "a"], CHAIN, WEIGHTS, 0.2, range(1), chosen=(0, 1))
    figure = drawing(scene)
    clickable = {tuple(pair) for trace in figure.data for pair in trace.customdata or ()}
    assert clickable >= {(0, 1), (1, 2), (2, 3), (0, 3)}
    assert not re.search(r"<i>|\$", repr(figure.to_dict()))
    assert drawing(Scene(["Soup"], np.eye(1), np.eye(1))).layout.height < 400


def test_the_hardkuma_bars_add_up_to_1():
    _, table = figures.kuma(1.0, 1.0, 0.5)
    assert table.probability.tolist() == pytest.approx([1 / 12, *[1 / 24] * 20, 1 / 12])


def test_an_edit_or_another_lambda_changes_the_prediction_until_reset(app):
    page = app(text=WORDS, aspect="19:26", edits="cut-tree-4-5.cut-tree-0-9999")
    assert "→" in said(page)
    next(button for button in page.button if button.label == "Reset").click().run()
    assert "→" not in said(page)
    next(slider for slider in page.select_slider if "λ" in slider.label).set_value(1.0).run()
    before, after = re.search(r"As trained: (.*?%) → \*\*(.*?%)", said(page)).groups()
    assert before != after


@pytest.mark.parametrize(
    ("query", "remark"),
    [
        ({"text": "Soup", "drawing": "Layout"}, "One word has no edge"),
        ({"text": "Cold soup", "aspect": "0:9", "drawing": "Matrix"}, "Here that is all of them"),
        ({"text": "Nice soup. Rude staff!", "graph_view": "Two aspects"}, "weight, **"),
        ({"text": "very " * 499 + "good", "aspect": "2495:2499"}, "words 401 to 500 of 500"),
        ({"text": "Soup", "graph_view": "Kinds of graph"}, "sparse"),
        ({"graph_run": "dep-gcn"}, "As trained"),
        ({"graph_view": "Test set", "graph_rival": "dep-gcn"}, "Opinions within two edges"),
    ],
)
def test_every_section_answers_also_on_awkward_text(app, query, remark):
    assert remark in said(app(**query))


def test_the_page_passes_on_why_there_is_no_parser(app, monkeypatch):
    def missing(named, examples):
        raise AbsaError("The parser is missing.")

    monkeypatch.setattr(parsing, "_run_parser", missing)
    assert [error.message for error in app(text="Never parsed before").exception] == [
        "The parser is missing."
    ]


@pytest.mark.browser
def test_a_clicked_edge_of_ones_own_parse_shows_its_distribution_and_can_be_cut(page, site):
    rows = [
        f"{n}\t{word}\t_\t_\t_\t_\t{head}\tdep\t_\t_"
        for n, word, head in zip(range(1, 8), WORDS.split(), HEADS, strict=True)
    ]
    conllu = "\n".join([*rows, "", "# text = Bad tea", *rows[:2]]).encode()
    visit(page, f"{site}/graphs?{urlencode({'text': ' '})}")
    page.get_by_role("button", name="Your own parse").click()
    page.locator("input[type=file]").set_input_files(
        {"name": "own.conllu", "mimeType": "text/plain", "buffer": conllu}
    )
    expect(page.get_by_text(re.compile("line 10.*does not match", re.IGNORECASE))).to_be_visible()
    page.keyboard.press("Escape")
    settle(page)

    click_mark(page, keyed(page, "graphs").locator(".scatterlayer .point").first)
    first, second = re.search(r"edge=(\d)-(\d)", page.url).groups()
    expect(keyed(page, "hardkuma")).to_contain_text("exactly 0")
    page.get_by_role("button", name="Cut from tree").click()
    expect(keyed(page, "outcome")).to_contain_text("→")
    settle(page)
    expect(keyed(page, "graphs").locator(".legend")).to_contain_text("cut")
    assert f"edits=cut-tree-{first}-{second}" in page.url
