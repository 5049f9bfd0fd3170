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
from absalab.plots import graph_workings as figures
from absalab.plots.graph_scene import ADDED, CUT, FAINT, LATENT, TREE, GraphScene
from absalab.plots.graphs import DRAWINGS
from absalab.views.graphs import EdgeEdit
from browser import click_mark, keyed, settle, visit

CHAIN = np.eye(4) + np.eye(4, k=1) + np.eye(4, k=-1)
WEIGHTS = np.array([[0, 0.6, 0.1, 0.3], [0, 1, 0, 0], [0, 0, 0.9, 0.1], [0, 0, 0, 1]])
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


def press(page, label):
    return next(button for button in page.button if button.label == label).click().run()


def test_edges_are_told_apart():
    without_2_3 = CHAIN * (np.add.outer(range(4), range(4)) != 5)
    edits = [EdgeEdit(False, 2, 3, False), EdgeEdit(True, 0, 2, True), EdgeEdit(True, 1, 3, True)]
    scene = GraphScene("abcd", without_2_3, WEIGHTS, range(1), edits=edits)
    assert {(edge.latent, edge.pair): edge.look for edge in scene.edges()} == {
        (False, (0, 1)): TREE,
        (False, (1, 2)): TREE,
        (False, (2, 3)): CUT,
        (True, (0, 1)): LATENT,
        (True, (0, 2)): ADDED,
        (True, (0, 3)): LATENT,
        (True, (2, 3)): FAINT,
    }  # the model did not take the edge from 1 to 3


@pytest.mark.parametrize("drawing", ["Arcs", "Layout"])
def test_a_full_graph_is_drawn_in_full_with_a_row_for_each_word(drawing):
    figure = DRAWINGS[drawing](GraphScene(["word"] * 30, None, np.full((30, 30), 1 / 30), range(1)))
    assert sum(np.isnan(trace.x).sum() for trace in figure.data if trace.mode == "lines") == 30 * 29 // 2
    assert np.diff(sorted(label.y for label in figure.layout.annotations)).min() >= 20


@pytest.mark.parametrize("drawing", DRAWINGS.values())
def test_the_aspects_edges_and_the_tree_can_be_clicked_and_words_stay_text(drawing):
    scene = GraphScene(["<i>", "$", "a", "a"], CHAIN, WEIGHTS, range(1), chosen=(0, 1))
    figure = drawing(scene)
    clickable = {tuple(pair) for trace in figure.data for pair in trace.customdata or ()}
    assert clickable >= {(0, 1), (1, 2), (2, 3), (0, 3)}
    assert not re.search(r"<i>|\$", repr(figure.to_dict()))
    assert drawing(GraphScene(["Soup"], np.eye(1), np.eye(1))).layout.height < 400


def test_the_hardkuma_bars_add_up_to_1():
    _, table = figures.kuma(1.0, 1.0, 0.5)
    assert table.probability.tolist() == pytest.approx([1 / 12, *[1 / 24] * 20, 1 / 12])


def test_it_opens_on_our_taught_graph_beside_the_papers(app):
    opening = said(app())
    assert re.search(
        r"(?s)routed.-gcn.-taught\*\* :gray\[\(our model.*kuma.-gcn\*\* :gray\[\(from the paper", opening
    )
    assert "from “pasta” goes to “wonderful”" in opening


def test_an_edit_or_another_lambda_changes_the_prediction_until_undone(app):
    page = app(text=WORDS, aspect="19:26", graph_run="kuma-gcn", edits="cut-tree-4-5.cut-tree-0-9999")
    assert "→" in said(page)
    assert "→" not in said(press(page, "Undo all changes"))
    next(slider for slider in page.select_slider if "λ" in slider.label).set_value(1.0).run()
    before, after = re.search(r"service: \*\*(.*?)\*\* → \*\*(.*?)\*\*", said(page)).groups()
    assert before != after


@pytest.mark.parametrize(
    "change",
    [
        lambda page: page.selectbox("graph_run").select("routed-gcn"),
        lambda page: page.button_group[1].set_value(range(4, 5)),
        lambda page: page.text_area("text").input(WORDS + " too"),
    ],
    ids=["run", "aspect", "sentence"],
)
def test_a_cut_belongs_to_one_run_aspect_and_sentence(app, change):
    page = press(app(text=WORDS), "Cut from latent graph")
    assert said(page).count("→") == 1
    assert "→" not in said(change(page).run())
    assert "edits" not in page.query_params


