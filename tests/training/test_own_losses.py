"""Training under a torch module of the user's."""

import random
import re
import shutil
import sys
import tomllib

import numpy as np
import pytest
import torch
from streamlit.testing.v1 import AppTest
from torch import nn
from torch.nn.functional import cross_entropy
from transformers import AutoModelForTokenClassification, AutoTokenizer

import absalab
from absalab.analysis.gradients import focal_gradient
from absalab.analysis.recording import Recording
from absalab.data.corpora import open_corpus
from absalab.data.jsonl import to_line
from absalab.errors import AbsaError
from absalab.nn.loss_registry import losses, make_loss
from absalab.paths import BUNDLE
from absalab.plots import gradient_runs
from absalab.runs.store import cancel_run, open_run
from absalab.studies import running
from absalab.studies.measuring import carry_out
from absalab.training import session
from absalab.training.plan import Request, make_plan
from absalab_ui.shared.controls import page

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


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("few")
    for split, count in (("train", 24), ("dev", 4)):
        lines = map(to_line, open_corpus("sample").examples(split)[:count])
        (folder / f"{split}.jsonl").write_text("\n".join(lines), encoding="utf-8")
    return folder


@pytest.fixture
def train(encoder, data, home, monkeypatch):
    def train(name="mine", recipe="tagger-linear", **arguments):
        settings = {"encoder": encoder, "precision": "float32", "steps": 3, "batch": 8}
        return absalab.train(recipe, data, name=name, **settings | arguments)

    monkeypatch.setattr("absalab.training.plan._PROBE_SENTENCES", 4)
    return train


@pytest.fixture
def install(tmp_path, monkeypatch):
    """The example in examples/polyloss, laid out as pip would install it."""

    def install(**more):
        site = shutil.copytree(BUNDLE / "examples" / "polyloss", tmp_path / "site")
        groups = tomllib.loads((site / "pyproject.toml").read_text())["project"]["entry-points"]
        ((group, entries),) = groups.items()
        lines = [f"[{group}]", *(f"{name} = {target}" for name, target in (entries | more).items())]
        (site / "polyloss-1.0.dist-info").mkdir()
        (site / "polyloss-1.0.dist-info" / "METADATA").write_text("Name: polyloss\nVersion: 1.0\n")
        (site / "polyloss-1.0.dist-info" / "entry_points.txt").write_text("\n".join(lines))
        monkeypatch.syspath_prepend(site)
        losses.cache_clear()
        return site

    yield install
    losses.cache_clear()
    sys.modules.pop("polyloss", None)


def opened(name, monkeypatch, **choices):
    monkeypatch.setattr("streamlit.page_link", lambda *_, **__: None)  # it needs the whole dashboard
    app = AppTest.from_file(page(name), default_timeout=180)
    app.query_params.update(choices)
    assert not app.run().exception
    assert not app.error
    return app


def curve(run):
    return open_run(run.name).table("steps")[["loss", "gradient_norm"]]


def users_runs():
    return [run["name"] for run in absalab.runs() if not run["starter"]]


@pytest.mark.parametrize(
    ("recipe", "module", "name"),
    [
        ("tagger-linear", nn.CrossEntropyLoss(), "ce"),
        ("tagger-linear", absalab.GHMLoss(), "ghm"),
        pytest.param("ae-psum", nn.CrossEntropyLoss(reduction="none"), "ce", marks=pytest.mark.slow),
    ],
)
def test_a_module_trains_as_the_built_in_loss_of_its_formula(train, recipe, module, name):
    ours, theirs = train("ours", recipe, loss=name), train("theirs", recipe, loss=module)
    np.testing.assert_allclose(curve(theirs), curve(ours), rtol=1e-4)
    np.testing.assert_allclose(theirs.gradients().weight, ours.gradients().weight, rtol=2e-3)


def test_the_recorded_gradient_is_the_formulas(train, data):
    visits = train(loss=Formula(focal), steps=None, epochs=1, lr=0.01).gradients()
    np.testing.assert_allclose(visits.gradient, focal_gradient(visits.g, 2), atol=3e-3)
    words = [form for example in open_corpus(str(data)).examples("train") for form in example.forms]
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


def test_the_shares_of_a_module_are_those_of_its_formula_and_stand_beside_ghms(train, monkeypatch):
    train(loss=Formula(focal), steps=6, lr=0.01)
    _, shares = gradient_runs.label_shares(Recording.of(open_run("mine")))
    np.testing.assert_allclose(shares.trained, shares["what if focal"], atol=2e-3)
    assert not np.allclose(shares.trained, shares["what if ce"], atol=2e-2)

    app = opened("gradients", monkeypatch, a="mine", chart="Who gets the gradient", formulas="true")
    assert "what if: GHM" in app.get("plotly_chart")[0].proto.spec
    assert "What Formula did" in [heading.value for heading in app.subheader]
    assert any("autograd gave" in text.value for text in app.markdown)


