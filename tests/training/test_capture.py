"""Steps that are replayed at fixed shapes must teach what eager steps do."""

import json
from itertools import islice

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from absalab.data.corpora import open_corpus
from absalab.training.jobs import time_steps
from absalab.training.loop import Loop
from absalab.training.plan import Request, make_plan

STEPS = 10
WAITS_FOR_THE_HOST = ("_local_scalar_dense", "nonzero", "masked_select", "unique", "is_nonzero", "equal")


class Tape(TorchDispatchMode):
    """Stands in for CUDA graphs on a CPU: a replay runs the same kernels on the same tensors, no more."""

    def warm_up(self, work):
        return work()

    def capture(self, work):
        self.calls = calls = []
        with self:
            outputs = work()
        is_done = iter([True])  # unlike a real capture, this one has done the first replay's work

        def replay():
            for kernel, arguments, options, results in [] if next(is_done, False) else calls:
                with torch.no_grad():
                    for fixed, new in zip(results, tree_leaves(kernel(*arguments, **options)), strict=True):
                        if isinstance(fixed, torch.Tensor) and fixed.data_ptr() != new.data_ptr():
                            fixed.copy_(new)
            return outputs

        return replay

    def __torch_dispatch__(self, kernel, types, arguments=(), options=None):
        assert kernel.overloadpacket.__name__ not in WAITS_FOR_THE_HOST
        results = kernel(*arguments, **(options or {}))
        if kernel.namespace == "aten":
            self.calls.append((kernel, arguments, options or {}, tree_leaves(results)))
        return results


class Refusal(Tape):
    def capture(self, work):
        raise RuntimeError("operation not permitted when stream is capturing")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request, monkeypatch):
    if request.param == "cpu":
        monkeypatch.setattr("absalab.training.loop.graphs_on", lambda device, optimiser: Tape())
    return request.param


def trained(recipe, encoder, device, data="sample", **settings):
    settings = {"encoder": encoder, "precision": "float32", "steps": STEPS, "batch": 8, **settings}
    plan = make_plan(Request(recipe, [data], device=device, settings=settings))
    for module in plan.model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0  # its draws depend on the shapes
    loop = Loop(plan.model, plan.splits.train, plan.settings, seed=0)
    return loop, [(step.loss, step.gradient_norm) for step in islice(loop.steps(), STEPS)]


def assert_same(first, second):
    torch.testing.assert_close(first[1], second[1], rtol=1e-3, atol=1e-4)
    states = [
        {group: own for group, own in loop.state().items() if group.startswith(("loss", "records"))}
        for loop, _ in (first, second)
    ]
    torch.testing.assert_close(*states, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize(
    ("recipe", "loss"), [("tagger-linear", "ghm"), ("asc-bert", "focal"), ("asc-hsum", "weighted")]
)
def test_replayed_steps_equal_eager_ones(recipe, loss, encoder, device):
    replayed = trained(recipe, encoder, device, loss=loss)
    eager = trained(recipe, encoder, device, loss=loss, capture=False)
    assert replayed[0].replayer.replays >= STEPS // 2
    assert eager[0].replayer is None
    assert_same(replayed, eager)


def test_replayed_steps_learn_from_soft_labels_as_eager_ones_do(encoder, device, tmp_path):
    texts = [example.text for example in open_corpus("sample").examples("train")[:120]]
    soft = [{"text": text, "soft_sentiment": {"negative": 0.3, "positive": 0.7}} for text in texts[::2]]
    hard = [{"text": text, "sentiment": "negative"} for text in texts[1::2]]
    (data := tmp_path / "texts.jsonl").write_text("\n".join(map(json.dumps, soft + hard)))
    replayed = trained("bert-target", encoder, device, str(data))
    assert replayed[0].replayer.replays >= STEPS // 2
    assert_same(replayed, trained("bert-target", encoder, device, str(data), capture=False))


def test_a_model_without_fixed_shapes_takes_eager_steps(encoder, device):
    loop, steps = trained("tagger-gru", encoder, device)
    assert (loop.replayer.replays, len(steps)) == (0, STEPS)


def test_timing_captures_no_graph_since_the_dashboard_does_it_in_its_own_process(encoder, monkeypatch):
    monkeypatch.setattr("absalab.training.loop.graphs_on", lambda *_: pytest.fail("It would capture."))
    assert time_steps(make_plan(Request("tagger-linear", ["sample"], settings={"encoder": encoder}))) > 0


def test_training_goes_on_when_a_capture_fails(encoder, monkeypatch):
    monkeypatch.setattr("absalab.training.loop.graphs_on", lambda device, optimiser: Refusal())
    with pytest.warns(UserWarning, match="without CUDA graphs: operation not permitted") as said:
        refused = trained("tagger-linear", encoder, "cpu", loss="ghm")
    assert len(said) == 1
    assert_same(refused, trained("tagger-linear", encoder, "cpu", loss="ghm", capture=False))
