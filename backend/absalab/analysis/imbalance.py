"""How unevenly a task's labels occur."""

from collections.abc import Sequence

import pandas as pd

from absalab.data.example import Example
from absalab.tasks.base import UNLABELLED, Task


def labelled_targets(task: Task, examples: Sequence[Example]) -> pd.DataFrame:
    """A row for each: `example` (an index), its words `first` to `stop`, `category` and `label`."""
    rows = [
        (index, *target, task.labels[label])
        for index, example in enumerate(examples)
        if example.words
        for target, label in zip(task.targets(example), task.gold(example), strict=True)
        if label != UNLABELLED
    ]
    return pd.DataFrame(rows, columns=["example", "first", "stop", "category", "label"])


def label_counts(task: Task, targets: pd.DataFrame) -> pd.DataFrame:
    """By label: its `count`, its `share`, and the `ratio` of the commonest label's count to its own."""
    counts = targets.label.value_counts().reindex(task.labels, fill_value=0)
    ratio = counts.max() / counts.where(counts > 0)
    return pd.DataFrame({"count": counts, "share": counts / counts.sum(), "ratio": ratio}).rename_axis(
        "label"
    )
