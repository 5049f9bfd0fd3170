"""How often each aspect is praised and criticised."""

import pandas as pd
import plotly.graph_objects as go

from absalab.plots import palette
from absalab.plots.markup import for_chart


def ranking_figure(counts: pd.DataFrame, polarity: str) -> go.Figure:
    """Of `opinions.tally`. The bars of `polarity` come first."""
    figure = go.Figure()
    for name in sorted(counts, key=lambda name: name != polarity):
        figure.add_bar(
            name=f"{palette.sign(name)} {name}",
            y=list(range(len(counts))),
            x=counts[name],
            orientation="h",
            marker={
                "color": palette.colour(name),
                "pattern": {"shape": palette.pattern(name), "fillmode": "overlay", "solidity": 0.15},
            },
            customdata=[[group] for group in counts.index],
            hovertemplate="%{x:,}",
        )
    groups = {
        "tickvals": list(range(len(counts))),
        "ticktext": [for_chart(group[:24]) for group in counts.index],
    }
    return figure.update_layout(
        barmode="stack",
        hovermode="y unified",
        legend_traceorder="normal",
        xaxis_title="mentions",
        yaxis={"autorange": "reversed", **groups},
        height=130 + 26 * len(counts),
    )
