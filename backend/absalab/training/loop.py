"""The one training loop, for every recipe."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import count, islice
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from absalab.data.example import Example
from absalab.hardware import keep_freed_memory
from absalab.models.core.model import Gold, Model
from absalab.models.core.settings import Training
from absalab.nn.devices import in_bf16, made_current
from absalab.nn.loss_registry import make_loss
from absalab.nn.module_loss import ModuleLoss
from absalab.training.capture import Outputs, Replayer, graphs_on
from absalab.training.labels import Labels
from absalab.training.optimisation import (
    halve_frozen_layers,
    make_optimiser,
    rate_factor,
    uses_bf16,
)
from absalab.training.random_state import generator_states, restore_generators
from absalab.training.recorder import Recorder


class Step(NamedTuple):
    step: int  # from 1
    epoch: int  # from 1
    loss: float
    gradient_norm: float  # before clipping
    ends_epoch: bool


class Loop:
    def __init__(
        self,
        model: Model[Any],
        examples: Sequence[Example],
        settings: Training,
        seed: int,
        loss_module: nn.Module | None = None,
    ) -> None:
        """`loss_module`, if given, is the loss, whatever `settings` name."""
        self.model, self.examples, self.settings, self._seed = model, examples, settings, seed
        self.labels = {task.name: Labels(task, examples) for task in model.tasks}
        for labels in self.labels.values():
            labels.plant_noise(settings.noise, np.random.default_rng(seed))
        self.losses = {
            name: make_loss(dict(settings), labels.class_counts(), loss_module).to(model.device)
            for name, labels in self.labels.items()
            if not labels.task.multi_label
        }
        self.recorders = {name: Recorder(name) for name in self.losses}
        self._objective = model.objective(self.losses)
        shares = [max(task.batch_share(example) for task in model.tasks) for example in examples]
        self._shares = np.array(shares).clip(1)
        epochs = range(1, settings.epochs + 1)
        self.total = settings.steps or sum(len(self._batches(epoch)) for epoch in epochs)

        model.train()  # a pretrained encoder arrives in evaluation mode, whatever its owner's is
        keep_freed_memory()
        self.bf16 = uses_bf16(settings, model)
        if self.bf16:
            halve_frozen_layers(model)
        loss_parameters = [parameter for loss in self.losses.values() for parameter in _trainable(loss)]
        self._trained = [*_trainable(model), *loss_parameters]
        self._optimiser = make_optimiser(settings, model, loss_parameters)
        self._peak_rates = [group["lr"] for group in self._optimiser.param_groups]
        self._done = 0
        self.replayer = self._make_replayer()

    def _make_replayer(self) -> Replayer | None:
        # A graph would replay a user's loss without its Python, and without our checks of it.
        if not self.settings.capture or any(isinstance(loss, ModuleLoss) for loss in self.losses.values()):
            return None
        graphs = graphs_on(self.model.device, self._optimiser)
        if graphs is None:
            return None
        for group in self._optimiser.param_groups:  # a graph would keep a number's first value
            group["lr"] = torch.tensor(group["lr"], device=self.model.device)
        return Replayer(self._learn, graphs)

    def precision(self) -> AbstractContextManager[None]:
        return in_bf16(self.model.device, self.bf16)

    def steps(self) -> Iterator[Step]:
        remaining = islice(self._all_batches(), self._done, self.total)
        for step, (epoch, batch, ends_epoch) in enumerate(remaining, start=self._done + 1):
            loss, gradient_norm = self.update(step, batch)
            yield Step(step, epoch, loss, gradient_norm, ends_epoch)

    def update(self, step: int, batch: Sequence[int]) -> tuple[float, float]:
        """Learn from these examples; return the loss and the gradient's norm."""
        if not self.model.training:
            self.model.train()
        gold = {name: labels.gold(batch, self.model.device) for name, labels in self.labels.items()}
        with self.precision():
            inputs = self.model.prepare([self.examples[index] for index in batch])
        self._set_rates()
        with made_current(self.model.device):
            learnt = self._replay(inputs, gold) or self._learn(inputs, gold)
        self._done += 1
        for task, recorder in self.recorders.items():
            rows = self.labels[task].rows(batch)
            logits = learnt[f"logits {task}"][: len(rows)]  # a graph's outputs are padded
            weights = learnt.get(f"weights {task}")
            weights = None if weights is None else weights[: len(rows)]
            recorder.observe(step, rows, logits, gold[task].labels, weights, self.losses[task].gradients)
        loss, norm = learnt["loss and norm"].tolist()  # the one result that the host waits for
        return loss, norm

    def _replay(self, inputs: Any, gold: Mapping[str, Gold]) -> Outputs | None:
        """None if this step cannot be a CUDA graph."""
        if not self.replayer or self.replayer.has_failed:
            return None
        fixed = self.model.in_fixed_shapes(inputs)
        if fixed is None:
            return None
        padded_gold = {task: labels.padded(len(fixed.owners)) for task, labels in gold.items()}
        return self.replayer(fixed, padded_gold)

    def _learn(self, inputs: Any, gold: Mapping[str, Gold]) -> Outputs:
        with self.precision():
            scores = self.model(inputs)
        parts = [part.weight * part.value(scores[part.task], gold[part.task]) for part in self._objective]
        total = torch.stack(parts).sum()
        total.backward()
        norm = torch.nn.utils.clip_grad_norm_(self._trained, self.settings.clip)
        self._optimiser.step()
        self._optimiser.zero_grad()
        learnt = {"loss and norm": torch.stack([total.detach(), norm])}
        for task, loss in self.losses.items():
            learnt[f"logits {task}"] = scores[task].logits.detach()
            if loss.weights is not None:
                learnt[f"weights {task}"] = loss.weights
        return learnt

    def _set_rates(self) -> None:
        factor = rate_factor(self.settings, self.total, self._done)
        for group, peak in zip(self._optimiser.param_groups, self._peak_rates, strict=True):
            if isinstance(group["lr"], Tensor):
                group["lr"].fill_(peak * factor)
            else:
                group["lr"] = peak * factor

    def state(self) -> dict[str, dict[str, Tensor]]:
        """Groups of named tensors: all that changes as the loop runs."""
        moments = self._optimiser.state_dict()["state"]
        return {
            "weights": {name: p for name, p in self.model.named_parameters() if p.requires_grad},
            "random": generator_states(self.model.device),
            **{f"moments {index}": of_parameter for index, of_parameter in moments.items()},
            **{f"loss {task}": loss.state_dict() for task, loss in self.losses.items()},
            **{f"records {task}": recorder.state() for task, recorder in self.recorders.items()},
        }

    def restore(self, state: Mapping[str, Mapping[str, Tensor]], done: int) -> None:
        self._done = done
        self.model.load_state_dict(state["weights"], strict=False)
        restore_generators(state["random"], self.model.device)
        moments = {int(key.split()[1]): group for key, group in state.items() if key.startswith("moments ")}
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": moments})
        for task, loss in self.losses.items():
            loss.load_state_dict(state.get(f"loss {task}", {}))
            self.recorders[task].restore(state[f"records {task}"], self.model.device)

    def _all_batches(self) -> Iterator[tuple[int, list[int], bool]]:
        """Without end: the epoch, a batch, and whether it is the epoch's last."""
        for epoch in count(1):
            batches = self._batches(epoch)
            for batch in batches:
                yield epoch, batch, batch is batches[-1]

    def _batches(self, epoch: int) -> list[list[int]]:
        """Depends on the seed alone, so two runs with one seed see the same batches."""
        order = np.random.default_rng([self._seed, epoch]).permutation(len(self.examples))
        batch_of = (self._shares[order].cumsum() - 1) // self.settings.batch
        starts = np.flatnonzero(np.diff(batch_of)) + 1
        return [batch.tolist() for batch in np.split(order, starts)]


def _trainable(module: nn.Module) -> list[nn.Parameter]:
    return [parameter for parameter in module.parameters() if parameter.requires_grad]
