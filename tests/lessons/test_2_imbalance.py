from functools import cache

import numpy as np
import pytest

from absalab.analysis import gradients
from absalab.analysis.recording import Recording
from absalab.models.core.settings import Training
from absalab.runs.store import open_run
from absalab.training.playground import play
from absalab_ui.gradients.account import compared_runs
from absalab_ui.playground import OPENING
from statements import Checked

lesson = Checked(
    "2-imbalance",
    background=[
        "The more wrong the model is",
        "measured by the gradient norm",
        "Move the slider to 100%",
        "is meant to stop them",
        "It cuts the range of $g$ into",
        "a word whose bin holds",
        "Wrong labels are the hollow shapes",
        "lowers the weight of crowded bins",
        "The hope is that",
        "compare the losses",
        "simply gives the rare class",
        "one run on real words proves little",
        "A verdict needs several seeds",
    ],
)
SEVERAL = 3


def recording(percent, name=None):
    run = open_run(name) if name else lesson.shown("gradients").run()
    return Recording.of(run, percent=percent)


def counts(percent):
    """A row a bin: the words that are O, and all words."""
    cells = recording(percent).cells
    return cells["count"][cells.label == "O"].groupby(cells.bin).sum(), cells.groupby("bin")["count"].sum()


def share_of_o(name):
    return gradients.shares(recording(100, name).cells, "label").loc["O"]


@cache
def played(loss=OPENING.loss, noise=OPENING.noise):
    settings = Training(loss=loss, noise=noise / 100, bins=OPENING.bins, gamma=OPENING.gamma)
    return play(OPENING.rare / 100, settings, OPENING.seed)[-1]


def weight_of_wrong_labels(frame):
    means = frame.points.weight.groupby(frame.points.label != frame.points.truth).mean()
    return means[True] / means[False]


def test_nothing_is_said_unchecked():
    assert lesson.unchecked() == []


@lesson.answers("what does the histogram of g look like", "A spike at 0, and a thin, level tail")
@lesson.holds("under plain cross-entropy", "that spike is gone", "nearly all O", "but they are many")
def test_training_ends_with_one_spike():
    outside, words = counts(100)
    assert recording(100).run.info.settings["loss"] == "ce"
    assert words[0] > 0.9 * words.sum()
    assert words[4:].max() < 2 * words[4:].min()
    assert outside[0] > 0.95 * words[0]


@lesson.holds("At 10% of training there is a second spike, at 1: the aspect words")
def test_early_on_the_aspect_words_are_a_second_spike():
    outside, words = counts(10)
    assert words[9] > 5 * words[5:9].max()
    assert outside[9] < 0.1 * words[9]


@lesson.holds("under 1 in the crowded bin, and over 1 in all the others")
@pytest.mark.parametrize("percent", [10, 100])
def test_the_weights_that_ghm_would_give(percent):
    weights = gradients.mean_weights(recording(percent).cells, "bin").ghm_weight
    assert "ghm" in recording(percent).what_ifs
    assert weights[0] < 1 < weights[1:].min()


@lesson.answers("how much of the gradient do they get", "Under a quarter")
@lesson.holds("most words are O", "have almost no gradient left", "which is hardly a change")
def test_o_gets_little_of_the_late_gradient():
    share = share_of_o("ce-laptop14")
    assert share["count"] > 0.9
    assert share.ce < 0.25
    assert abs(share.ghm - share.ce) < 0.05


@lesson.holds("stays less sure of its O words", "which is no less than under cross-entropy")
def test_a_ghm_run_stays_unsure_of_o():
    plain, harmonised = (
        recording(100, name).cells.query("label == 'O'") for name in ("ce-laptop14", "ghm-laptop14")
    )
    assert np.average(harmonised.g, weights=harmonised["count"]) > np.average(plain.g, weights=plain["count"])
    assert share_of_o("ghm-laptop14").ghm == pytest.approx(share_of_o("ghm-laptop14").trained, abs=0.005)
    assert share_of_o("ghm-laptop14").ghm >= share_of_o("ce-laptop14").ce


@lesson.answers("What weight does GHM give them", "Several times more than the others")
@lesson.holds(
    "the last bin is empty, and most wrong labels lie in nearly empty bins", "they still weigh several times"
)
def test_ghm_lifts_wrong_labels():
    points = played().points
    bins = (points.g * OPENING.bins).astype(int)
    assert (OPENING.loss, OPENING.noise) == ("ghm", 10)
    assert bins.max() < OPENING.bins - 1
    is_thin = bins.map(bins.value_counts()) < len(points) / OPENING.bins / SEVERAL
    assert is_thin[points.label != points.truth].mean() > 0.5
    assert min(weight_of_wrong_labels(played()), weight_of_wrong_labels(played(noise=50))) > SEVERAL


@lesson.holds(
    "also gives wrong labels several times", "gets the most rare points right, and the fewest common"
)
def test_the_other_losses():
    assert weight_of_wrong_labels(played("focal")) > SEVERAL
    common, rare = played("weighted").recall
    for loss in ("ce", "focal", "ghm"):
        assert common < played(loss).recall[0]
        assert rare > played(loss).recall[1]


@lesson.holds("from one seed each", "counts what changed between the two")
def test_the_two_runs_differ_only_in_their_loss():
    compared = compared_runs(recording(100, "ghm-laptop14"), None)
    assert [run.name for run in compared] == ["ghm-laptop14", "ce-laptop14"]
