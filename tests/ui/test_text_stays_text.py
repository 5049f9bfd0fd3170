import csv
import io

import pandas as pd
import pytest

import browser
from absalab.analysis.tables import as_latex, as_markdown
from absalab_ui.shared.charts import as_csv

MARKUP = "Fries <b>cold</b> & $5, shake *ok* at $7 <!-- meh"


def test_a_formula_stays_text_in_a_figures_data():
    written = as_csv(pd.DataFrame({"word": ["=SUM(A1)", "@soup"], "weight": [-0.5, 1]})).decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(written)))[1:] == [["'=SUM(A1)", "-0.5"], ["'@soup", "1.0"]]


def test_pinned_cases_are_escaped_for_markdown_and_latex():
    table = pd.DataFrame({"text": ["50% *off* | $5 \\ a_b\n<i>"]})
    assert as_markdown(table).splitlines()[2] == r"| 50% \*off\* \| \$5 \\ a\_b \<i\> |"
    assert r"50\% {*}off{*} \textbar{} \$5 \textbackslash{} a\_b \textless{}i\textgreater{}" in as_latex(
        table
    )


@pytest.mark.browser
def test_markup_in_a_review_is_shown_as_typed(page, site):
    browser.visit(page, site)
    browser.keyed(page, "text").get_by_role("textbox").fill(MARKUP)
    page.keyboard.press("Control+Enter")
    browser.expect(browser.keyed(page, "analysis")).to_have_text(MARKUP)
    page.get_by_text("Every word's tag").click()
    ticks = browser.keyed(page, "tags-by-word").locator("g.xtick")
    browser.expect(ticks.first).to_be_visible()
    assert "".join(ticks.all_text_contents()) == MARKUP.replace(" ", "")
