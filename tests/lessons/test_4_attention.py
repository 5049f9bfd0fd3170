import numpy as np
import pytest

from absalab.runs.store import open_run
from absalab_ui.attention.questions import explain
from statements import Checked

lesson = Checked(
    "4-attention",
    background=[
        "a model should weigh the words",
        "Attention is such a weighting",
        "Choose one aspect",
        "A model need not learn this",
        "ask about food",
        "Two other methods measure",
        "Occlusion blanks each word",
        "from a blank sentence to the real one",
        "shaded word counts for more",
        "supports the model's answer",
        "has already taken in its neighbours",
        "The hope is that",
        "This is its third task",
    ],
)


def first_word(shown, view):
    return shown.example.forms[view.words[np.abs(view.weights).argmax()]]


def test_nothing_is_said_unchecked():
    assert lesson.unchecked() == []


@lesson.answers("If you switch from “pasta” to “waiter”", "Its peak moves to the other opinion")
@lesson.holds("the tallest bar is on wonderful, and for waiter it is on ignored")
def test_attention_follows_the_aspect():
    shown = lesson.shown("The pasta")
    for run in shown.block.runs:
        assert first_word(shown, shown.view(run, "pasta")) == "wonderful"
        assert first_word(shown, shown.view(run, "waiter")) == "ignored"


@lesson.holds("looks at great and is right, while atae-lstm looks at dreadful and is wrong")
def test_one_model_heeds_the_wrong_opinion():
    shown = lesson.shown("was dreadful")
    seen = [(first_word(shown, shown.view(run)), shown.polarity(run, "food")) for run in shown.block.runs]
    assert seen == [("great", "positive"), ("dreadful", "negative")]


@lesson.answers("will all three methods put the same word first", "No")
@lesson.holds(
    "Both models say negative", "attention puts good first, while the other two", "Attention has no sign"
)
@pytest.mark.parametrize("run", ["atae-lstm", "asc-bert"])
def test_attention_and_the_attributions_disagree(run):
    shown = lesson.shown("The soup")
    views = explain(shown.run(run), shown.example.text, shown.focus())
    assert shown.polarity(run) == "negative"
    assert [first_word(shown, view) for view in views] == ["good", "not", "not"]
    assert [view.signed for view in views] == [False, True, True]


@lesson.holds("one network on three tasks", "The two tallest bars are food and service")
def test_the_third_task_recovers_the_terms():
    shown = lesson.shown("recovered_terms")
    view = shown.view()
    assert shown.run().abilities.judges_terms
    assert shown.run().abilities.judges_categories
    assert {view.terms[index] for index in view.probabilities.argsort()[-2:]} == {"food", "service"}


@lesson.holds("learnt from more data", "It has {{", "which has one task")
def test_the_two_scores_can_be_compared():
    several, single = open_run("asa-mtl").info, open_run("atae-lstm").info
    assert len(single.tasks) == 1
    assert set(several.data) > set(single.data)
    assert (several.metrics.keys() & single.metrics.keys()) - {"dev"}
