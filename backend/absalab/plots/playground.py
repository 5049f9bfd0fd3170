"""The Playground's figures."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from absalab.analysis.loss_names import loss_title
from absalab.plots import gradients, palette
from absalab.plots.frame import Drawn

if TYPE_CHECKING:
    from absalab.training.playground import Frame

_CLASSES = ("common", "rare")


def boundary(frame: "Frame") -> Drawn:
    """The points, sized by their weight, and the line between the classes."""
    shades = [[0, palette.translucent(palette.MUTED, 0.04)], [1, palette.translucent(palette.POSITIVE, 0.3)]]
    contours = {"start": 0.5, "end": 0.5, "size": 1}
    plane = go.Contour(x=frame.xs, y=frame.ys, z=frame.plane, zmin=0, zmax=1, hoverinfo="skip")
    plane.update(colorscale=shades, showscale=False, contours=contours)
    plane.update(line={"color": palette.POSITIVE, "width": 2})
    figure = go.Figure(plane)
    for (label, truth), kind in frame.points.groupby(["label", "truth"]):
        figure.add_scatter(
            name=_CLASSES[label] if label == truth else f"mislabelled as {_CLASSES[label]}",
            x=kind.x,
            y=kind.y,
            mode="markers",
            marker={
                "color": palette.colour(_CLASSES[label]) if label == truth else palette.RIVAL,
                "symbol": ("circle", "diamond")[label] + ("" if label == truth else "-open"),
                "size": (6 * np.cbrt(kind.weight)).clip(3, 22),
                "line_width": 2 * (label != truth),
            },
            customdata=kind[["g", "weight"]],
            hovertemplate="g %{customdata[0]:.2f}, weight %{customdata[1]:.2f}",
        )
    figure.update_layout(
        height=400,
        legend={"itemsizing": "constant"},
        xaxis={"visible": False, "range": [frame.xs[0], frame.xs[-1]]},
        yaxis={"visible": False, "range": [frame.ys[0], frame.ys[-1]]},
    )
    return figure, frame.points


def histogram(frame: "Frame", loss: str, bins: int) -> Drawn:
    points = frame.points.assign(bin=(frame.points.g * bins).astype(int).clip(upper=bins - 1))
    counts = pd.crosstab(points.bin, points.label.map(dict(enumerate(_CLASSES))))
    weights = {f"{loss_title(loss)} weight": points.groupby("bin").weight.mean()}
    return gradients.histogram(counts, weights, bins, "points"), counts.assign(**weights).reset_index()
