"""Trains a tiny model of each family on a device, and holds it against the same training on the CPU."""

from collections.abc import Iterator, Sequence
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import torch

from absalab.data.example import Example
from absalab.doctor.tiny import save_random_encoder, sentences_for_every_model
from absalab.errors import first_line
from absalab.models.core.answers import answer
from absalab.models.core.recipe import Recipe
from absalab.models.core.registry import find_recipe
from absalab.nn.devices import gains_from_bf16
from absalab.training.loop import Loop

# A recipe of each family. None of them draws random numbers, which would differ from device to device.
RECIPES = ("tagger-linear", "ae-hsum", "asc-psum", "asa-mtl", "sparse-gcn", "tree-lstm", "bert-target")
STEPS = 8
TOLERANCES = {"float32": 0.01, "bf16": 0.03}  # cuDNN's recurrent layers round to TF32 even in float32

_CPU = torch.device("cpu")
_UNTIMED_STEPS = 3  # libraries set themselves up, and a CUDA graph is captured
_ENCODER = {
    "hidden_size": 48, "num_hidden_layers": 4, "num_attention_heads": 2, "intermediate_size": 64,
    "initializer_range": 0.1, "hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0,
}  # fmt: skip
# One batch holds every sentence, so the loss must fall.
_SETTINGS = {"steps": STEPS, "batch": 256, "lr": 1e-3, "warmup": 0, "schedule": "constant", "dropout": 0}


class Training(NamedTuple):
    losses: np.ndarray  # [steps]
    probabilities: np.ndarray  # all that the trained model gives, end to end
    milliseconds: float  # of a step
    replays: int  # the steps that a CUDA graph took
    capture_failed: bool


class Check(NamedTuple):
    recipe: str
    precision: str
    fault: str | None
    on_device: Training | None = None  # None if it could not be trained
    on_cpu: Training | None = None

    @property
    def difference(self) -> float | None:
        return _difference(self.on_device, self.on_cpu) if self.on_device and self.on_cpu else None


def check_training(device: torch.device) -> Iterator[Check]:
    examples = sentences_for_every_model()
    with TemporaryDirectory(ignore_cleanup_errors=True) as encoder:
        torch.manual_seed(0)
        save_random_encoder(encoder, examples, **_ENCODER)
        for name in RECIPES:
            yield from _check_recipe(find_recipe(name), encoder, examples, device)


def _check_recipe(
    recipe: Recipe[Any], encoder: str, examples: Sequence[Example], device: torch.device
) -> Iterator[Check]:
    trains_in_bf16 = gains_from_bf16(device) and recipe.configure().precision != "float32"
    on_cpu = None
    for precision in ["float32", "bf16"] if trains_in_bf16 else ["float32"]:
        try:
            on_cpu = on_cpu or train(recipe, encoder, examples, _CPU, "float32")
            on_device = train(recipe, encoder, examples, device, precision)
        except Exception as error:  # whatever goes wrong is the finding
            yield Check(recipe.name, precision, first_line(error))
        else:
            fault = _fault(on_device, on_cpu, TOLERANCES[precision])
            yield Check(recipe.name, precision, fault, on_device, on_cpu)


def train(
    recipe: Recipe[Any], encoder: str, examples: Sequence[Example], device: torch.device, precision: str
) -> Training:
    loss = "ghm" if recipe.name == "tagger-linear" else "ce"
    settings = recipe.configure(
        "quick", {**_SETTINGS, "encoder": encoder, "precision": precision, "loss": loss}
    )
    torch.manual_seed(0)
    model = recipe.build(settings, recipe.vocabulary(settings, examples)).to(device)
    for module in model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    loop = Loop(model, examples, settings, seed=0)
    losses, times = [], []
    for step in loop.steps():
        losses.append(step.loss)
        times.append(perf_counter())
    with loop.precision():
        answers = answer(model.eval(), examples)
    probabilities = [given.probabilities.ravel() for by_task in answers for given in by_task.values()]
    return Training(
        np.array(losses),
        np.concatenate(probabilities),
        milliseconds=1000 * median(np.diff(times[_UNTIMED_STEPS - 1 :])),
        replays=loop.replayer.replays if loop.replayer else 0,
        capture_failed=bool(loop.replayer and loop.replayer.has_failed),
    )


def _fault(on_device: Training, on_cpu: Training, tolerance: float) -> str | None:
    if not (np.isfinite(on_device.losses).all() and np.isfinite(on_device.probabilities).all()):
        return "its loss or its answers are not finite"
    if on_device.losses[-1] >= on_device.losses[0]:
        return "its loss does not fall"
    if _difference(on_device, on_cpu) > tolerance:
        return f"it differs from the CPU by more than {tolerance:.0%}"
    if on_device.capture_failed:
        return "its CUDA graph could not be captured; train with capture=false"
    return None


def _difference(training: Training, reference: Training) -> float:
    """The larger of two: the widest gap in loss as a share of the first loss, and the mean gap in answers."""
    in_loss = abs(training.losses - reference.losses).max() / reference.losses[0]
    in_answers = abs(training.probabilities - reference.probabilities).mean()
    return float(max(in_loss, in_answers))
