"""The Trees page with the starter runs. The brackets come in the URL, so no parser is needed."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from browser import click_mark, keyed, settle, visit

TEXT, BRACKETS = "The soup was not good.", "((The soup) (((was not) good) .))"


@pytest.mark.browser
def test_a_click_opens_a_node_and_editing_the_brackets_changes_the_tree(page, site):
    visit(page, f"{site}/trees?{urlencode({'text': TEXT, 'brackets': BRACKETS, 'threshold': 3})}")
    expect(
        page.get_by_role("button", name="“good” leans positive; with “was not” it turns negative")
    ).to_be_visible()
    expect(page.get_by_text("2 of this text's 10 phrases stay")).to_be_visible()

    click_mark(page, keyed(page, "tree").locator(".scatterlayer .point").nth(6))  # the six words come first
    expect(page.locator(".sentence mark")).to_have_text("The soup")
    expect(keyed(page, "gates")).to_contain_text("soup (mean")
    assert "node=0%3A8" in page.url

    edit(page, "(((((The soup) was) not) good) .)")
    expect(page.get_by_text("3 of this text's 10 phrases stay")).to_be_visible()
    expect(page.get_by_role("button", name="with “The soup was not” it turns negative")).to_be_visible()


def edit(page, brackets):
    box = page.get_by_role("textbox", name="Brackets")
    box.fill(brackets)
    box.press("Control+Enter")
    settle(page)
