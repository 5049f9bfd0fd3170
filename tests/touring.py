"""Finding a page's controls and charts in the browser, using them, and reading what is on screen."""

import re
import time
from contextlib import contextmanager
from urllib.parse import parse_qs, urlencode, urlsplit

from absalab.data.corpora import SAMPLE, corpus_names
from absalab.paths import BUNDLE
from absalab.runs.store import LARGE_ANALYSER, MULTILINGUAL_ANALYSER
from browser import PATIENCE, click_mark, expect, settle, visit

PAGES = [script.stem.partition("_")[2] for script in sorted((BUNDLE / "pages").glob("[0-9]*.py"))]
SENTENCE = "The screen is sharp, but the battery drains fast."
FIELDS = ("stSelectbox", "stMultiSelect", "stRadio", "stCheckbox", "stSlider", "stTextArea", "stTextInput")
SWITCHES = ("stButtonGroup", "stPagination")
_DOWNLOADS = {LARGE_ANALYSER, MULTILINGUAL_ANALYSER, *corpus_names()} - {SAMPLE}

_STILL = """
const sheet = new CSSStyleSheet();
sheet.replaceSync("* { animation-duration: 0s !important; animation-iteration-count: 1 !important; }");
document.adoptedStyleSheets = [sheet];
"""
_OPEN = """address => {
  History.prototype.pushState.call(history, {}, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}"""
_PRELUDE = r"""
const main = document.querySelector("[data-testid=stMain]");
const all = selector => [...main.querySelectorAll(selector)];
const visible = selector => all(selector).filter(element => element.checkVisibility());
const keyOf = element => element.closest(".stElementContainer").className.match(/st-key-\S+/)?.[0];
"""
_CONTROLS = """
return visible(argument.map(kind => `[data-testid=${kind}]`).join())
  .filter(control => !control.querySelector("textarea:disabled, input:disabled"))
  .map(control => [control.dataset.testid, keyOf(control)]);
"""
_CHARTS = """return visible(".js-plotly-plot").map(plot => ({...plot.layout.meta, key: keyOf(plot)}));"""
_SCREEN = r"""
const inputs = all("textarea, input:not([type=file])");
const values = inputs.map(input => /radio|checkbox/.test(input.type) ? input.checked : input.value);
const pressed = all("[aria-checked=true], [aria-pressed=true], [aria-current]").map(one => one.innerText);
return [...main.innerText.split("\n").filter(line => line.trim()), ...values, ...pressed].map(String);
"""
_PROSE = """
const isInWindow = box => box.bottom > 60 && box.top < innerHeight - 10;
return visible("p, li, h2, h3, .sentence, .aside")
  .filter(part => !argument || isInWindow(part.getBoundingClientRect()))
  .map(part => part.innerText);
"""
# Slanted labels are left out, since their boxes overlap where their letters do not.
_OVERPRINTS = """
const isSlanted = text => Math.abs(text.getScreenCTM().a * text.getScreenCTM().b) > 0.01;
const shared = (a, b, low, high) => Math.min(a[high], b[high]) - Math.max(a[low], b[low]);
return visible(".js-plotly-plot").flatMap(plot => {
  const labels = [...plot.querySelectorAll("svg.main-svg text")]
    .filter(text => text.textContent.trim() && !isSlanted(text))
    .map(text => [text.textContent, text.getBoundingClientRect()]);
  return labels.flatMap(([text, a], index) => labels.slice(index + 1)
    .filter(([, b]) => shared(a, b, "left", "right") > 4 && shared(a, b, "top", "bottom") > 4)
    .map(([other]) => `${plot.layout.meta.file}: ${text} / ${other}`));
});
"""


@contextmanager
def lasting_tab(chromium, site, **device):
    """One tab for many tests, since loading the dashboard's scripts takes longer than drawing a page."""
    with chromium.new_context(**device) as context:
        context.set_default_timeout(PATIENCE)
        context.add_init_script(_STILL)
        page = context.new_page()
        visit(page, f"{site}/data")
        yield page


