"""Keeps every target's gradient norm, from the logits that training has computed anyway."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from absalab.nn.losses import gold_log_probability
from absalab.runs.records import fine_bin, write_records
from absalab.runs.writer import RunWriter


class _Batch(NamedTuple):
    step: int
    rows: np.ndarray
    log_p: Tensor
    predicted: Tensor
    weights: Tensor
    gradients: Tensor | None = None


class Recorder:
    """For one task. A step costs three small tensor operations; the tables are made once, at the end."""

    def __init__(self, task: str) -> None:
        self.task = task
        self._batches: list[_Batch] = []

    @torch.no_grad()
    def observe(
        self,
        step: int,
        rows: np.ndarray,
        logits: Tensor,
        labels: Tensor,
        weights: Tensor | None,
        gradients: Tensor | None = None,
    ) -> None:
        """`rows` are the targets' places in the table that `save` will be given."""
        log_p = gold_log_probability(logits, labels)
        weights = torch.ones_like(log_p) if weights is None else weights
        self._batches.append(_Batch(step, rows, log_p, logits.argmax(-1), weights, gradients))

    def save(self, writer: RunWriter, targets: pd.DataFrame, kept: np.ndarray) -> None:
        """Histograms count all labelled targets but the probe's; only the `kept` are stored one by one."""
        if not self._batches:
            return
        visits = self._visits()
        visited = targets.iloc[visits.target].reset_index(drop=True)
        usable = (visited.gold >= 0) & visits.g.notna()
        labelled = visits.assign(gold=visited.gold, planted=visited.gold != visited.truth)
        taught = labelled[usable & ~visited.probe]
        if taught.empty:
            return
        kept = kept & (targets.gold >= 0).to_numpy()
        visits = visits[usable & kept[visits.target]]
        renumbered = (kept.cumsum() - 1).astype(np.int32)
        visits = visits.assign(target=renumbered[visits.target])
        write_records(writer, self.task, targets[kept], visits, _histograms(taught))

    def state(self) -> dict[str, Tensor]:
        """The batches end to end."""
        batches = self._batches
        state = {
            "step": torch.tensor([batch.step for batch in batches]),
            "count": torch.tensor([len(batch.rows) for batch in batches]),
            "rows": torch.as_tensor(np.concatenate([batch.rows for batch in batches])),
            "log_p": torch.cat([batch.log_p for batch in batches]),
            "predicted": torch.cat([batch.predicted for batch in batches]),
            "weights": torch.cat([batch.weights for batch in batches]),
        }
        if any(batch.gradients is not None for batch in batches):
            state["gradients"] = torch.cat([_gradients_of(batch) for batch in batches])
        return state

    def restore(self, state: Mapping[str, Tensor], device: torch.device) -> None:
        counts = state["count"].tolist()
        rows = [of_batch.numpy() for of_batch in state["rows"].split(counts)]
        measured = [state[name].to(device).split(counts) for name in _Batch._fields[2:] if name in state]
        self._batches = [
            _Batch(*fields) for fields in zip(state["step"].tolist(), rows, *measured, strict=True)
        ]

    def _visits(self) -> pd.DataFrame:
        state = self.state()
        visits = pd.DataFrame({
            "target": state["rows"].numpy(),
            "step": state["step"].repeat_interleave(state["count"]).numpy().astype(np.int32),
            "g": -state["log_p"].expm1().numpy(force=True),
            "predicted": state["predicted"].numpy(force=True).astype(np.int16),
            "weight": state["weights"].numpy(force=True),
        })  # fmt: skip
        if "gradients" in state:
            visits["gradient"] = state["gradients"].numpy(force=True)
        return visits


def _gradients_of(batch: _Batch) -> Tensor:
    """The probe's batches have none, since they are only scored."""
    return torch.zeros_like(batch.log_p) if batch.gradients is None else batch.gradients


def _histograms(visits: pd.DataFrame) -> pd.DataFrame:
    means = {column: (column, "mean") for column in ("g", "weight", "gradient") if column in visits}
    binned = visits.assign(bin=fine_bin(visits.g.to_numpy()))
    cells = binned.groupby(["step", "gold", "planted", "bin"], as_index=False)
    return cells.agg(count=("g", "size"), **means)
