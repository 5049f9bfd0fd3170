"""Choosing a device, with faked cards."""

import os
import runpy
from contextlib import contextmanager

import numpy as np
import pytest
import torch

from absalab import hardware
from absalab.errors import AbsaError, OutOfMemoryError
from absalab.inference.predictor import Predictor
from absalab.nn import devices
from absalab.nn.devices import choose_device
from absalab.runs.store import open_run
from absalab.training.plan import Request, make_plan
from absalab.training.random_state import generator_states, restore_generators

OLD_CARD = RuntimeError("CUDA error: no kernel image is available for execution on the device\nMore lines.")
OLD_DRIVER = RuntimeError("The NVIDIA driver on your system is too old (found version 11040). Please update.")
SECOND = torch.device("cuda:1")


def test_a_counted_card_that_torch_cannot_start_is_found_by_computing_on_it(monkeypatch):
    missing = torch.cuda.device_count()
    monkeypatch.setattr(devices, "counted_gpus", lambda: [f"cuda:{missing}"])
    assert devices.fault_of(f"cuda:{missing}")
    assert devices.fault_of("cpu") is None
    assert choose_device().type == "cpu"


def test_the_cpu_stands_in_for_a_broken_card_and_one_line_says_why_once(cards, caplog):
    cards(OLD_DRIVER)
    assert [str(choose_device()) for _ in range(2)] == ["cpu", "cpu"]
    assert caplog.messages == [
        "The GPU cuda:0 does not work, so the CPU is used: "
        "The NVIDIA driver on your system is too old (found version 11040)."
    ]


def test_the_first_card_that_works_is_chosen_and_a_named_one_is_never_swapped(cards):
    cards(OLD_CARD, None)
    assert choose_device() == SECOND
    with pytest.raises(AbsaError, match=r"cuda:0 does not work: CUDA error: no kernel image .* --device cpu"):
        choose_device("cuda")


def test_a_named_device_comes_before_the_environment(cards, monkeypatch):
    cards(None, None)
    monkeypatch.setenv(hardware.DEVICE, "CUDA:1")
    assert (choose_device(), choose_device("cpu").type) == (SECOND, "cpu")
    assert (hardware.wants_gpu(), hardware.wants_gpu("cpu")) == (True, False)
    monkeypatch.setenv(hardware.DEVICE, "gpu")
    with pytest.raises(AbsaError, match=r"no device 'gpu' \(from ABSALAB_DEVICE\)"):
        choose_device()


def test_the_build_of_torch_is_known_without_importing_it():
    assert hardware.torch_has_cuda() == (torch.version.cuda is not None)


def test_the_dashboards_device_reaches_its_models_and_a_broken_one_is_refused(run, cards, monkeypatch):
    cards(OLD_CARD, None)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr(runpy, "run_module", lambda *_, **__: None)
    monkeypatch.setattr("absalab.models.core.weights.restore", lambda run, device, weights: device)
    assert "cuda:0 does not work" in run("app", "--device", "cuda:0")
    for device in ("cpu", "cuda:1"):
        run("app", "--device", device)
        assert Predictor(open_run("analyser")).model == torch.device(device)


def test_the_teacher_labels_on_the_students_device(cards, monkeypatch):
    def restore(run, device):
        raise AbsaError(f"The teacher is on {device}.")

    cards(None, None)
    monkeypatch.setattr("absalab.models.trees.restore", restore)
    for device in ("cpu", "cuda:1"):
        with pytest.raises(AbsaError, match=f"is on {device}"):
            make_plan(Request("tree-bert", ["sample"], device=device))


def test_the_second_card_is_asked_about_bf16_and_is_current_under_autocast(monkeypatch):
    current, asked = [0], []

    @contextmanager
    def make_current(device):
        current.append(device.index)
        yield
        current.pop()

    @contextmanager
    def autocast(*_, **__):
        asked.append(current[-1])
        yield

    monkeypatch.setattr(torch.cuda, "device", make_current)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: current[-1] == 1)
    monkeypatch.setattr(torch, "autocast", autocast)
    assert (devices.gains_from_bf16(torch.device("cuda:0")), devices.gains_from_bf16(SECOND)) == (False, True)
    with devices.in_bf16(SECOND):
        assert asked == [1]


def test_a_checkpoint_holds_the_generator_of_the_runs_own_card(monkeypatch):
    generators = {torch.device(f"cuda:{index}"): torch.tensor([index]) for index in range(3)}
    monkeypatch.setattr(torch.cuda, "get_rng_state", generators.get)
    monkeypatch.setattr(torch.cuda, "set_rng_state", lambda state, device: generators.update({device: state}))
    restore_generators(generator_states(SECOND), torch.device("cuda:2"))
    assert [state.item() for state in generators.values()] == [0, 1, 1]


def fail_with(error):
    raise error


@pytest.mark.parametrize(
    ("exhaust", "whose"),
    [
        (lambda: torch.empty(2**60, dtype=torch.uint8), "This machine"),
        (lambda: np.empty(2**60, np.uint8), "This machine"),
        (lambda: fail_with(torch.OutOfMemoryError("CUDA out of memory.")), "The GPU"),
        (lambda: fail_with(RuntimeError("MPS backend out of memory")), "The GPU"),
        (lambda: fail_with(RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED")), "The GPU"),
    ],
)
def test_running_out_of_memory_gets_its_remedy(exhaust, whose):
    expected = pytest.raises(OutOfMemoryError, match=f"^{whose} ran out of memory. Lower it.$")
    with expected, hardware.explaining_no_memory("Lower it."):
        exhaust()


def test_other_errors_are_not_blamed_on_memory():
    with pytest.raises(RuntimeError, match="shapes"), hardware.explaining_no_memory("Lower it."):
        torch.ones(2, 3) @ torch.ones(2, 3)
