"""The account of a run's gradient, against autograd on the losses themselves."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
import torch

from absalab.analysis.weighting import gainers, weighting
from absalab.nn.losses import CrossEntropy, FocalLoss, GHMLoss
from absalab.runs import records
from absalab.runs.info import RunInfo
from absalab.runs.store import open_run
from absalab.runs.writer import RunWriter
from absalab.training.recorder import Recorder

LABELS, WORDS, EPOCHS, BATCHES = ("O", "S-NEG", "S-POS"), 240, 4, (100, 60, 80)
GOLD = np.array([1, 2, 0, 0, 0, 0] * (WORDS // 6))
LOSSES = {
    "ce": (CrossEntropy, 0.0),
    "weighted": (lambda: CrossEntropy(torch.tensor([0.5, 2.0, 2.0])), 0.0),
    "focal": (lambda: FocalLoss(2.0), 2.0),
    "ghm": (GHMLoss, 0.0),
}


def train(name, contradicted=(), gold=GOLD):
    """Records made-up logits, which are right but for `contradicted`. Also gives what autograd saw."""
    make_loss, gamma = LOSSES[name]
    loss, recorder, seen = make_loss(), Recorder("tags"), []
    random = np.random.default_rng(0)
    believed = np.where(np.isin(range(WORDS), contradicted), 1 + gold % 2, gold)
    orders = [random.permutation(WORDS) for _ in range(EPOCHS)]
    batches = [rows for order in orders for rows in np.split(order, np.cumsum(BATCHES)[:-1])]
    for step, rows in enumerate(batches, start=1):
        margins = np.where(np.isin(rows, contradicted), 3, random.uniform(1, 6, len(rows)))
        logits = torch.tensor(np.eye(3)[believed[rows]] * margins[:, None], requires_grad=True)
        labels = torch.tensor(gold[rows])
        sent, unweighted = (
            -torch.autograd.grad(measure(logits, labels), logits)[0][range(len(rows)), labels].numpy()
            for measure in (loss, torch.nn.functional.cross_entropy)
        )
        recorder.observe(step, rows, logits, labels, loss.weights)
        weight = (loss.weights / loss.weights.mean()).numpy()
        columns = {"row": rows, "sent": sent, "unweighted": unweighted, "weight": weight}
        seen.append(pd.DataFrame(columns).assign(late=step > len(batches) / 2, gold=gold[rows]))
    targets = pd.DataFrame({"example": range(WORDS), "gold": gold, "truth": gold})
    targets = targets.assign(start=0, end=1, category="", probe=False)
    run_name = f"{name}-{len(contradicted)}-{gold[0]}"
    with RunWriter(run_name, RunInfo(recipe="made up")) as writer:
        recorder.save(writer, targets, np.ones(WORDS, bool))
    readers = (records.read_histograms, records.read_targets, records.read_visits)
    return weighting(*(read(open_run(run_name), "tags") for read in readers), LABELS, gamma), pd.concat(seen)


@pytest.mark.parametrize("name", LOSSES)
def test_the_shares_and_the_gainers_are_those_that_autograd_saw(home, name):
    found, seen = train(name, contradicted=range(12))
    assert found.is_uniform == (name == "ce")
    for late, half in seen.groupby("late"):
        for gold, label in enumerate(LABELS):
            for kind in ("sent", "unweighted"):
                share = half[kind][half.gold == gold].sum() / half[kind].sum()
                assert found.by_label[kind][late, label] == pytest.approx(share, abs=2e-3)
    by_word = seen[seen.late].groupby("row")
    np.testing.assert_allclose(found.targets.sent, by_word.sent.sum() / half.sent.sum(), atol=1e-4)
    weights = by_word.weight.mean()
    assert set(gainers(found).targets.index) == set(weights.index[weights > 1.001])
    assert Counter(found.targets.label) == {"O": 160, "S-NEG": 40, "S-POS": 40}


def test_a_word_looks_mislabelled_only_if_both_runs_contradict_it(home):
    focal, _ = train("focal", contradicted=range(12))
    plain, seen = train("ce", contradicted=range(6, 20))
    assert list(gainers(focal).mislabelled.index) == list(range(12))
    found, late = gainers(focal, plain), seen[seen.late]
    assert list(found.mislabelled.index) == list(range(6, 12))
    share = late.sent[late.row.between(6, 11)].sum() / late.sent.sum()
    assert found.in_other.sent.sum() == pytest.approx(share, abs=1e-3)


def test_a_run_on_other_labels_is_no_witness(home):
    focal, _ = train("focal", contradicted=range(12))
    unrelated, _ = train("ce", gold=GOLD[::-1].copy())
    found = gainers(focal, unrelated)
    assert found.in_other is None
    assert len(found.mislabelled) == 12
