from functools import singledispatch

import streamlit as st

from absalab.data.example import Example
from absalab.views.base import View


@singledispatch
def render(view: View, example: Example, key: str, caption: str) -> None:
    """Draws at any width, under no heading. A view with no drawing of its own is shown as data."""
    st.json(view.as_data(), expanded=False)
