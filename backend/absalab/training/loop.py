"""The one training loop, for every recipe."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count, islice
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from absalab.data.example import Example
from absalab.models.core.model import Gold, Model
from absalab.models.core.settings import Training
from absalab.nn.devices import keep_freed_memory
from absalab.training.capture import Outputs, Replayer, graphs_on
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
        graphs = graphs_on(model.device, self._optimiser) if settings.capture else None
        self.replayer = graphs and Replayer(self._learn, graphs)
        for group in (
            self._optimiser.param_groups if graphs else ()
        ):  # a graph would keep a number's first value
            group["lr"] = torch.tensor(group["lr"], device=model.device)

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
            inputs = self.model.prepare([self.examples[index] for index in batch])
        self._set_rates()
        if self.replayer and not self.replayer.has_failed and (fixed := self.model.in_fixed_shapes(inputs)):
            learnt = self.replayer(fixed, {name: own.padded(len(fixed.owners)) for name, own in gold.items()})
        else:
            learnt = self._learn(inputs, gold)
        self._done += 1
        for name, recorder in self.recorders.items():
            rows = self.labels[name].rows(batch)
            logits, weights = learnt[f"logits {name}"][: len(rows)], learnt.get(f"weights {name}")
            weights = None if weights is None else weights[: len(rows)]
            recorder.observe(step, rows, logits, gold[name].labels, weights)
        loss, norm = learnt["loss and norm"].tolist()  # the one result that the host waits for
        return loss, norm

    def _learn(self, inputs: Any, gold: Mapping[str, Gold]) -> Outputs:
        with self.precision():
            scores = self.model(inputs)
        loss = torch.stack([t.weight * t.value(scores[t.task], gold[t.task]) for t in self._terms]).sum()
        loss.backward()
        norm = torch.nn.utils.clip_grad_norm_(self._trained, self.settings.clip)
        self._optimiser.step()
        self._optimiser.zero_grad()
        return {
            "loss and norm": torch.stack([loss.detach(), norm]),
            **{f"logits {name}": scores[name].logits.detach() for name in self.losses},
            **{
                f"weights {name}": own.weights for name, own in self.losses.items() if own.weights is not None
            },
        }

    def _set_rates(self) -> None:
        factor = rate_factor(self.settings, self.total, self._done)
        for group, peak in zip(self._optimiser.param_groups, self._peak_rates, strict=True):
            if isinstance(group["lr"], Tensor):
                group["lr"].fill_(peak * factor)
            else:
                group["lr"] = peak * factor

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
