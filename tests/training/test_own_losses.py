"""Training under a torch module of the user's."""

import random

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.functional import cross_entropy

import absalab
from absalab.analysis.gradients import focal_gradient
from absalab.data.corpora import open_corpus
from absalab.errors import AbsaError
from absalab.runs.store import open_run

pytestmark = pytest.mark.filterwarnings("ignore:The run collapsed")


class Formula(nn.Module):
    def __init__(self, formula):
        super().__init__()
        self.formula = formula

    def forward(self, logits, labels):
        return self.formula(logits, labels)


def focal(logits, labels):
    losses = cross_entropy(logits, labels, reduction="none")
    return (1 - (-losses).exp()) ** 2 * losses


@pytest.fixture
def train(encoder, home):
    def train(name="mine", recipe="tagger-linear", **arguments):
        settings = {"encoder": encoder, "precision": "float32", "steps": 3}
        return absalab.train(recipe, "sample", name=name, **settings | arguments)

    return train


def curve(run):
    return open_run(run.name).table("steps")[["loss", "gradient_norm"]]


def users_runs():
    return [run["name"] for run in absalab.runs() if not run["starter"]]


@pytest.mark.parametrize(
    ("recipe", "module", "name"),
    [
        ("tagger-linear", nn.CrossEntropyLoss(), "ce"),
        ("tagger-linear", absalab.GHMLoss(), "ghm"),
        ("ae-psum", nn.CrossEntropyLoss(reduction="none"), "ce"),
    ],
)
def test_a_module_trains_as_the_built_in_loss_of_its_formula(train, recipe, module, name):
    ours, theirs = train("ours", recipe, loss=name), train("theirs", recipe, loss=module)
    np.testing.assert_allclose(curve(theirs), curve(ours), rtol=1e-4)
    np.testing.assert_allclose(theirs.gradients().weight, ours.gradients().weight, rtol=2e-3)


def test_the_recorded_gradient_is_the_formulas(train):
    visits = train(loss=Formula(focal), steps=None, epochs=1, lr=0.01).gradients()
    np.testing.assert_allclose(visits.gradient, focal_gradient(visits.g, 2), atol=3e-3)
    words = [form for example in open_corpus("sample").examples("train") for form in example.forms]
    assert sorted(visits.words) == sorted(words)


def test_a_losss_parameters_learn_and_the_callers_module_is_left_alone(train):
    class Tempered(nn.Module):
        def __init__(self):
            super().__init__()
            self.scale = nn.Parameter(torch.ones(()))

        def forward(self, logits, labels):
            return cross_entropy(self.scale * logits, labels)

    module = Tempered()
    tempered, plain = curve(train(loss=module)).loss, curve(train("plain")).loss
    assert tempered[0] == pytest.approx(plain[0])
    assert tempered[2] != pytest.approx(plain[2])
    assert (module.scale.item(), module.scale.grad) == (1, None)


@pytest.mark.parametrize(
    ("loss", "message"),
    [
        (nn.CrossEntropyLoss, r"Write CrossEntropyLoss\(\)"),
        (cross_entropy, "not function"),
        ("gmh", "ghm"),
        (nn.MSELoss(), "MSELoss failed on logits"),
        (Formula(lambda logits, labels: logits), "returned the shape"),
        (Formula(lambda logits, labels: 1.0), "must return a tensor"),
        (Formula(lambda logits, labels: logits.detach().sum()), "has no gradient"),
        (Formula(lambda logits, labels: (0 * logits).log().sum()), "for finite logits"),
    ],
)
@pytest.mark.filterwarnings("ignore:Using a target size")
def test_a_faulty_loss_is_named_and_leaves_no_run(train, loss, message):
    with pytest.raises(AbsaError, match=message):
        train(loss=loss)
    assert users_runs() == []


def test_a_run_is_replaced_only_by_one_that_has_trained(train):
    first = curve(train(replace=True))
    with pytest.raises(AbsaError, match="already a run"):
        train()
    with pytest.raises(AbsaError, match="must return a tensor"):
        train(replace=True, loss=Formula(lambda logits, labels: None))
    with pytest.raises(AbsaError, match="is kept"):
        train(replace=True, steps=50, lr=1e30)
    assert open_run("mine").table("steps").loss.equals(first.loss)
    second = train(replace=True, steps=2)
    assert (users_runs(), second.gradients().step.max()) == (["mine"], 2)
    absalab.delete(second)
    assert users_runs() == []


def test_a_starter_stays(train):
    with pytest.raises(AbsaError, match="starter"):
        train("analyser", replace=True)
    with pytest.raises(AbsaError, match="starter"):
        absalab.delete("analyser")


def test_training_leaves_the_callers_random_state_alone(train):
    def draws_after(action):
        random.seed(5)
        np.random.seed(5)  # noqa: NPY002
        torch.manual_seed(5)
        action()
        return random.random(), np.random.rand(), torch.rand(1).item()  # noqa: NPY002

    assert draws_after(train) == draws_after(lambda: None)


def test_a_setting_that_the_loss_ignores_is_warned_of(train, recwarn):
    train(loss="focal", gamma=1, bins=20)
    warned = [str(warning.message) for warning in recwarn if "no effect" in str(warning.message)]
    assert warned == ["The setting bins has no effect with loss=focal. It is for ghm."]
