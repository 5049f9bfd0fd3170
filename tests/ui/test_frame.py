"""The address, and mistakes in callbacks and fragments, in a small dashboard."""

import sys

import pytest

import browser
from browser import choose, expect, keyed, settle, visit
from touring import address

pytestmark = [pytest.mark.browser, pytest.mark.slow]
APP = """
import plotly.graph_objects as go
import pandas as pd
import streamlit as st
from absalab.errors import AbsaError
from absalab_ui.shared import charts, frame, kept, mistakes, state

def fail(where):
    raise AbsaError(f"A mistake in {where}.")

@st.fragment
def fragment():
    if st.button("Fail in a fragment"):
        fail("a fragment")

def first():
    st.title("First")
    run = kept.selectbox("Run", ["one", "two"], "run")
    kept.selectbox("Word", ["a", "b"], "word", on=run)
    st.page_link(FIRST, label="Run two", query_params={"run": "two"})
    st.button("Fail in a callback", on_click=fail, args=["a callback"])
    fragment()
    with mistakes.in_place():
        fail("a part")
    for key in ("upper", "lower"):
        bars = go.Figure(go.Bar(y=[1, 2], customdata=[[key], [key]]), {"height": 150})
        charts.show(bars, pd.DataFrame(), key, "", lambda mark: state.remember("bar", mark[0]))
    st.write(f"The end: {state.recall('bar')}")

def draw():
    global FIRST
    FIRST = st.Page(first)
    frame.show({"": [FIRST]})

app = st.App(draw, on_script_error=mistakes.catch)
"""


@pytest.fixture(scope="module")
def small_site(tmp_path_factory):
    script = tmp_path_factory.mktemp("small") / "small.py"
    script.write_text(APP)
    command = (sys.executable, "-m", "streamlit", "run", str(script))
    flags = ("--server.address=127.0.0.1", "--browser.gatherUsageStats=false")
    with browser.dashboard(*flags, command=command, port_flag="--server.port") as site:
        yield site


@pytest.mark.parametrize("where", ["a callback", "a fragment"])
def test_a_mistake_gets_one_line_and_the_page_stays(page, small_site, where):
    visit(page, f"{small_site}/?word=b")
    page.get_by_role("button", name=f"Fail in {where}").click()
    expect(page.get_by_text(f"A mistake in {where}.")).to_be_visible()
    settle(page)
    expect(page.get_by_text("A mistake in a part.")).to_be_visible()
    expect(page.get_by_text("The end")).to_be_attached()
    assert address(page) == {"word": ["b"]}


def test_a_choice_ends_with_its_owner_and_one_step_back_undoes_both(page, small_site):
    word = keyed(page, "word").get_by_role("combobox")
    visit(page, f"{small_site}/?word=b")
    choose(page, "run", "two")
    expect(word).to_have_value("a")
    assert address(page) == {"run": ["two"]}
    page.go_back()
    expect(word).to_have_value("b")
    expect(keyed(page, "run").get_by_role("combobox")).to_have_value("one")
    page.get_by_role("link", name="Run two").click()
    expect(keyed(page, "run").get_by_role("combobox")).to_have_value("two")
    expect(word).to_have_value("a")


def test_a_mark_answers_again_after_another_chart_was_clicked(page, small_site):
    visit(page, small_site)
    for key in ("upper", "lower", "upper", "lower"):
        browser.click_mark(page, keyed(page, key).locator(".point").last)
        expect(page.get_by_text(f"The end: {key}")).to_be_attached()
