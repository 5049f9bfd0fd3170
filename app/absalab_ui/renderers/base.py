from functools import singledispatch

import streamlit as st

from absalab.data.example import Example
from absalab.plots.markup import for_chart
from absalab.views.base import View


@singledispatch
def render(view: View, example: Example, key: str, caption: str) -> None:
    """Draws at any width, under no heading. A view with no drawing of its own is shown as data."""
    st.json(view.as_data(), expanded=False)


def word_axis(example: Example, words: range) -> dict[str, object]:
    """A Plotly axis on which word i stands at i, so that two mentions of one word stay apart."""
    labels = [for_chart(example.forms[index]) for index in words]
    return {
        "tickmode": "array",
        "tickvals": list(words),
        "ticktext": labels,
        "showgrid": False,
        "zeroline": False,
    }
