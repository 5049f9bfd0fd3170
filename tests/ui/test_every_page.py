"""What must hold on every page. The tests find the pages, controls and charts by themselves."""

import re

import pytest

import touring
from absalab.runs.store import list_runs
from browser import expect, settle
from touring import FIELDS, PAGES, SWITCHES, address, eventually, open_address, screen

pytestmark = [pytest.mark.browser, pytest.mark.slow, pytest.mark.parametrize("name", PAGES)]
# Choices that mean the same for any run and sentence.
LASTING = {"claim", "method", "bin", "g", "label", "side", "set"}


@pytest.fixture(scope="module")
def page(chromium, site):
    with touring.lasting_tab(chromium, site, viewport={"width": 1280, "height": 800}) as page:
        yield page


@pytest.fixture(scope="module")
def phone(chromium, site):
    with touring.lasting_tab(chromium, site, viewport={"width": 390, "height": 800}, has_touch=True) as page:
        yield page


def expect_screen(page, wanted, after):
    settle(page)
    assert eventually(page, lambda: screen(page), lambda seen: seen == wanted) == wanted, f"after {after}"


def stem(key):
    """Some controls get a new key with each value, which then follows the sentence's hash."""
    return re.sub(r"-+\d{10,}.*", "", key or "")


def change_each(page, kinds):
    """Returns the controls that left the address as it was."""
    done, silent = set(), []
    while waiting := [found for found in touring.controls(page, kinds) if stem(found[1]) not in done]:
        kind, key = waiting[0]
        assert key, f"a {kind} has no key"
        done.add(stem(key))
        before = page.url
        if touring.change(page, kind, key) and eventually(page, lambda: page.url, before.__ne__, 5) == before:
            silent.append(key)
        if kinds == SWITCHES and len(done) == 2:  # a switch may open a whole new view
            break
    return silent


def click_some_mark(page, chart, skipping=None):
    """Clicks until a mark changes the address, as one of them may be chosen already. Returns that mark."""
    marks = [mark for mark in touring.marks(page, chart) if mark != skipping]
    for mark in dict.fromkeys([marks[len(marks) // 2], marks[0], marks[-1]]):
        before, said = page.url, touring.prose(page)
        touring.click(page, chart, mark)
        if page.url != before and touring.prose(page) != said:
            news = eventually(page, lambda said=said: touring.prose(page, in_window=True) - said, bool, 5)
            assert news or touring.prose(page) < said, f"the answer to {chart['file']} is outside the window"
            return mark
    pytest.fail(f"{chart['file']} does not answer a click")


def clickable_charts(page):
    return [chart for chart in touring.charts(page) if chart["takes_clicks"]]


def test_what_is_on_screen_comes_back(page, name):
    open_address(page, name)
    assert not change_each(page, FIELDS), "these are not in the address"
    for chart in clickable_charts(page)[:1]:
        click_some_mark(page, chart)
    shown = screen(page)
    page.reload()
    expect_screen(page, shown, "a reload")
    touring.go_by_sidebar(page, "analyse" if name == "learn" else "learn")
    page.go_back()
    expect_screen(page, shown, "another page, and Back")
    assert not change_each(page, SWITCHES), "these are not in the address"


def test_every_click_answers_in_view_and_ends_with_what_it_was_made_on(page, name):
    open_address(page, name)
    if name != "playground":  # its points are drawn on the spot
        assert not [c["file"] for c in touring.charts(page) if not {"Run:", "Data:"} & {*c["source"].split()}]
    if not (charts := clickable_charts(page)):
        return

    first = click_some_mark(page, charts[0])
    chosen = address(page)
    for chart in charts[1:] or charts:
        click_some_mark(page, chart, skipping=first)
    before = page.url
    touring.click(page, charts[0], first)
    is_still_chosen = chosen.items() <= address(page).items()
    assert page.url != before or is_still_chosen, "a second click on a mark does nothing"

    clicked = set(address(page))
    boxes = touring.controls(page, ["stTextArea"])[:1] + touring.controls(page, ["stSelectbox"])[:1]
    changed = [touring.change(page, *control) for control in boxes]
    if all(changed):
        assert clicked & set(address(page)) <= LASTING


def test_a_mistake_is_named_and_the_page_goes_on(page, name):
    open_address(page, name)
    drawn = len(touring.charts(page))
    found = touring.controls(page, FIELDS + SWITCHES)
    keys = [key.removeprefix("st-key-") for kind, key in found if kind != "stTextArea"]
    runs = {run.name for run in list_runs()}
    run_pickers = [
        key.removeprefix("st-key-")
        for _, key in touring.controls(page, ["stSelectbox"])
        if page.locator(f".{key}").get_by_role("combobox").input_value() in runs and key != "st-key-recipe"
    ]
    for _, key in touring.controls(page, ["stTextArea"]):
        box = page.locator(f".{key}").get_by_role("textbox")
        box.fill("")
        box.blur()
        settle(page)
        assert len(touring.charts(page)) >= drawn, f"emptying {key} blanks the page"

    nonsense = {key: f"no-{key}" for key in [*keys, *LASTING, "aspect", "cases", "struck", "edge", "word"]}
    open_address(page, name, **nonsense | {"text": "I went there."})
    for key in run_pickers:
        expect(page.get_by_text(f"“no-{key}” is not on this machine")).to_be_visible()
    assert not page.get_by_test_id("stAlertContentError").all_inner_texts()
    expect(page.get_by_role("button", name="Other words")).to_have_count(0)  # no word is taken for an aspect


def test_it_fits_a_phone(phone, name):
    open_address(phone, name)
    main = phone.get_by_test_id("stMain")
    assert main.evaluate("main => main.scrollWidth - main.clientWidth") <= 0
    assert all(plot.bounding_box()["width"] > 280 for plot in phone.locator(".js-plotly-plot:visible").all())
    assert not touring.overprints(phone)
