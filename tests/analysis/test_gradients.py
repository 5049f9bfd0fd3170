import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from absalab.analysis import gradients
from absalab.plots import gradients as figures
from absalab.runs.records import fine_bin


def cells_of(g):
    return pd.DataFrame({"step": 1, "g": g, "bin": fine_bin(np.array(g)), "count": 1, "weight": 1.0})


def test_the_worked_examples_weights_and_shares():
    cells = gradients.reweigh(cells_of([0.02] * 8 + [0.55, 0.97]), 10, gamma=0, momentum=0, normalise="all")
    assert gradients.mean_weights(cells, "bin").ghm_weight.to_dict() == {0: 0.125, 5: 1, 9: 1}
    easy = gradients.shares(cells, "bin").loc[0]
    assert (easy.ce, easy.focal, easy.ghm) == pytest.approx((0.16 / 1.68, 0.16 / 1.68, 0.02 / 1.54))


def test_a_peaked_histogram_shows_every_bar_on_ghms_edges():
    cells = gradients.reweigh(cells_of([0.001] * 990 + [0.55] * 9 + [1.0]), 10, 2, 0, "all")
    counts = pd.crosstab(cells.bin, np.where(cells.index % 3, "O", "S-POS"))
    figure = figures.histogram(counts, {}, 10, "words")
    heights = np.nansum([bars.y for bars in figure.data], axis=0)
    assert heights == pytest.approx([990, 0, 0, 0, 0, 9, 0, 0, 0, 1])
    low, high = figure.layout.yaxis.range
    assert 10**low < 0.5 < 990 < 10**high


def test_the_histogram_is_a_valid_figure():
    counts = pd.DataFrame({"O": [100, 3], "positive": [2, 5]}, index=[0, 9])
    figure = figures.histogram(counts, {"GHM": pd.Series([0.1, 9], index=[0, 9])}, 10, "words")
    assert json.loads(figure.to_json()) == json.loads(go.Figure(figure.to_dict()).to_json())


@pytest.mark.parametrize("steps", [1, 7, 700, 1401])
def test_the_sliders_windows_cover_all_of_training(steps):
    windows = [gradients.window(steps, percent, 5) for percent in range(5, 101, 5)]
    assert all(windows)
    assert {step for window in windows for step in window} == set(range(1, steps + 1))
