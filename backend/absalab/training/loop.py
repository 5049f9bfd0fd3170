"""The one training loop, for every recipe."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count, islice
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from absalab.data.example import Example
from absalab.models.core.model import Model
from absalab.models.core.settings import Training
from absalab.nn.devices import keep_freed_memory
from absalab.training.labels import Labels
from absalab.training.optimisation import (
    halve_frozen_layers,
    make_loss,
    make_optimiser,
    rate_factor,
    uses_bf16,
)
from absalab.training.recorder import Recorder


class Step(NamedTuple):
    step: int  # from 1
    epoch: int  # from 1
    loss: float
    gradient_norm: float  # before clipping
    ends_epoch: bool


class Loop:
    def __init__(self, model: Model[Any], examples: Sequence[Example], settings: Training, seed: int) -> None:
        self.model, self.examples, self.settings, self._seed = model, examples, settings, seed
        self.labels = {task.name: Labels(task, examples) for task in model.tasks}
        for labels in self.labels.values():
            labels.plant_noise(settings.noise, np.random.default_rng(seed))
        self.losses = {
            name: make_loss(settings, labels.class_counts()).to(model.device)
            for name, labels in self.labels.items()
            if not labels.task.multi_label
        }
        self.recorders = {name: Recorder(name) for name in self.losses}
        self._terms = model.objective(self.losses)
        self._shares = np.array([max(task.batch_share(e) for task in model.tasks) for e in examples]).clip(1)
        self.total = settings.steps or sum(len(self._batches(e + 1)) for e in range(settings.epochs))

        model.train()  # a pretrained encoder arrives in evaluation mode, whatever its owner's is
        keep_freed_memory()
        self.bf16 = uses_bf16(settings, model.device)
        if self.bf16:
            halve_frozen_layers(model)
        self._trained = [p for p in model.parameters() if p.requires_grad]
        self._optimiser = make_optimiser(settings, model)
        self._peak_rates = [group["lr"] for group in self._optimiser.param_groups]
        self._done = 0

    def precision(self) -> torch.autocast:
        return torch.autocast(self.model.device.type, torch.bfloat16, enabled=self.bf16)

    def steps(self) -> Iterator[Step]:
        batches = (
            (epoch, batch, batch is all_batches[-1])
            for epoch in count(1)
            for all_batches in [self._batches(epoch)]
            for batch in all_batches
        )
        for step, (epoch, batch, is_last) in enumerate(
            islice(batches, self._done, self.total), self._done + 1
        ):
            yield Step(step, epoch, *self.update(step, batch), is_last)

    def update(self, step: int, batch: Sequence[int]) -> tuple[float, float]:
        """Learn from these examples; return the loss and the gradient's norm."""
        if not self.model.training:
            self.model.train()
        gold = {name: labels.gold(batch, self.model.device) for name, labels in self.labels.items()}
        with self.precision():
            scores = self.model(self.model.prepare([self.examples[index] for index in batch]))
        loss = torch.stack([t.weight * t.value(scores[t.task], gold[t.task]) for t in self._terms]).sum()
        loss.backward()
        norm = torch.nn.utils.clip_grad_norm_(self._trained, self.settings.clip)
        for group, peak in zip(self._optimiser.param_groups, self._peak_rates, strict=True):
            group["lr"] = peak * rate_factor(self.settings, self.total, self._done)
        self._optimiser.step()
        self._optimiser.zero_grad()
        self._done += 1
        for name, recorder in self.recorders.items():
            rows = self.labels[name].rows(batch)
            recorder.observe(step, rows, scores[name].logits, gold[name].labels, self.losses[name].weights)
        return loss.item(), norm.item()

    def state(self) -> dict[str, dict[str, Tensor]]:
        """Groups of named tensors: all that changes as the loop runs."""
        device = self.model.device
        return {
            "weights": {name: own for name, own in self.model.named_parameters() if own.requires_grad},
            "random": {kind: source.get_rng_state() for kind, source in _random_sources(device).items()},
            **{f"moments {index}": own for index, own in self._optimiser.state_dict()["state"].items()},
            **{f"loss {task}": loss.state_dict() for task, loss in self.losses.items()},
            **{f"records {task}": recorder.state() for task, recorder in self.recorders.items()},
        }

    def restore(self, state: Mapping[str, Mapping[str, Tensor]], done: int) -> None:
        self._done = done
        self.model.load_state_dict(state["weights"], strict=False)
        for kind, source in _random_sources(self.model.device).items():
            source.set_rng_state(state["random"].get(kind, source.get_rng_state()))
        moments = {int(key.split()[1]): own for key, own in state.items() if key.startswith("moments ")}
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": moments})
        for task, loss in self.losses.items():
            loss.load_state_dict(state.get(f"loss {task}", {}))
            self.recorders[task].restore(state[f"records {task}"], self.model.device)

    def _batches(self, epoch: int) -> list[list[int]]:
        """Depends on the seed alone, so two runs with one seed see the same batches."""
        order = np.random.default_rng([self._seed, epoch]).permutation(len(self.examples))
        batch_of = (self._shares[order].cumsum() - 1) // self.settings.batch
        return [batch.tolist() for batch in np.split(order, np.flatnonzero(np.diff(batch_of)) + 1)]


def _random_sources(device: torch.device) -> dict[str, Any]:
    return {device.type: torch.get_device_module(device)} | {"cpu": torch}
