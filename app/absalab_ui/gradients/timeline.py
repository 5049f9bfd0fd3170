"""The slider over training, and its play button."""

import time

import streamlit as st

from absalab.analysis.recording import WINDOW
from absalab_ui.shared import kept, state

_SECONDS_A_FRAME = 0.45


def progress_slider() -> int:
    """How far through training to look, in percent."""
    with st.container(horizontal=True, vertical_alignment="center", gap="medium", wrap=False):
        st.button(
            "Pause" if is_playing() else "Play",
            icon=":material/pause:" if is_playing() else ":material/play_arrow:",
            key="play",
            type="primary",
            on_click=_toggle,
            width=100,
        )
        return kept.slider("Training", WINDOW, 100, "at", 100, step=WINDOW, format="%d%%")


def is_playing() -> bool:
    return bool(st.session_state.get("playing"))


def next_frame(percent: int) -> None:
    """Call once the frame at `percent` is drawn."""
    if is_playing():
        time.sleep(_SECONDS_A_FRAME)
        following = min(percent + WINDOW, 100)
        state.remember("at", following)
        st.session_state.playing = following < 100
        st.rerun()


def _toggle() -> None:
    st.session_state.playing = not is_playing()
    if is_playing() and state.recall_number("at", 100) >= 100:
        state.remember("at", WINDOW)
