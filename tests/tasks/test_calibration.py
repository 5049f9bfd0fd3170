import numpy as np
import pytest
from scipy.special import softmax

import absalab
import tiny
from absalab.data.example import POLARITIES
from absalab.runs.store import open_run
from absalab.tasks.base import Answer
from absalab.tasks.calibration import fit_temperature
from absalab.tasks.tagging import Tagging

TASK = Tagging()


def overconfident(terms, by):
    """One-word texts whose polarity is drawn from known shares, and answers that sharpen those."""
    random = np.random.default_rng(0)
    logits = np.full((terms, len(TASK.labels)), -40.0)
    columns = [TASK.labels.index(f"S-{polarity[:3].upper()}") for polarity in POLARITIES]
    logits[:, columns] = random.normal(0, 1.5, (terms, len(columns)))
    texts = {polarity: tiny.marked("[soup]", polarity) for polarity in POLARITIES}
    examples = [texts[random.choice(POLARITIES, p=softmax(row[columns]))] for row in logits]
    return examples, [Answer(softmax(by * row)[None]) for row in logits]


def test_a_planted_temperature_is_found():
    assert fit_temperature(TASK, *overconfident(800, by=2)) == pytest.approx(2, abs=0.2)


def test_a_few_terms_change_nothing():
    assert fit_temperature(TASK, *overconfident(20, by=2)) == 1


def test_a_calibrated_run_stores_its_logits_divided(encoder, home, monkeypatch):
    monkeypatch.setattr("absalab.models.taggers.fit_temperature", lambda *_: 2.0)
    for name in ("false", "true"):
        absalab.train("tagger-linear", "sample", name=name, encoder=encoder, steps=2, calibrate=name)
    plain, calibrated = open_run("false"), open_run("true")
    assert (plain.info.temperature, calibrated.info.temperature) == (1, 2)
    for name, weights in calibrated.weights().items():
        divisor = 2 if name.startswith("classifier.") else 1
        np.testing.assert_allclose(weights, plain.weights()[name] / divisor, atol=1e-6)
