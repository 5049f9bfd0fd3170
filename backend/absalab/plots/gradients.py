"""Figures of gradient norms, from tables. `gradient_runs.py` makes those tables of a run."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from absalab.analysis.gradients import LOSSES
from absalab.analysis.loss_names import loss_title
from absalab.plots import palette
from absalab.plots.markup import for_chart

WHAT_IF = "what if"  # begins the name of whatever a run was not trained with
_POSITION_PATTERNS = {"B": "/", "I": "-", "E": "\\", "S": ""}
_FLOOR = 0.4  # where the log axis starts, so that a count of 1 has a height
_G_AXIS = {"title": {"text": "gradient norm g = 1 − p"}, "range": [0, 1], "dtick": 0.2}
_LOG_AXIS = {"type": "log", "dtick": 1}
_HISTOGRAM_LAYOUT = {
    "barmode": "stack",
    "hovermode": "x unified",
    "margin": {"t": 30, "b": 10, "l": 56, "r": 50},
    "legend": {"orientation": "h", "traceorder": "normal", "x": 0, "y": 1.01, "yanchor": "bottom"},
    "xaxis": _G_AXIS,
    "yaxis2": {
        **_LOG_AXIS,
        "title": {"text": "weight (log scale)", "standoff": 6},
        "range": [-2.2, 2.4],
        "overlaying": "y",
        "side": "right",
        "showgrid": False,
    },
}


def bin_name(bin: int, bins: int) -> str:
    return f"{bin / bins:.3g}–{(bin + 1) / bins:.3g}"


def histogram(
    counts: pd.DataFrame, weights: Mapping[str, pd.Series], bins: int, units: str, height: int = 400
) -> go.Figure:
    """`counts` has a row a bin and a column a label; each of `weights` is a curve over the bins."""
    counts = counts.reindex(range(bins), fill_value=0)
    centres = (np.arange(bins) + 0.5) / bins
    heights = _stacked_in_proportion(counts)
    bars = [
        {
            "type": "bar",
            "name": for_chart(label),
            "x": centres,
            "y": heights[label].to_numpy(),
            "width": 0.94 / bins,
            "marker": {
                "color": palette.colour(label),
                "pattern": {"shape": _pattern(label), "solidity": 0.15, "fillmode": "overlay"},
            },
            "customdata": [[bin, count] for bin, count in counts[label].items()],
            "hovertemplate": "%{customdata[1]:,}",
        }
        for label in counts
    ]
    curves = [
        {
            "type": "scatter",
            "name": for_chart(name),
            "x": centres,
            "y": curve.reindex(range(bins)).to_numpy(),
            "yaxis": "y2",
            "mode": "lines+markers",
            "connectgaps": True,
            "line": _curve_style(name),
            "marker": {"size": 9, "line": {"width": 1, "color": "white"}},
            "customdata": [[bin] for bin in range(bins)],
            "hovertemplate": "%{y:.3g}",
        }
        for name, curve in weights.items()
    ]
    decades = np.ceil(np.log10(max(counts.to_numpy().sum(), 10)) * 2) / 2  # steady as the slider moves
    count_axis = {
        **_LOG_AXIS,
        "title": {"text": f"{units} (log scale)", "standoff": 6},
        "tickformat": "~s",
        "range": [np.log10(_FLOOR), decades],
    }
    # Validation is most of a figure's cost, and the slider waits. A test validates it instead.
    return go.Figure(
        bars + curves, {**_HISTOGRAM_LAYOUT, "yaxis": count_axis, "height": height}, _validate=False
    )


def _curve_style(name: str) -> dict[str, object]:
    colour = palette.ACCENT if "GHM" in name.replace(",", "").split() else palette.RIVAL
    return {"color": colour, "dash": "dot" if name.startswith(WHAT_IF) else "solid", "width": 3}


def _pattern(label: str) -> str:
    return _POSITION_PATTERNS[label[0]] if label[1:2] == "-" else palette.pattern(label)


def shares(table: pd.DataFrame, names: Sequence[str], title: str, trained_with: str) -> go.Figure:
    """For each row of `table`, a solid bar for `trained`, and a pale one for each loss among its columns.

    A click gives the row's index.
    """
    looks: dict[str, tuple[str, Mapping[str, object]]] = {
        "trained": ("as trained", {"color": palette.loss_colour(trained_with)})
    }
    for loss, shape in zip(LOSSES, palette.PATTERNS[1:], strict=True):
        if loss in table:
            pattern = {"shape": shape, "fgcolor": palette.LOSSES[loss], "fillmode": "overlay"}
            pale = {"color": palette.translucent(palette.LOSSES[loss], 0.3), "pattern": pattern}
            looks[loss] = (f"{WHAT_IF}: {loss_title(loss)}", pale)
    figure = go.Figure()
    for column, (name, marker) in looks.items():
        figure.add_bar(
            name=name,
            x=[for_chart(name) for name in names],
            y=table[column],
            marker=marker,
            customdata=[[index] for index in table.index],
            hovertemplate="%{y:.1%}",
        )
    return figure.update_layout(
        hovermode="x unified",
        height=300,
        xaxis={"title": title, "type": "category"},
        yaxis={"title": "share of the gradient", "tickformat": ".0%"},
    )


def planted(counts: pd.DataFrame, bins: int) -> go.Figure:
    """`counts` has a row a bin, and a column for each kind of label. Each is drawn as its own shares."""
    figure = go.Figure()
    for kind, colour, shape in zip(counts, (palette.MUTED, palette.RIVAL), palette.PATTERNS, strict=False):
        figure.add_bar(
            name=kind,
            x=(counts.index + 0.5) / bins,
            y=counts[kind] / counts[kind].sum(),
            marker={"color": colour, "pattern": {"shape": shape, "fillmode": "overlay"}},
            customdata=[[bin, count] for bin, count in counts[kind].items()],
            hovertemplate="%{y:.1%} (%{customdata[1]:,})",
        )
    return figure.update_layout(
        hovermode="x unified",
        height=300,
        xaxis=_G_AXIS,
        yaxis={"title": "share of these labels", "tickformat": ".0%"},
    )


def trajectories(visits: pd.DataFrame) -> go.Figure:
    """One target's `g` by `step`, a line for each `run`."""
    figure = go.Figure()
    for (run, line), colour, dash in zip(
        visits.groupby("run", sort=False), palette.SERIES, palette.DASHES, strict=False
    ):
        figure.add_scatter(
            name=for_chart(run),
            x=line.step,
            y=line.g,
            mode="lines+markers",
            line={"color": colour, "dash": dash},
            customdata=line[["predicted"]],
            hovertemplate="g = %{y:.3f}, predicted %{customdata[0]}",
        )
    return figure.update_layout(
        hovermode="x unified",
        showlegend=True,
        height=220,
        xaxis_title="step",
        yaxis={"title": "g", "range": [-0.03, 1.03]},
    )


def _stacked_in_proportion(counts: pd.DataFrame) -> pd.DataFrame:
    """Parts that add up to each row's count, and on a log axis each take their share of its height.

    The counts themselves, stacked on that axis, would give most of every bar to the label at the bottom.
    """
    totals = counts.sum(axis=1).clip(lower=1)
    tops = _FLOOR * counts.cumsum(axis=1).div(totals, axis=0).rpow(totals / _FLOOR, axis=0)
    tops = tops.where(counts.cumsum(axis=1) > 0, 0)
    return tops - tops.shift(axis=1, fill_value=0)
