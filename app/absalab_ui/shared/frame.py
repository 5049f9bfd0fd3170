"""What surrounds every page. Each script in pages/ is one: 21_gradients.py is /gradients, in group 2."""

from pathlib import Path

import streamlit as st

from absalab.paths import BUNDLE
from absalab_ui.shared import double_clicks, in_view, mistakes, state, visitors
from absalab_ui.shared.markup import STYLE

GROUPS = {"1": "Start", "2": "Look inside", "3": "Put to the test", "4": "Data and runs"}
_SCRIPT = Path(__file__).with_name("frame.js").read_text(encoding="utf-8")


def page_scripts() -> dict[str, Path]:
    scripts = sorted((BUNDLE / "pages").glob("[0-9]*.py"))
    return {script.stem.partition("_")[2]: script for script in scripts}


def draw() -> None:
    groups: dict[str, list[st.Page]] = {}
    for name, script in page_scripts().items():
        listed = st.Page(script, title=name.replace("_", " ").capitalize(), url_path=name)
        groups.setdefault(GROUPS.get(script.name[0], "More"), []).append(listed)
    show(groups)


def show(groups: dict[str, list[st.Page]]) -> None:
    # An emoji, since a Material icon here would be fetched from another site.
    st.set_page_config(page_title="ABSA Lab", page_icon="🧪", layout="wide", initial_sidebar_state=200)
    st.html(STYLE)
    with st.container(key="unseen"):
        st.html(f"<script>{_SCRIPT}</script>", unsafe_allow_javascript=True)
        double_clicks.guard()
        visitors.receive()
        in_view.scroll_as_asked()

    page = st.navigation(groups, expanded=True)
    state.arrive(page.title)
    mistakes.report_caught()
    with mistakes.in_place():
        page.run()
