"""The Report section of Analyse, in Chromium. The reviews are model-written."""

import re

import pandas as pd
import pytest
from openpyxl import load_workbook

from absalab.data.datasets import store_dataset
from absalab.data.mapping import Mapping
from browser import choose, click_mark, expect, keyed, settle, visit

pytestmark = [pytest.mark.browser, pytest.mark.slow]
DIRTY, KIND = "The bathroom was filthy.", "The staff were wonderful."


def store_hotels():
    """Of 40 reviews a month, 2 are dirty until February and 20 from March. No day is past the 12th."""
    rows = [
        (
            f"{1 + place % 12:02}/{month:02}/2025",
            "AB"[place % 2],
            *((1, DIRTY) if place < dirty else (5, KIND)),
        )
        for month, dirty in enumerate((2, 2, 20, 20, 20), 1)
        for place in range(40)
    ]
    table = pd.DataFrame([*rows, ("", "A", 5, DIRTY)], columns=["Date", "Branch", "Stars", "Review"])
    return store_dataset(table.to_csv(index=False).encode(), "report-hotels.csv", Mapping())


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    return started.value


def test_a_date_is_asked_about_and_a_bar_opens_its_reviews(page, site, tmp_path):
    visit(page, f"{site}/?input=A+file&file={store_hotels()}&section=Report&counting=Aspects")
    expect(page.get_by_text("Until you say, nothing is broken down")).to_be_visible()
    page.get_by_text("day-first", exact=True).click()
    expect(keyed(page, "findings")).to_contain_text("rose from 5% of reviews before Mar 2025 to 50% since")
    settle(page)
    expect(page.get_by_text("1 review has no date")).to_be_visible()

    reviews = keyed(page, "bar-reviews")
    click_mark(page, keyed(page, "report-groups").locator(".point").nth(2))
    expect(reviews).to_contain_text("Complaints about “bathroom”: 20 of 40 reviews")
    page.reload()
    expect(reviews.locator(".aside").first).to_contain_text("Mar 2025")
    settle(page)
    click_mark(page, keyed(page, "report-totals").locator(".trace.bars").last.locator(".point").last)
    expect(reviews).to_contain_text("Praise of “staff”: 136 of 201 reviews")

    choose(page, "by", "Branch")
    document = download(page, "Download the report").path().read_text(encoding="utf-8")
    assert re.findall("<h2>(By .*?)</h2>", document) == ["By month", "By Stars", "By Branch"]
    download(page, "Tables for Excel").save_as(tmp_path / "tables.xlsx")
    assert list(load_workbook(tmp_path / "tables.xlsx")["Aspects"].values)[1][:3] == ("bathroom", 201, 65)
    page.get_by_text("Where stars and text disagree: 1 review").click()
    expect(page.get_by_text("line 202")).to_be_visible()


def test_the_sample_has_a_report_and_says_what_a_column_would_add(page, site):
    visit(page, f"{site}/?input=A+file&section=Report")
    expect(keyed(page, "findings")).to_contain_text("A column of dates would show")
    expect(keyed(page, "report-groups")).to_contain_text("hotel")
    expect(keyed(page, "bar-reviews").locator("mark").first).to_be_visible()
