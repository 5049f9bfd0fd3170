"""Points in a plane under each loss: the boundary beside the histogram of g."""

from typing import TYPE_CHECKING, NamedTuple

import streamlit as st

from absalab.analysis.loss_names import BUILT_IN_TITLES, loss_title
from absalab.hardware import wanted_device
from absalab.inference import pool
from absalab.plots.playground import boundary, histogram
from absalab_ui.shared import charts, kept
from absalab_ui.shared.visitors import in_turn

if TYPE_CHECKING:
    from absalab.training.playground import Frame


class Choices(NamedTuple):
    loss: str
    rare: int  # in percent
    noise: int  # in percent
    bins: int
    gamma: float
    seed: int


OPENING = Choices("ghm", rare=5, noise=10, bins=10, gamma=2.0, seed=0)


def show_playground(key: str = "toy") -> None:
    first, second, third = st.columns([3, 2, 2], gap="medium")
    losses = {name: loss for loss, name in BUILT_IN_TITLES.items()}
    with first:
        name = kept.segmented_control("Loss", losses, f"{key}_loss", loss_title(OPENING.loss))
    with second:
        rare = kept.slider("Rare points", 2, 50, f"{key}_rare", OPENING.rare, format="%d%%")
    with third:
        hint = "This share of the rare points is mislabelled as common, and as many common points as rare."
        noise = kept.slider(
            "Wrong labels", 0, 50, f"{key}_noise", OPENING.noise, step=5, format="%d%%", help=hint
        )
    summary, (left, right) = st.container(), st.columns(2, gap="medium")
    with st.expander("More settings: point in training, M, γ and seed"):
        columns = st.columns(4, gap="medium")
        with columns[0]:
            percent = kept.slider("Training", 10, 100, f"{key}_at", 100, step=10, format="%d%%")
        with columns[1]:
            bins = kept.slider("GHM's bins, M", 2, 30, f"{key}_bins", OPENING.bins)
        with columns[2]:
            gamma = kept.slider("Focal loss's γ", 0.0, 5.0, f"{key}_gamma", OPENING.gamma, step=0.5)
        with columns[3]:
            seed = kept.number_input("Seed", 0, 999, f"{key}_seed", OPENING.seed)

    frame, plain = (
        _play(loss, rare / 100, noise / 100, bins, gamma, seed)[percent // 10 - 1]
        for loss in (losses[name], "ce")
    )
    said = [_recall_in_words(name, frame)]
    if name != "CE":
        said += [_weights_in_words(frame), _recall_in_words("CE", plain)]
    summary.markdown(" ".join(filter(None, said)))
    source = f"Made-up points. A small network was trained on them for {frame.step} steps with {name}."
    with left:
        caption = f"A larger point has more weight in the loss. {source}"
        charts.show(*boundary(frame), f"{key}-boundary", caption)
    with right:
        charts.show(*histogram(frame, losses[name], bins), f"{key}-histogram", source)


def _recall_in_words(loss: str, frame: "Frame") -> str:
    common, rare = frame.recall
    return (
        f"On new points, **{loss}** gets **{rare:.0%}** of the rare class right, "
        f"and **{common:.0%}** of the common class."
    )


def _weights_in_words(frame: "Frame") -> str:
    points = frame.points
    wrong = points.label != points.truth
    if not wrong.any():
        return ""
    of_wrong, of_right = points.weight[wrong].mean(), points.weight[~wrong].mean()
    return (
        f"In training, a point with a wrong label has an average weight of **{of_wrong:.2f}**, "
        f"and one with a right label **{of_right:.2f}**."
    )


@st.cache_resource(max_entries=64, show_spinner="Training…")
@in_turn()
def _play(loss: str, rare: float, noise: float, bins: int, gamma: float, seed: int) -> list["Frame"]:
    with pool.LOADING:
        from absalab.models.core.settings import Training
        from absalab.training.playground import play

    settings = Training.model_validate({"loss": loss, "noise": noise, "bins": bins, "gamma": gamma})
    wanted = wanted_device()
    device = "cpu" if wanted == "auto" else wanted  # so small a network gains nothing from a GPU
    return play(rare, settings, seed, device)
