"""Errors, Compare, Stress, Attention and Data say only what is so."""

import re
import shutil
from xml.etree import ElementTree

import pytest

import touring
from absalab.paths import home
from browser import choose, expect, keyed, settle
from touring import address, open_address

pytestmark = [pytest.mark.browser, pytest.mark.slow]
LONG = (
    "The pasta was wonderful and the wine list was long, but the waiter ignored us all evening, the music "
    "was far too loud for anyone at our table to talk, and the dessert, when it finally came after nearly "
    "an hour of waiting, was cold and rather dry."
)


@pytest.fixture(scope="module")
def page(chromium, site):
    with touring.lasting_tab(chromium, site, viewport={"width": 1280, "height": 800}) as page:
        yield page


def press(page, name, within=None):
    (within or page).get_by_role("button", name=name, exact=True).first.click()
    settle(page)


def test_why_explains_the_run_that_erred_and_back_returns_to_the_error(page):
    open_address(page, "errors", judged="atae-lstm", scored="dev", question="Find terms and their polarity")
    expect(page.get_by_text("so analyser finds them for it")).to_be_visible()
    for outcome, culprit in (("wrong polarity", "atae-lstm"), ("missed", "analyser")):
        open_address(page, "errors", **address(page) | {"cases": f"outcome {outcome}"})
        listed = keyed(page, "cases").inner_text()
        press(page, "Why?")
        expect(keyed(page, "attention_run").get_by_role("combobox")).to_have_value(culprit)
        page.go_back()
        expect(keyed(page, "cases")).to_have_text(listed, use_inner_text=True)


def test_a_question_stays_on_the_page_that_asked_it(page):
    open_address(page, "errors")
    choose(page, "question", "Find terms")
    touring.go_by_sidebar(page, "compare")
    expect(keyed(page, "question").get_by_role("combobox")).to_have_value("Find terms and their polarity")
    touring.go_by_sidebar(page, "errors")
    expect(keyed(page, "question").get_by_role("combobox")).to_have_value("Find terms")


def test_a_downloaded_figure_names_its_run_and_data(page):
    open_address(page, "errors")
    keyed(page, "outcome").hover()
    with page.expect_download() as download:
        keyed(page, "outcome").locator(".modebar-btn").first.click()
    lines = ElementTree.parse(download.value.path()).getroot().findall("{*}text")
    assert re.search(r"Run: analyser .* Data: sample, test", " ".join(line.text for line in lines))


def test_a_pin_is_seen_at_once_and_after_a_reload(page):
    shutil.rmtree(home() / "pins", ignore_errors=True)
    open_address(page, "compare")
    page.get_by_role("button", name="Pin", exact=True).first.dblclick()
    expect(page.get_by_text("Pinned cases (1)")).to_be_in_viewport()
    press(page, "Open", keyed(page, "list cases"))
    expect(keyed(page, "opened")).to_be_in_viewport()
    page.reload()
    press(page, "Remove")
    expect(page.get_by_text("Pinned cases (0)")).to_be_visible()


def test_a_truth_belongs_to_its_sentence(page):
    open_address(page, "stress", text="The pizza was good.", truth="positive")
    expect(keyed(page, "original")).to_contain_text("✓ Right")
    keyed(page, "text").get_by_role("textbox").fill("I don't think the pizza was good.")
    expect(page.get_by_text("Ctrl+Enter")).to_be_hidden()
    press(page, "Apply")
    expect(keyed(page, "original")).to_contain_text("don't think")
    expect(page.get_by_text(re.compile("✓|✗"))).to_have_count(0)


def test_attention_is_legible_for_fifty_words_and_five_aspects(page):
    open_address(page, "attention", text=LONG)
    assert keyed(page, "explanation-1").locator(".ytick").count() >= 50
    assert not touring.overprints(page)
    touring.click(page, touring.charts(page)[0], 48)
    expect(page.get_by_text("goes from").first).to_be_in_viewport()


def test_with_no_aspect_found_a_word_is_judged_only_when_chosen(page):
    open_address(page, "attention", text="I went there.")
    assert not touring.charts(page)
    page.locator("button", has_text="there").click()
    expect(page.get_by_role("heading", name="there:")).to_be_visible()


def test_data_speaks_of_o_only_where_there_is_one(page):
    open_address(page, "data")
    expect(page.get_by_text("O is a word outside").first).to_be_visible()
    choose(page, "count", "Terms")
    assert not re.search(r"\bO\b", page.get_by_test_id("stMain").inner_text())
