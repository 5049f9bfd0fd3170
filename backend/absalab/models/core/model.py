"""What every model of every paper is to the loop, the recorder and the pages."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from absalab.data.example import Example
from absalab.nn.losses import Loss
from absalab.tasks.base import Target, Task
from absalab.views.base import View


@dataclass(frozen=True)
class Scores:
    """One task's output for a batch: a row for each target, example by example."""

    logits: Tensor  # [targets, labels]; their softmax is the model's probabilities
    branches: Tensor | None = None  # [branches, targets, labels], for the objective
    best: Tensor | None = None  # [targets], where the model decodes jointly


@dataclass(frozen=True)
class Gold:
    """One task's labels for a batch, row for row with `Scores`."""

    labels: Tensor  # [targets], negative where there is none
    soft: Tensor | None  # [targets, labels], NaN in rows that have none; None if no row has any
    counts: Sequence[int]  # the targets of each example

    def padded(self, targets: int) -> "Gold":
        """The labels, and after them targets that have none."""
        filler = targets - len(self.labels)
        labels = nn.functional.pad(self.labels, (0, filler), value=-1)
        soft = None if self.soft is None else nn.functional.pad(self.soft, (0, 0, 0, filler), value=torch.nan)
        return Gold(labels, soft, ())


class LossPart(NamedTuple):
    """One summand of the objective."""

    task: str
    value: Callable[[Scores, Gold], Tensor]
    weight: float = 1.0


class Calibration(NamedTuple):
    temperature: float
    weights: dict[str, np.ndarray]  # those that dividing the logits by it changes


class Inputs(Protocol):
    @property
    def owners(self) -> Tensor:
        """`[units]`: for each row of `Model.embed`, which word of its example it stands for, or -1."""


Prepared = TypeVar("Prepared", bound=Inputs)


class Model(nn.Module, ABC, Generic[Prepared]):
    """Reads no gold label and keeps no state between calls, so threads may share one."""

    tasks: tuple[Task, ...]

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def in_own_words(self, example: Example) -> Example:
        """The example with the words that this model labels, if it splits a text in a way of its own."""
        return example

    @abstractmethod
    def prepare(self, examples: Sequence[Example]) -> Prepared:
        """Tensors on the model's device. Every example has a word, and a target in some task."""

    @abstractmethod
    def embed(self, inputs: Prepared) -> Tensor:
        """`[units, width]` input vectors, example by example. Attribution is to these."""

    @abstractmethod
    def forward(self, inputs: Prepared, embeddings: Tensor | None = None) -> dict[str, Scores]:
        """Scores for every task, by its name. `embeddings`, if given, stand in for `embed(inputs)`."""

    def in_fixed_shapes(self, inputs: Prepared) -> Prepared | None:
        """For CUDA graphs: the inputs in one of a few shapes, which give a row for each unit, targets first.

        Only for a model whose forward pass and objective read nothing of a batch but its tensors.
        """
        return None

    def objective(self, losses: Mapping[str, Loss]) -> list[LossPart]:
        """The parts to add up, given the user's choice of loss for each task."""
        return [chosen_loss(name, loss) for name, loss in losses.items()]

    def views(self, example: Example, focus: Target) -> list[View]:
        """The model's insides as it answers for `focus`."""
        return []

    def calibration(self, dev: Sequence[Example]) -> Calibration | None:
        """Asked of the trained model, before it is scored."""
        return None

    def reports(self, train: Sequence[Example], dev: Sequence[Example]) -> dict[str, pd.DataFrame]:
        """Tables to store with the run, measured on the trained model."""
        return {}


def chosen_loss(task: str, loss: Loss, weight: float = 1.0) -> LossPart:
    return LossPart(task, lambda scores, gold: loss(scores.logits, gold.labels, scores.branches), weight)
