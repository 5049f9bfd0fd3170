"""Putting a click's result where the user is looking."""

import re
from uuid import uuid4

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

_WANTED = "result to reveal"


def beside(key: str, widths: tuple[float, float] = (1, 1)) -> tuple[DeltaGenerator, DeltaGenerator]:
    """A column for what is clicked, and one for the result, which stays in the window as the first scrolls.

    On a phone the result lies below. So give `key` to `charts.show` as its `result`, or to `reveal`.
    """
    clicked, result = st.columns(widths, gap="large")
    return clicked, result.container(key=f"beside {key}").container(key=key)


def reveal(key: str) -> None:
    """From a callback: scrolls to the element with this key, if it is drawn outside the window."""
    st.session_state[_WANTED] = key


def scroll_as_asked() -> None:
    if key := st.session_state.pop(_WANTED, ""):
        css_class = "st-key-" + re.sub(r"[^a-zA-Z0-9_-]", "-", key)
        # A browser runs a script again only if its text is new.
        st.html(f"<script>bringIntoView('{css_class}') // {uuid4()}</script>", unsafe_allow_javascript=True)
