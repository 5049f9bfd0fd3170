"""A double click is one click, on the buttons whose key begins with "once".

Such a button changes what lies under the pointer, so the second click would land on a thing that the user has
not seen: the next text's Save, or the backdrop that shuts a dialog. Only the browser can tell that click from
a meant one.
"""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def guard() -> None:
    st.html(f"<script>{_SCRIPT}</script>", unsafe_allow_javascript=True)


def once(action: Callable[[], object]) -> Callable[[], None]:
    """A callback that ignores further presses until its button is drawn again, as on a slow connection."""
    pending = [action]

    def press() -> None:
        if pending:
            pending.pop()()

    return press
