"""How many reviews complain about, praise and mention each topic."""

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from absalab.analysis.topic_counts import SIDES
from absalab.plots import palette
from absalab.plots.markup import for_chart

_LONGEST_NAME = 24
_ROOM_FOR_LABELS = 1.3


def counts_figure(counts: pd.DataFrame) -> go.Figure:
    """Of `TopicCounts.table`, with a panel for each side. A bar's `customdata` is its topic and its side."""
    titles = [f"{palette.sign(polarity)} {side}".strip() for side, polarity in SIDES.items()]
    figure = make_subplots(1, len(SIDES), shared_yaxes=True, subplot_titles=titles, horizontal_spacing=0.03)
    rows = list(range(len(counts)))
    for column, (side, polarity) in enumerate(SIDES.items(), 1):
        figure.add_bar(
            y=rows,
            x=counts[side],
            orientation="h",
            marker_color=palette.colour(polarity) if polarity else palette.MUTED,
            texttemplate="%{x:,}",
            textposition="outside",
            unselected_textfont_color=palette.MUTED,  # Plotly would all but hide them after a click
            cliponaxis=False,
            customdata=[[topic, side] for topic in counts.index],
            hovertemplate="%{x:,} reviews<extra></extra>",
            row=1,
            col=column,
        )
        figure.update_xaxes(range=[0, _ROOM_FOR_LABELS * max(counts[side].max(), 1)], col=column)
    names = [name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…" for name in counts.index]
    figure.update_xaxes(visible=False)
    figure.update_yaxes(autorange="reversed", tickvals=rows, ticktext=list(map(for_chart, names)))
    for title, axis in zip(figure.layout.annotations, figure.select_xaxes(), strict=True):
        title.update(x=axis.domain[0], xanchor="left", font_size=15)
    return figure.update_layout(
        showlegend=False,
        hovermode="y",  # so that a click anywhere in its row reaches a short bar
        height=45 + 28 * len(counts),
        margin={"t": 30, "b": 5, "l": 10, "r": 10},
    )