def test_a_registered_loss_trains_by_name_and_its_run_outlives_it(
    install, run, encoder, data, home, monkeypatch
):
    site = install()
    run(
        "train",
        "tagger-linear",
        "--data",
        data,
        "--name",
        "poly",
        "--encoder",
        encoder,
        "loss=poly",
        "steps=2",
    )
    assert "poly" in opened("train", monkeypatch).selectbox(key="set.loss").options

    shutil.rmtree(site)
    losses.cache_clear()
    assert "poly" not in losses()
    visits = absalab.load("poly").gradients()
    np.testing.assert_allclose(visits.gradient, visits.g * (1 + 2 * (1 - visits.g)), atol=2e-3)


@pytest.mark.slow
def test_a_study_trains_a_registered_loss_again_only_after_an_edit(install, encoder, home, monkeypatch):
    def study():
        arms = {"poly": {"recipe": "lstm", "loss": "poly"}}
        absalab.study(arms=arms, data="sample", seeds=1, encoder=encoder, steps=1)
        return len(trained)

    trained = []
    monkeypatch.setattr(running, "carry_out", lambda trial: trained.append(trial) or carry_out(trial))
    file = install() / "polyloss.py"
    assert (study(), study()) == (1, 1)
    file.write_text(file.read_text().replace("2.0", "3.0"))
    assert study() == 2


def test_a_run_under_a_registered_loss_resumes_as_if_it_had_not_stopped(install, train, encoder, data):
    install()
    settings = {"encoder": encoder, "precision": "float32", "steps": 7, "batch": 8, "loss": "poly"}
    plan = make_plan(Request("tagger-linear", [str(data)], "stopped", settings=settings))
    stopped = session.train(plan, lambda step, total: step.step == 5 and cancel_run("stopped"))
    assert stopped.state == "cancelled"
    session.resume(stopped)
    assert absalab.load("stopped").gradients().equals(train(**settings).gradients())


def smoothed(gamma, class_counts):
    return nn.CrossEntropyLoss(1 / class_counts, label_smoothing=gamma)


def test_a_registered_loss_gets_the_settings_that_it_names(install):
    install(smoothed=f"{__name__}:smoothed")
    module = make_loss({"loss": "smoothed", "gamma": 0.2}, np.array([4, 2])).module
    assert (module.label_smoothing, module.weight.tolist()) == (0.2, [0.25, 0.5])


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        ({"broken": "nowhere:Loss"}, "No module"),
        ({"ghm": "polyloss:PolyLoss"}, "is taken"),
        ({"needy": "torch.nn:Linear"}, "in_features has no default"),
    ],
)
def test_a_broken_package_hides_no_loss(install, entry, reason):
    install(**entry)
    with pytest.warns(UserWarning, match=reason):
        assert list(losses()) == ["ce", "weighted", "focal", "ghm", "poly"]


@pytest.mark.slow
def test_an_imported_run_is_no_parent_and_the_pages_pass_it_over(train, encoder, tmp_path, monkeypatch):
    tags = dict(enumerate(["O", "B-POS", "I-POS"]))
    AutoModelForTokenClassification.from_pretrained(encoder, id2label=tags).save_pretrained(tmp_path / "hf")
    AutoTokenizer.from_pretrained(encoder).save_pretrained(tmp_path / "hf")
    with pytest.raises(AbsaError, match="it was imported"):
        absalab.import_run(f"hf:{tmp_path / 'hf'}", name="theirs").gradients()
    with pytest.raises(AbsaError, match="was imported"):
        train(parent="theirs")
    app = opened("train", monkeypatch, runs="theirs")
    assert "theirs" not in app.selectbox(key="from").options
    assert app.dataframe[0].value.set_index("run").state["theirs"] == "imported"
    assert "theirs" not in opened("gradients", monkeypatch, a="theirs").selectbox(key="a").options


@pytest.mark.slow
def test_the_manuals_example_runs(home):
    example = re.search(r"```python\n(.*?)```", (BUNDLE / "docs" / "own-losses.md").read_text(), re.DOTALL)[1]
    exec(example, names := {})
    assert (names["visits"].weight >= 1).mean() > 0.99  # its gradient is g (1 + 2p)
