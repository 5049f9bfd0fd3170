"""The slider over training, and its play button."""

import time

import streamlit as st

from absalab_ui.gradients.recording import WINDOW
from absalab_ui.state import IN_URL

_SECONDS_A_FRAME = 0.45


def progress_slider() -> int:
    """How far through training to look, in percent."""
    state = st.session_state
    if state.pop("advance", False) and state.get("playing"):
        state.at = min(state.at + WINDOW, 100)
        state.playing = state.at < 100
    with st.container(horizontal=True, vertical_alignment="center", gap="medium", wrap=False):
        playing = state.get("playing", False)
        st.button(
            "Pause" if playing else "Play",
            icon=":material/pause:" if playing else ":material/play_arrow:",
            key="play",
            type="primary",
            on_click=_toggle,
            width=100,
        )
        return st.slider("Training", WINDOW, 100, 100, WINDOW, format="%d%%", key="at", **IN_URL)


def is_playing() -> bool:
    return bool(st.session_state.get("playing"))


def next_frame() -> None:
    """Call once the frame is drawn."""
    if is_playing():
        time.sleep(_SECONDS_A_FRAME)
        st.session_state.advance = True
        st.rerun()


def _toggle() -> None:
    st.session_state.playing = not is_playing()
    if is_playing() and st.session_state.at == 100:
        st.session_state.at = WINDOW
