"""The recorder in a loop of the user's."""

import re

import numpy as np
import pytest
import torch
from streamlit.testing.v1 import AppTest

import absalab
from absalab.analysis import gradients
from absalab.errors import AbsaError
from absalab.paths import BUNDLE
from absalab.runs import records
from absalab.runs.store import open_run

LABELS = ["O", "good", "bad"]
WORDS, TAGS = ["fine", "soup", "here", "."], [0, 1, 0, 0]


def test_the_documented_loop_is_recorded_and_can_be_run_twice(home):
    example = re.findall(r"```python\n(.*?)```", (BUNDLE / "docs" / "own-losses.md").read_text(), re.DOTALL)[
        -1
    ]
    exec(example, {})
    exec(example, names := {})
    assert len(names["visits"]) == 40 * 4
    run = open_run("my-loop")
    cells = records.read_histograms(run, "own")
    assert (run.state, run.info.settings["loss"], cells.step.max()) == ("finished", "ghm", run.info.steps)
    assert np.isclose(gradients.ghm_weights(cells, 10, 0.75, "all"), cells.weight, rtol=2e-3).mean() > 0.99
    gradients_page = AppTest.from_file(str(BUNDLE / "pages" / "21_gradients.py"), default_timeout=60)
    gradients_page.query_params.update(a="my-loop", at="5", bin="5")
    assert not gradients_page.run().exception
    assert any("<mark" in element.proto.body for element in gradients_page.get("html"))


@pytest.mark.parametrize("classes_second", [False, True])
@pytest.mark.parametrize(("pad", "ignored"), [("[PAD]", -100), ("<pad>", 3), ("", 255)])
def test_padding_changes_nothing_that_is_read_back(home, pad, ignored, classes_second):
    torch.manual_seed(0)
    loss, plain = absalab.GHMLoss(ignore_index=ignored), absalab.GHMLoss()
    g, weights = [], []
    with absalab.record("padded", LABELS, loss) as recorder:
        for before, after in ((0, 0), (0, 3), (2, 1)):
            tokens = [pad] * before + WORDS + [pad] * after
            tags = torch.tensor([[ignored] * before + TAGS + [ignored] * after])
            logits = torch.randn(1, len(tokens), len(LABELS))
            given = logits.mT if classes_second else logits
            loss(given, tags)
            recorder.observe(given, tags, [tokens])

            of_words = logits[0, before : before + len(WORDS)]
            plain(of_words, torch.tensor(TAGS))
            g += (1 - of_words.softmax(1)[range(len(WORDS)), TAGS]).tolist()
            weights += plain.weights.tolist()
    visits = absalab.load("padded").gradients()
    assert (list(visits.words), list(visits.target)) == (3 * WORDS, 3 * [0, 1, 2, 3])
    assert set(visits.text) == {" ".join(WORDS)}
    np.testing.assert_allclose(visits.g, g, atol=2e-4)
    np.testing.assert_allclose(visits.weight, weights, rtol=1e-3)


def test_whole_texts_are_recorded_and_the_run_cannot_predict(home):
    with absalab.record("texts", LABELS, torch.nn.CrossEntropyLoss(ignore_index=0)) as recorder:
        recorder.observe(torch.eye(3), torch.tensor([0, 1, 1]), ["Skipped.", "Fine soup.", "Bad soup."])
    run = absalab.load("texts")
    rows = run.gradients()[["words", "label", "predicted"]].to_numpy().tolist()
    assert rows == [["Fine soup.", "good", "good"], ["Bad soup.", "good", "bad"]]
    with pytest.raises(AbsaError, match="no weights"):
        run.predict(["Fine soup."])


@pytest.mark.parametrize(
    ("shape", "tags", "message"),
    [
        ((1, 4, 5), TAGS, "3 label names"),
        ((1, 4, 3), [0, 1, 0, 7], "7 has no name"),
        ((1, 5, 3), [0] * 5, "-100"),
    ],
)
def test_a_step_that_does_not_fit_is_refused(home, shape, tags, message):
    with pytest.raises(AbsaError, match=message), absalab.record("unfit", LABELS) as recorder:
        recorder.observe(torch.zeros(shape), torch.tensor([tags]), [WORDS])


def test_a_loss_whose_weights_are_unknown_is_warned_of(home):
    weighted = torch.nn.CrossEntropyLoss(torch.tensor([1.0, 5, 5]))
    with pytest.warns(UserWarning, match="recorded as 1"), absalab.record("weighted", LABELS, weighted):
        pass