@pytest.mark.parametrize(
    ("query", "remark"),
    [
        ({"text": "Soup", "aspect": "0:4", "drawing": "Layout"}, "one word has no edge"),
        ({"text": "Cold soup", "aspect": "0:9", "drawing": "Matrix"}, "The aspect covers every word"),
        ({"text": "Nice soup. Rude staff!", "graph_view": "Two aspects"}, "moves to other words"),
        ({"text": "very " * 499 + "good", "aspect": "2495:2499"}, "words 401 to 500 of 500"),
        ({"text": "Soup", "aspect": "0:4", "graph_view": "Kinds of graph"}, "sparse"),
        ({"graph_run": "dep-gcn", "graph_rival": "(none)"}, "This model follows the dependency tree"),
        pytest.param(
            {"graph_view": "Test set", "graph_rival": "dep-gcn"}, "so its tree is cut", marks=pytest.mark.slow
        ),
    ],
)
def test_every_section_answers_also_on_awkward_text(app, query, remark):
    assert remark in said(app(**query))


def test_nothing_is_judged_until_there_is_an_aspect(app):
    assert "%" not in said(app(text="I will be back"))


def test_the_page_passes_on_why_there_is_no_parser(app, monkeypatch):
    def missing(named, examples):
        raise AbsaError("The parser is missing.")

    monkeypatch.setattr(parsing, "_run_parser", missing)
    assert [error.message for error in app(text="Never parsed before", aspect="0:5").exception] == [
        "The parser is missing."
    ]


@pytest.mark.slow
@pytest.mark.browser
def test_a_cut_is_answered_in_view_and_a_drawn_sentence_survives_a_reload(page, site):
    page.set_viewport_size({"width": 1280, "height": 800})
    visit(page, f"{site}/graphs")
    click_mark(page, keyed(page, "graphs").locator(".scatterlayer .point").first)
    page.get_by_role("button", name="Cut from tree").first.click()
    expect(keyed(page, "outcome")).to_contain_text("→")
    expect(keyed(page, "outcome")).to_be_in_viewport(ratio=1)

    visit(page, f"{site}/graphs?graph_view=Test+set&graph_rival=(none)")
    click_mark(page, keyed(page, "hits").locator(".barlayer .point").first)
    sentence = keyed(page, "sentences behind").locator(".sentence").first.inner_text()
    page.get_by_role("button", name="Draw").first.click()
    expect(keyed(page, "text").locator("textarea")).to_have_value(sentence)
    settle(page)
    page.reload()
    expect(keyed(page, "text").locator("textarea")).to_have_value(sentence)


@pytest.mark.browser
def test_a_clicked_edge_of_ones_own_parse_shows_its_distribution_and_can_be_cut(page, site):
    rows = [
        f"{n}\t{word}\t_\t_\t_\t_\t{head}\tdep\t_\t_"
        for n, word, head in zip(range(1, 8), WORDS.split(), HEADS, strict=True)
    ]
    conllu = "\n".join([*rows, "", "# text = Bad tea", *rows[:2]]).encode()
    visit(page, f"{site}/graphs?{urlencode({'graph_run': 'kuma-gcn'})}")
    page.get_by_role("button", name="Your own parse").click()
    page.locator("input[type=file]").set_input_files(
        {"name": "own.conllu", "mimeType": "text/plain", "buffer": conllu}
    )
    expect(page.get_by_text(re.compile("line 10.*does not match", re.IGNORECASE))).to_be_visible()
    page.keyboard.press("Escape")
    settle(page)

    click_mark(page, keyed(page, "parsed_graphs").locator(".scatterlayer .point").first)
    first, second = re.search(r"edge=(\d)-(\d)", page.url).groups()
    page.get_by_role("button", name="Cut from tree").click()
    expect(keyed(page, "parsed_outcome")).to_contain_text("→")
    settle(page)
    assert f"edits=cut-tree-{first}-{second}" in page.url
    page.get_by_text("The chosen edge's distribution").click()
    expect(keyed(page, "parsed_hardkuma")).to_contain_text("exactly 0")
