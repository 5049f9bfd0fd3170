"""From a spreadsheet to a model trained on its corrections, all in the browser."""

import re

import pandas as pd
import pytest

from absalab.data.corpora import open_corpus
from absalab.data.corrections import corrections
from absalab.data.jsonl import to_line
from absalab.runs.store import open_run
from browser import choose, click_mark, expect, keyed, settle, visit

pytestmark = pytest.mark.browser


def press(page, name, within=None):
    (within or page).get_by_role("button", name=name).first.click()
    settle(page)


def pick(page, name, within=None):
    """An option of a segmented control or of pills."""
    (within or page).locator("button", has_text=re.compile(f"^(. )?{name}$")).first.click()
    settle(page)


def upload(page, site, file):
    visit(page, f"{site}/?input=A+file")
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_role("button", name="Use this file")).to_be_visible()
    settle(page)


def test_a_spreadsheet_is_analysed_labelled_and_trained_on(page, site, tmp_path):
    hotels = [e for e in open_corpus("sample").examples("train") if e.extra["domain"] == "hotel"][:40]
    codes = {"negative": "poor", "neutral": "neutral", "positive": "good"}
    rows = [(e.text, e.term(a), codes[a.polarity], "North") for e in hotels for a in e.aspects]
    rows += [
        (f"Our room had a splendid {thing}.", "", "", "South") for thing in ("balcony", "minibar", "view")
    ]
    file = tmp_path / "hotels.xlsx"
    pd.DataFrame(rows, columns=["Review", "Feature", "Rating", "Branch"]).to_excel(file, index=False)

    upload(page, site, file)
    page.get_by_role("combobox", name="“poor” means").scroll_into_view_if_needed()
    settle(page)  # a list that opens during a scroll shuts again
    page.get_by_role("combobox", name="“poor” means").click()
    page.get_by_role("option", name="negative").click()
    expect(page.get_by_text("0 skipped")).to_be_visible()
    press(page, "Use this file")
    click_mark(page, keyed(page, "most-negative").locator(".point").first)
    expect(page).to_have_url(re.compile("group="))
    expect(keyed(page, "group-reviews").locator("mark").first).to_be_visible()
    press(page, "Regroup")
    page.get_by_role("textbox", name="Name").fill("grumbles")
    press(page, "Save group")
    expect(keyed(page, "most-negative")).to_contain_text("grumbles")

    pick(page, "Label")
    pick(page, "splendid", keyed(page, "editor"))
    pick(page, "neutral", keyed(page, "new aspect"))
    press(page, "Save labels")
    expect(page.get_by_text("2 texts have no labels")).to_be_visible()
    (labelled,) = [e for e in open_corpus("my/hotels").for_scoring() if e.key in corrections("my/hotels")]
    assert ("splendid", "neutral") in [(labelled.term(a), a.polarity) for a in labelled.aspects]

    pick(page, "Download")
    with page.expect_download() as download:
        page.get_by_test_id("stDownloadButton").get_by_role("button").click()
    assert set(pd.read_csv(download.value.path()).Branch) == {"North", "South"}

    pick(page, "Label")
    press(page, "See the errors")
    choose(page, "slice", "column: Branch")
    expect(keyed(page, "part")).to_contain_text("South")
    press(page, "Correct", keyed(page, "cases"))
    press(page, "Save labels")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert len(corrections("my/hotels")) == 2

    visit(page, f"{site}/?input=A+file&file=my/hotels&section=Label")
    press(page, "Train analyser further")
    page.get_by_role("textbox", name="steps", exact=True).fill("4")
    page.keyboard.press("Enter")
    expect(page.get_by_text("--data my/hotels --from analyser steps=4")).to_be_visible()
    page.get_by_role("button", name="Train").click()
    press(page, "Did it help?")
    held_out = [e for e in open_corpus("my/hotels").examples("test") if e.exhaustive]
    expect(keyed(page, "verdict")).to_contain_text(f"on these {len(held_out)} texts")
    assert open_run("tagger-linear-hotels").info.parent == "analyser"


def test_another_tools_predictions_are_compared_and_a_case_is_exported(page, site, tmp_path):
    perfect = tmp_path / "oracle.jsonl"
    perfect.write_text("".join(to_line(example) + "\n" for example in open_corpus("sample").for_scoring()))
    upload(page, site, perfect)
    press(page, "Use this file")
    visit(page, f"{site}/compare?first=analyser&second=my/oracle")
    expect(page.get_by_test_id("stMetricValue").nth(1)).to_have_text("100.0")
    expect(keyed(page, "verdict")).to_contain_text("B is better")
    press(page, "Pin")
    with page.expect_download() as download:
        page.get_by_role("button", name="Markdown").click()
    assert "| analyser | my/oracle |" in download.value.path().read_text()
