"""One task's labels for a whole set of examples, as flat arrays."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
import pandas as pd
import torch

from absalab.data.example import Example
from absalab.models.core.model import Gold
from absalab.tasks.base import Task


class Labels:
    def __init__(self, task: Task, examples: Sequence[Example]) -> None:
        self.task, self.examples = task, examples
        by_example = [task.gold(example) for example in examples]
        self.starts = np.cumsum([0, *map(len, by_example)])
        self.truth = np.array([label for labels in by_example for label in labels], dtype=np.int64)
        self.taught = self.truth.copy()

    def plant_noise(self, share: float, random: np.random.Generator) -> None:
        units = [
            slice(start + unit.start, start + unit.stop)
            for start, stop in zip(self.starts, self.starts[1:], strict=False)
            for unit in self.task.labelled_units(self.truth[start:stop].tolist())
        ]
        for turn, chosen in enumerate(random.permutation(len(units))[: round(share * len(units))]):
            self.taught[units[chosen]] = self.task.mislabel(self.truth[units[chosen]].tolist(), turn, random)

    def rows(self, batch: Sequence[int]) -> np.ndarray:
        """The places in `taught` of these examples' targets."""
        return np.concatenate([np.arange(self.starts[index], self.starts[index + 1]) for index in batch])

    def gold(self, batch: Sequence[int], device: torch.device) -> Gold:
        counts = [int(self.starts[index + 1] - self.starts[index]) for index in batch]
        given = [self.task.soft(self.examples[index]) for index in batch]
        soft = None
        if any(rows is not None for rows in given):
            filled = [
                np.full((count, len(self.task.labels)), np.nan) if rows is None else rows
                for rows, count in zip(given, counts, strict=True)
            ]
            soft = torch.as_tensor(np.concatenate(filled), dtype=torch.float32, device=device)
        return Gold(torch.as_tensor(self.taught[self.rows(batch)], device=device), soft, counts)

    def class_counts(self) -> np.ndarray:
        return np.bincount(self.taught[self.taught >= 0], minlength=len(self.task.labels))

    def table(self) -> pd.DataFrame:
        """Where each target stands, in a form that holds none of the text."""
        places = [
            (example.key, *example.span_of(target.words), target.category or "")
            for example in self.examples
            for target in self.task.targets(example)
        ]
        table = pd.DataFrame(places, columns=["example", "start", "end", "category"])
        table = table.astype({"example": np.int64, "start": np.int32, "end": np.int32, "category": str})
        return table.assign(gold=self.taught.astype(np.int16), truth=self.truth.astype(np.int16))


def fingerprint(labels: Sequence[Labels]) -> str:
    digest = blake2b(np.array([example.key for example in labels[0].examples]).tobytes(), digest_size=8)
    for task in labels:
        digest.update(task.truth.tobytes())
    return digest.hexdigest()
