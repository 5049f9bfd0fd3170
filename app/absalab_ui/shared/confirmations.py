"""The bar at the foot of the window that says what was just saved, and undoes it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from uuid import uuid4

import streamlit as st

from absalab_ui.shared.double_clicks import once
from absalab_ui.shared.markup import literal

_KEY = "confirmation"
_QUOTED_CHARACTERS = 60
_STYLE = """<style>
[data-testid="stBottomBlockContainer"] {
  padding: 0.5rem min(3rem, 4vw); background: rgb(128 128 128 / 0.15);
}
</style>"""


@dataclass(frozen=True)
class _Confirmation:
    data: str
    message: str
    undo: Callable[[], object] | None
    id: str = field(default_factory=lambda: uuid4().hex)


def confirm(data: str, message: str, undo: Callable[[], object] | None = None) -> None:
    """Shown with this data, until the next change."""
    st.session_state[_KEY] = _Confirmation(data, message, undo)


def show_confirmation(data: str) -> None:
    latest: _Confirmation | None = st.session_state.get(_KEY)
    if latest is None or latest.data != data:
        return
    st.html(_STYLE)
    with st.bottom, st.container(horizontal=True, vertical_alignment="center", key=_KEY):
        st.markdown(f":material/check_circle: {literal(latest.message)}", width="stretch")
        if latest.undo:
            st.button("Undo", key=f"once undo {latest.id}", on_click=once(latest.undo))
        st.button(
            "Dismiss", key="once dismiss", on_click=st.session_state.pop, args=(_KEY, None), type="tertiary"
        )


def quoted(text: str) -> str:
    """Enough of a text to know it by."""
    return f"“{text}”" if len(text) <= _QUOTED_CHARACTERS else f"“{text[:_QUOTED_CHARACTERS].rstrip()}…”"
