"""The figures of the map of losses."""

from math import log10

import pandas as pd
import plotly.graph_objects as go

from absalab.analysis.gradient_summary import BINS, KINDS
from absalab.analysis.loss_names import loss_title
from absalab.plots import palette
from absalab.plots.frame import outline

_LOOKS = {"supported": (palette.ACCENT, "▲ "), "contradicted": (palette.RIVAL, "▼ ")}
_KIND_COLOURS = dict(zip(KINDS, (palette.MUTED, palette.ACCENT, palette.RIVAL), strict=True))


def gain_grid(gains: pd.DataFrame, is_chosen: pd.Series) -> go.Figure:
    """A row for each condition and a column for each loss. A click gives the two."""
    losses = list(gains.loss.unique())
    looks = [_LOOKS.get(verdict, (palette.MUTED, "")) for verdict in gains.verdict]
    labels = [  # as annotations, which take the theme's colour of text
        {
            "x": losses.index(cell.loss),
            "y": cell.condition,
            "text": f"<b>{sign}{cell.gain:+z.1f}</b><br>{cell.low:+.1f} to {cell.high:+.1f}",
            "showarrow": False,
            "font": {"size": 12},
        }
        for cell, (_, sign) in zip(gains.itertuples(), looks, strict=True)
    ]
    cells = go.Bar(  # bars, since a heat map takes no clicks
        orientation="h",
        y=gains.condition,
        x=[0.96] * len(gains),
        base=gains.loss.map(losses.index) - 0.48,
        width=0.92,
        marker={
            "color": [palette.translucent(colour, 0.45 if sign else 0.15) for colour, sign in looks],
            "line": outline(is_chosen),
        },
        customdata=gains[["condition", "loss"]],
        hoverinfo="none",
    )
    rows = gains.drop_duplicates("condition")
    row_names = rows["training data"].str.replace(r"(: | of the )", r"\1<br>", n=1, regex=True)
    return go.Figure(cells).update_layout(
        barmode="overlay",
        annotations=labels,
        height=70 + 58 * len(rows),
        xaxis={
            "side": "top",
            "tickvals": list(range(len(losses))),
            "ticktext": [loss_title(loss) for loss in losses],
            "showgrid": False,
            "zeroline": False,
        },
        yaxis={"autorange": "reversed", "tickvals": rows.condition, "ticktext": row_names},
    )


def histogram(cells: pd.DataFrame, loss: str, beside: pd.DataFrame) -> go.Figure:
    """The words of each kind in each bin of g, and the share of the gradient that the bin sends.

    The axes also have room for the cells `beside`, so that the two figures can be compared.
    """
    most_words = max(side["count"].max() for side in (cells, beside))
    largest_share = max(side.groupby("bin").gradient.sum().max() for side in (cells, beside))
    figure = go.Figure()
    for kind, pattern in zip(KINDS, palette.PATTERNS, strict=False):
        of_kind = cells[cells.kind == kind]
        figure.add_bar(
            name=kind,
            x=(of_kind.bin + 0.5) / BINS,
            y=of_kind["count"],
            marker={"color": _KIND_COLOURS[kind], "pattern": {"shape": pattern, "fillmode": "overlay"}},
            hovertemplate="%{y:,.0f}",
        )
    shares = cells.groupby("bin").gradient.sum()
    figure.add_scatter(
        name="share of the gradient",
        x=(shares.index + 0.5) / BINS,
        y=shares,
        yaxis="y2",
        line={"color": palette.FIFTH, "width": 3},
        hovertemplate="%{y:.0%}",
    )
    return figure.update_layout(
        height=230,
        hovermode="x unified",
        xaxis={"title": f"gradient norm g = 1 − p, under {loss_title(loss)}", "range": [0, 1]},
        yaxis={"title": "words", "type": "log", "dtick": 1, "range": [0, log10(most_words) + 0.3]},
        yaxis2={
            "overlaying": "y",
            "side": "right",
            "tickformat": ".0%",
            "tickmode": "auto",
            "range": [0, 1.1 * largest_share],
            "showgrid": False,
        },
    )
