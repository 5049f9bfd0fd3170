"""An awkward file, from the upload's choices to a download that lines up with it."""

import pandas as pd
import pytest
from openpyxl import Workbook, load_workbook

from browser import expect, settle, visit

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def upload(page, site, file):
    visit(page, f"{site}/?input=A+file")
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("The first rows")).to_be_visible()
    settle(page)


def pick(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()
    page.keyboard.press("Escape")
    settle(page)


def download(page, format):
    page.get_by_role("button", name="Use this file").dblclick()
    page.locator("button", has_text="Download").first.click()
    settle(page)
    pick(page, "A row for each", "review")
    pick(page, "As", format)
    with page.expect_download() as started:
        page.get_by_test_id("stDownloadButton").get_by_role("button").click()
    return started.value


def test_sheets_and_text_columns_are_chosen_and_every_row_comes_back(page, site, tmp_path):
    rows = [["id", "liked", "disliked"], [8, "The bed was soft.", "The lift was slow."], [8, None, None]]
    book = Workbook()
    for title in ("May", "June"):
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file := tmp_path / "stays.xlsx")

    upload(page, site, file)
    expect(page.get_by_text("Which column holds the reviews?")).to_be_visible()
    pick(page, "Sheets", "June")
    pick(page, "Text columns", "disliked")
    expect(page.get_by_text("4 texts in 4 rows")).to_be_visible()
    download(page, "Excel").save_as(saved := tmp_path / "back.xlsx")
    for sheet in load_workbook(saved):
        assert [list(row[:3]) for row in sheet.values] == rows
        assert dict(zip(*list(sheet.values)[:2], strict=True))["aspects in disliked"] == "lift: negative"


def test_the_encoding_and_the_header_are_chosen(page, site, tmp_path):
    (file := tmp_path / "tea.csv").write_bytes("Отзыв\nЧай остыл.\n".encode("cp1251"))
    upload(page, site, file)
    expect(page.get_by_text("was read as cp1252")).to_be_visible()
    pick(page, "Encoding", "cp1251")
    page.get_by_role("spinbutton", name="Header row").fill("1")
    page.keyboard.press("Enter")
    expect(page.get_by_text("1 text in 1 row")).to_be_visible()
    assert pd.read_csv(download(page, "CSV").path())["Отзыв"].tolist() == ["Чай остыл."]
