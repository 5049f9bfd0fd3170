"""The Stress and Explanations pages, with the starter runs."""

import json

import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from absalab_ui.shared.controls import page as script
from browser import click_mark, keyed, settle, visit


@pytest.mark.browser
def test_a_variant_can_be_edited_and_is_judged_again(page, site):
    visit(page, f"{site}/stress?stress_run=analyser")
    variant = keyed(page, "Flip its opinion")
    box = variant.get_by_role("textbox")
    expect(box).to_have_value("The pasta was awful, and the waiter ignored us all evening.")
    expect(variant).to_contain_text("A robust model flips its answer")
    expect(page.locator(".stMarkdownBadge")).to_have_count(0)  # the truth is still a guess
    keyed(page, "truth").get_by_text("positive").click()
    expect(variant).to_contain_text("Right")
    for text, said in [("The pasta was delicious.", "Wrong"), ("It was awful.", "Keep the aspect")]:
        box.fill(text)
        box.press("Control+Enter")
        expect(variant).to_contain_text(said)


@pytest.mark.browser
def test_a_bar_opens_its_methods_cases(page, site):
    visit(page, f"{site}/explanations")
    click_mark(page, keyed(page, "agreement").locator(".point").last)
    expect(keyed(page, "method").get_by_role("combobox")).to_have_value("Nearest content word")
    page.get_by_text("Is an opinion word", exact=True).click()
    settle(page)
    expect(page.locator("mark[data-note='1★']").first).to_be_visible()


def test_a_failing_arts_item_leads_to_its_sentence(home, monkeypatch):
    monkeypatch.delenv("ABSALAB_DATA", raising=False)
    rows = {
        "a": ("The soup was delicious.", "positive"),
        "a_adv1": ("The soup was terrible.", "negative"),
        "b": ("Our soup was wonderful.", "positive"),
        "b_adv1": ("Our soup was excellent.", "negative"),  # mislabelled, so that the run fails it
    }
    records = {
        key: {"sentence": text, "term": "soup", "polarity": gold, "id": key[0], "from": 4, "to": 8}
        for key, (text, gold) in rows.items()
    }
    (home / "data" / "arts").mkdir(parents=True)
    (home / "data" / "arts" / "rest_test_enriched.json").write_text(json.dumps(records))
    app = AppTest.from_file(str(script("stress")), default_timeout=180)
    app.query_params.update(stress_view="ARTS score", stress_run="analyser")
    app.run()
    assert any("100% of the original sentences, and on **50%** of whole" in one.value for one in app.markdown)
    (button,) = (one for one in app.button if one.label == "Stress this sentence")
    button.click().run()
    assert not app.exception
    assert app.radio(key="truth").value == "positive"
    assert [box.value for box in app.text_area[:2]] == ["Our soup was wonderful.", "Our soup was awful."]
