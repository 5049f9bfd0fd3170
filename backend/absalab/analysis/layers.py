"""Tables of what a model's branches say, and of what its layers know."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from absalab.data.example import Example
from absalab.runs.run import Run
from absalab.views.layers import PROBE, Branches, Transitions


def branch_rows(view: Branches) -> tuple[list[str], np.ndarray]:
    """A name and `[targets, labels]` for each branch, then for all together if there are several."""
    names = [f"layer {layer}" for layer in view.layers]
    if len(names) == 1:
        return names, view.probabilities
    return [*names, "all"], np.concatenate([view.probabilities, view.combined[None]])


def branches_table(view: Branches, example: Example) -> pd.DataFrame:
    names, probabilities = branch_rows(view)
    table = pd.DataFrame(probabilities.reshape(-1, len(view.labels)), columns=view.labels)
    if view.per_word:
        table.insert(0, "word", [example.forms[index] for index in view.words] * len(names))
    table.insert(0, "branch", np.repeat(names, probabilities.shape[1]))
    return table


def transitions_table(view: Transitions) -> pd.DataFrame:
    scores = np.block([[view.start[None], np.full((1, 1), np.nan)], [view.scores, view.end[:, None]]])
    return pd.DataFrame(scores, ["start", *view.labels], [*view.labels, "end"]).rename_axis("from")


def probe_table(runs: Sequence[Run]) -> pd.DataFrame:
    """A row for each `run` and `layer`, with the dev `score` of a linear probe on that layer."""
    return pd.concat(with_intervals(run.table(PROBE)).assign(run=run.name) for run in runs)


def with_intervals(probe: pd.DataFrame) -> pd.DataFrame:
    """Adds `score`, and for an accuracy its 95% Wilson interval."""
    if "accuracy" not in probe:
        return probe.assign(score=probe.f1)
    ends = [
        binomtest(round(accuracy * count), count).proportion_ci(method="wilson")
        for accuracy, count in zip(probe.accuracy, probe.dev_targets, strict=True)
    ]
    return probe.assign(score=probe.accuracy, low=[end.low for end in ends], high=[end.high for end in ends])


def epochs_table(runs: Sequence[Run]) -> pd.DataFrame:
    """A row for each `run` and `epoch`."""
    return pd.concat(run.table("epochs").assign(run=run.name) for run in runs)


def best_epochs(epochs: pd.DataFrame) -> tuple[int, int]:
    """Of one run: the epoch with the lowest loss on dev, and the one with the highest score there."""
    return epochs.epoch[epochs.dev_loss.idxmin()], epochs.epoch[epochs.dev_score.idxmax()]
