"""The terms that a reconstruction task recovers."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from absalab.data.example import Example
from absalab.plots import palette
from absalab.plots.markup import for_chart
from absalab.views.multitask import RecoveredTerms
from absalab_ui.renderers.base import render
from absalab_ui.shared import charts


def terms_figure(view: RecoveredTerms) -> go.Figure:
    figure = go.Figure()
    for name, own, colour, pattern in (
        ("in the sentence", view.in_sentence, palette.ACCENT, ""),
        ("not in it", ~view.in_sentence, palette.MUTED, "/"),
    ):
        figure.add_bar(
            name=name,
            x=np.flatnonzero(own),
            y=view.probabilities[own],
            marker={"color": colour, "pattern_shape": pattern},
            texttemplate="%{y:.0%}",
            textposition="outside",
            hovertemplate="%{y:.1%}<extra></extra>",
        )
    return figure.update_layout(
        xaxis={"tickvals": list(range(len(view.terms))), "ticktext": list(map(for_chart, view.terms))},
        yaxis={"title": "probability", "tickformat": ".0%", "range": [0, 1.15], "dtick": 0.5},
        barmode="overlay",
        showlegend=True,
        height=250,
    )


@render.register
def _terms(view: RecoveredTerms, example: Example, key: str, caption: str) -> None:
    columns = {"word": view.terms, "probability": view.probabilities, "in_sentence": view.in_sentence}
    charts.show(terms_figure(view), pd.DataFrame(columns), key, caption)