def open_address(page, name, **choices):
    """As Back does, which takes every choice from the address."""
    path = "" if name == PAGES[0] else name
    page.evaluate(_OPEN, f"/{path}?{urlencode(choices, doseq=True)}".removesuffix("?"))
    _await_page(page, name)
    page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")


def address(page):
    return parse_qs(urlsplit(page.url).query, keep_blank_values=True)


def controls(page, kinds):
    """From the top: each one's kind, and the class that its key gives it."""
    return [tuple(found) for found in _run(page, _CONTROLS, kinds)]


def charts(page):
    """What charts.show says of each, and the class that its key gives it."""
    expect(page.locator(".stPlotlyChart:visible:not(:has(.main-svg))")).to_have_count(0)
    return _run(page, _CHARTS)


def screen(page):
    """Every line of text, and the value of every control."""
    charts(page)
    return _run(page, _SCREEN)


def prose(page, in_window=False):
    return set(_run(page, _PROSE, in_window))


def overprints(page):
    charts(page)
    return _run(page, _OVERPRINTS)


def eventually(page, read, holds, seconds=10):
    """The last reading, which is the first that `holds` unless time runs out."""
    deadline = time.monotonic() + seconds
    while not holds(reading := read()) and time.monotonic() < deadline:
        page.wait_for_timeout(200)
    return reading


def go_by_sidebar(page, name):
    _link(page, name).click()
    _await_page(page, name)


def change(page, kind, key):
    """Gives the control another value, as a user would. False if it has none."""
    control = page.locator(f".{key}")
    control.evaluate("control => control.scrollIntoView({block: 'center'})")  # clear of the header
    page.wait_for_timeout(200)  # a list that opens during a scroll shuts again
    if kind in ("stSelectbox", "stMultiSelect"):
        has_other = _choose_other(page, control)
    elif kind in ("stTextArea", "stTextInput"):
        has_other = True
        control.get_by_role("textbox").fill(SENTENCE if kind == "stTextArea" else "fine")
        control.get_by_role("textbox").blur()
    elif kind == "stSlider":
        has_other = True
        thumb = control.get_by_role("slider").first
        at_top = thumb.evaluate("thumb => thumb.value === thumb.max")
        thumb.press("ArrowLeft" if at_top else "ArrowRight")
    else:
        others = control.locator(
            {
                "stRadio": "label:has(input:not(:checked))",
                "stCheckbox": "label",
                "stButtonGroup": "button:is([aria-checked=false], [aria-pressed=false])",
                "stPagination": "button:enabled:text-is('2')",
            }[kind]
        )
        has_other = others.count() > 0
        if has_other:
            others.first.click()
    settle(page)
    return has_other


def marks(page, chart):
    """The numbers of the marks that are large enough to click."""
    sizes = _points(page, chart).evaluate_all("points => points.map(point => point.getBoundingClientRect())")
    return [number for number, box in enumerate(sizes) if min(box["width"], box["height"]) > 2]


def click(page, chart, mark):
    point = _points(page, chart).nth(mark)
    point.evaluate("point => point.scrollIntoView({block: 'center'})")
    click_mark(page, point)


def _run(page, script, argument=None):
    return page.evaluate(f"argument => {{{_PRELUDE}{script}}}", argument)


def _link(page, name):
    return page.get_by_test_id("stSidebarNavLink").nth(PAGES.index(name))


def _await_page(page, name):
    expect(_link(page, name)).to_have_attribute("aria-current", "page")
    settle(page)


def _points(page, chart):
    return page.locator(f".{chart['key']} .cartesianlayer .point")


def _choose_other(page, control):
    box = control.locator("[role=combobox]")
    shown = {box.input_value(), *control.inner_text().split("\n")}
    box.click()
    options = page.locator("[role=option]")
    expect(options.first).to_be_visible()
    listed = options.all_inner_texts()
    names = [name for name in listed if not re.match("Select all|No results", name)]
    others = [name for name in names if name not in shown | _DOWNLOADS]
    if others:
        options.nth(listed.index(others[0])).click()
    box.blur()
    return bool(others)
