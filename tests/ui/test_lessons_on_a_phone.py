"""Every shipped lesson, worked through by taps alone on a screen 390 pixels wide."""

import re

import pytest

from absalab_ui.learn.lessons import AskBlock, TryBlock, read_lesson
from browser import PATIENCE, expect, keyed, settle, visit
from statements import LESSONS

pytestmark = [pytest.mark.browser, pytest.mark.slow]
FILES = sorted(LESSONS.glob("*.md"))
NARROWEST_PLOT = 180  # pixels between the axes
# Slanted labels are left out, since their boxes overlap where their letters do not.
OVERPRINTED = """() => [...document.querySelectorAll(".js-plotly-plot, .stHtml svg")].flatMap(figure => {
    const labels = [...figure.querySelectorAll("text")]
        .filter(text => Math.abs(text.getCTM().a * text.getCTM().b) < 0.01 && text.textContent.trim())
        .map(text => [text.textContent, text.getBoundingClientRect()]);
    const across = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left);
    const down = (a, b) => Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
    return labels.flatMap(([first, a], index) => labels.slice(index + 1)
        .filter(([, b]) => across(a, b) > 2 && down(a, b) > 6).map(([second]) => `${first} / ${second}`));
})"""
PLOT_WIDTHS = "() => [...document.querySelectorAll('.js-plotly-plot')].map(plot => plot._fullLayout._size.w)"


@pytest.fixture
def phone(chromium):
    with chromium.new_context(
        viewport={"width": 390, "height": 844}, is_mobile=True, has_touch=True
    ) as context:
        context.set_default_timeout(PATIENCE)
        yield context.new_page()


def work_through(phone, file):
    for number, block in enumerate(read_lesson(file).parts[1::2], start=1):
        if isinstance(block, AskBlock):
            keyed(phone, f"{file.stem}.{number}").locator("label").last.tap()
        elif isinstance(block, TryBlock) and block.examples:
            activity = keyed(phone, f"try-{number}")
            activity.get_by_role("button", name=block.examples[0]).tap()
            expect(activity.get_by_role("textbox")).to_have_value(block.examples[0])
    expect(phone.get_by_role("link", name="See the evidence")).to_be_attached()
    settle(phone)


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_a_lesson_is_legible_and_leads_to_the_next(phone, site, file):
    visit(phone, f"{site}/learn?lesson={file.stem}")
    work_through(phone, file)
    main = phone.get_by_test_id("stMain")
    assert not phone.get_by_test_id("stAlertContentError").all_inner_texts()
    assert "Ctrl" not in main.inner_text()
    assert main.evaluate("main => main.scrollWidth - main.clientWidth") == 0
    assert phone.evaluate(OVERPRINTED) == []
    assert [width for width in phone.evaluate(PLOT_WIDTHS) if width < NARROWEST_PLOT] == []

    main.get_by_role("link", name=re.compile("Next lesson|the first lesson")).tap()
    following = FILES[(FILES.index(file) + 1) % len(FILES)]
    expect(phone.locator("h1")).to_have_text(read_lesson(following).title)
    expect(phone.locator("h1")).to_be_in_viewport()


def test_a_typed_sentence_and_the_answers_come_back_from_the_evidence(phone, site):
    file = LESSONS / "3-layers.md"
    visit(phone, f"{site}/learn?lesson={file.stem}")
    work_through(phone, file)
    activity = keyed(phone, "try-4")
    activity.get_by_role("textbox").fill("The keyboard is lovely.")
    activity.get_by_role("button", name="Apply").tap()
    expect(activity.locator("mark")).to_have_text(["keyboard"])
    settle(phone)
    phone.get_by_role("link", name="See the evidence").tap()
    expect(phone.locator("h1")).to_have_text("Claims")
    settle(phone)
    phone.go_back()
    expect(phone.locator("h1")).to_have_text(read_lesson(file).title)
    expect(activity.locator("mark")).to_have_text(["keyboard"])
    expect(phone.get_by_role("link", name="Next lesson")).to_be_attached()
