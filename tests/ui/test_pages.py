"""The dashboard in Chromium, with the starter runs and no benchmark data."""

import re

import pytest

from absalab.paths import BUNDLE
from browser import click_mark, expect, keyed, settle, visit

pytestmark = pytest.mark.browser
PAGES = [script.stem.partition("_")[2] for script in sorted((BUNDLE / "pages").glob("*.py"))]


@pytest.mark.parametrize("name", PAGES)
def test_a_page_opens_on_a_result(page, site, name):
    visit(page, f"{site}/{name}")
    expect(page.locator("h1")).to_have_count(1)
    expect(page.locator(".js-plotly-plot, .sentence mark").first).to_be_visible()
    assert not page.get_by_test_id("stAlertContentError").all_inner_texts()


def test_a_typed_review_is_analysed_and_follows_the_user(page, site):
    visit(page, site)
    keyed(page, "text").get_by_role("textbox").fill("The keyboard is lovely.")
    page.keyboard.press("Control+Enter")
    expect(keyed(page, "analysis").locator("mark")).to_have_text(["keyboard"])
    for name in ("Data", "Compare"):
        page.get_by_role("link", name=name, exact=True).click()
        expect(page.locator("h1")).to_have_text(name)
        settle(page)
    expect(keyed(page, "text").get_by_role("textbox")).to_have_value("The keyboard is lovely.")


def test_one_click_asks_the_large_analyser_about_the_same_review(page, site):
    visit(page, f"{site}/?text=The keyboard is lovely.")
    (ask := page.get_by_role("button", name="Ask the large analyser")).click()
    expect(page).to_have_url(re.compile("run=analyser-large"))
    expect(ask).to_have_count(0)
    expect(keyed(page, "analysis").locator("mark")).to_have_text(["keyboard"])


def test_the_formulas_appear_when_asked_for(page, site):
    visit(page, f"{site}/gradients?bin=0")
    page.get_by_text("The formulas, with these numbers").click()
    expect(page.locator(".katex-display")).to_contain_text("GHM")


def test_clicking_a_bin_shows_its_words_and_the_link_restores_them(page, site):
    visit(page, f"{site}/gradients?b=ce-laptop14")
    click_mark(page, keyed(page, "histogram-b").locator(".trace.bars").first.locator(".point").nth(2))
    for _ in range(2):
        expect(page.get_by_role("heading", name="g in 0.2–0.3")).to_be_visible()
        expect(page.get_by_text(re.compile(r"\d from ce-laptop14"))).to_be_visible()
        expect(keyed(page, "bin-words").locator(".aside").first).to_contain_text(re.compile(r"^g 0\.(2|300)"))
        visit(page, page.url)
    word = keyed(page, "bin-words").locator("[class*=st-key-word] button").nth(1)
    word.click()
    expect(page).to_have_url(re.compile("word="))
    expect(keyed(page, "trajectory").locator(".scatterlayer .trace")).to_have_count(2)


def test_play_runs_to_the_end_of_training(page, site):
    visit(page, f"{site}/gradients?at=85")
    page.get_by_role("button", name="Play").click()
    expect(page.get_by_text("Steps 666–700").first).to_be_visible()
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def test_a_bar_of_the_data_page_opens_its_sentences(page, site):
    visit(page, f"{site}/data")
    click_mark(page, keyed(page, "counts-log").locator(".point").nth(4))
    expect(page.get_by_text("S-NEG occurs")).to_be_visible()
    expect(keyed(page, "bar-sentences").locator("mark").first).to_be_visible()


def test_a_cell_of_the_confusion_matrix_opens_its_sentences(page, site):
    visit(page, f"{site}/errors")
    click_mark(page, keyed(page, "confusion").locator(".point").first)
    expect(keyed(page, "cases")).to_contain_text("Gold negative, predicted negative")
    keyed(page, "cases").get_by_role("button", name="Why?").first.click()
    expect(page.locator("h1")).to_have_text("Attention")
    expect(page).to_have_url(re.compile(r"aspect=\d+"))
    expect(keyed(page, "text").get_by_role("textbox")).not_to_have_value(re.compile("pasta was wonderful"))
