"""Points in a plane under each loss: the boundary beside the histogram of g."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from absalab_ui import caches, charts, palette
from absalab_ui.gradients.figures import LOSS_NAMES, histogram
from absalab_ui.state import IN_URL
from absalab_ui.visitors import in_turn

if TYPE_CHECKING:
    from absalab.training.playground import Frame

_CLASSES = ("common", "rare")


def show_playground() -> None:
    first, second, third = st.columns([3, 2, 2], gap="medium")
    losses = {name: loss for loss, name in LOSS_NAMES.items()}
    name = first.segmented_control(
        "Loss", list(losses), default="GHM", required=True, key="toy_loss", **IN_URL
    )
    rare = second.slider("Rare points", 2, 50, 5, format="%d%%", key="toy_rare", **IN_URL)
    hint = "This share of the rare points lose their label, and as many common points gain it."
    noise = third.slider("Wrong labels", 0, 50, 10, 5, format="%d%%", key="toy_noise", help=hint, **IN_URL)
    summary, (left, right) = st.empty(), st.columns(2, gap="medium")
    with st.expander("More: the moment of training, M, γ and the seed"):
        columns = st.columns(4, gap="medium")
        percent = columns[0].slider("Training", 10, 100, 100, 10, format="%d%%", key="toy_at", **IN_URL)
        bins = columns[1].slider("GHM's bins, M", 2, 30, 10, key="toy_bins", **IN_URL)
        gamma = columns[2].slider("Focal loss's γ", 0.0, 5.0, 2.0, 0.5, key="toy_gamma", **IN_URL)
        seed = columns[3].number_input("Seed", 0, 999, key="toy_seed", **IN_URL)

    frame, plain = (
        _play(loss, rare / 100, noise / 100, bins, gamma, seed)[percent // 10 - 1]
        for loss in (losses[name], "ce")
    )
    summary.markdown(_in_words(name, frame) + ("" if name == "CE" else f" {_in_words('CE', plain)}"))
    source = f"Made-up points, after {frame.step} steps of a network with two small layers."
    with left:
        charts.show(
            _boundary(frame), frame.points, "boundary", f"A point is as large as its weight. {source}"
        )
    with right:
        points = frame.points.assign(bin=(frame.points.g * bins).astype(int).clip(upper=bins - 1))
        counts = pd.crosstab(points.bin, points.label.map(dict(enumerate(_CLASSES))))
        weights = {f"{name} weight": points.groupby("bin").weight.mean()}
        figure = histogram(counts, weights, bins, "points")
        charts.show(figure, counts.assign(**weights).reset_index(), "toy-histogram", source)


def _in_words(loss: str, frame: "Frame") -> str:
    common, rare = frame.recall
    return (
        f"**{loss}** finds **{rare:.0%}** of new rare points, and keeps **{common:.0%}** of the common ones."
    )


def _boundary(frame: "Frame") -> go.Figure:
    from absalab.training.playground import XS, YS

    shades = [[0, palette.translucent(palette.MUTED, 0.04)], [1, palette.translucent(palette.POSITIVE, 0.3)]]
    contours = {"start": 0.5, "end": 0.5, "size": 1}
    figure = go.Figure(
        go.Contour(x=XS, y=YS, z=frame.plane, colorscale=shades, contours=contours, showscale=False)
    ).update_traces(line={"color": palette.POSITIVE, "width": 2}, hoverinfo="skip", zmin=0, zmax=1)
    for (label, truth), own in frame.points.groupby(["label", "truth"]):
        figure.add_scatter(
            name=_CLASSES[label] if label == truth else f"wrongly {_CLASSES[label]}",
            x=own.x,
            y=own.y,
            mode="markers",
            marker={
                "color": palette.colour(_CLASSES[label]) if label == truth else palette.RIVAL,
                "symbol": ("circle", "diamond")[label] + ("" if label == truth else "-open"),
                "size": (6 * np.cbrt(own.weight)).clip(3, 22),
                "line_width": 2 * (label != truth),
            },
            customdata=own[["g", "weight"]],
            hovertemplate="g %{customdata[0]:.2f}, weight %{customdata[1]:.2f}",
        )
    return figure.update_layout(
        height=400,
        legend={"itemsizing": "constant"},
        xaxis={"visible": False, "range": [XS[0], XS[-1]]},
        yaxis={"visible": False, "range": [YS[0], YS[-1]]},
    )


@st.cache_resource(max_entries=64, show_spinner="Training…")
@in_turn()
def _play(loss: str, rare: float, noise: float, bins: int, gamma: float, seed: int) -> list["Frame"]:
    with caches.LOADING:
        from absalab.models.core.settings import Training
        from absalab.training.playground import play

    return play(
        rare, Training.model_validate({"loss": loss, "noise": noise, "bins": bins, "gamma": gamma}), seed
    )
