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


class _Sighting(NamedTuple):
    step: int
    rows: np.ndarray
    log_p: Tensor
    predicted: Tensor
    weights: Tensor


class Recorder:
    """For one task. A step costs three small tensor operations; the tables are made once, at the end."""

    def __init__(self, task: str) -> None:
        self.task = task
        self._sightings: list[_Sighting] = []

    @torch.no_grad()
    def observe(
        self, step: int, rows: np.ndarray, logits: Tensor, labels: Tensor, weights: Tensor | None
    ) -> None:
        """`rows` are the targets' places in the table that `save` will be given."""
        log_p = gold_log_probability(logits, labels)
        weights = torch.ones_like(log_p) if weights is None else weights
        self._sightings.append(_Sighting(step, rows, log_p, logits.argmax(-1), weights))

    def save(self, writer: RunWriter, targets: pd.DataFrame, kept: np.ndarray) -> None:
        """Histograms count all labelled targets but the probe's; only the `kept` are stored one by one."""
        if not self._sightings:
            return
        visits = self._visits()
        about = targets.iloc[visits.target].reset_index(drop=True)
        usable = (about.gold >= 0) & visits.g.notna()
        cells = visits.assign(gold=about.gold, planted=about.gold != about.truth)[usable & ~about.probe]
        if cells.empty:
            return
        histograms = (
            cells.assign(bin=fine_bin(cells.g.to_numpy()))
            .groupby(["step", "gold", "planted", "bin"], as_index=False)
            .agg(count=("g", "size"), g=("g", "mean"), weight=("weight", "mean"))
        )
        kept = kept & (targets.gold >= 0).to_numpy()
        visits = visits[usable & kept[visits.target]]
        renumbered = (kept.cumsum() - 1).astype(np.int32)
        write_records(
            writer, self.task, targets[kept], visits.assign(target=renumbered[visits.target]), histograms
        )

    def state(self) -> dict[str, Tensor]:
        steps, rows, *measured = zip(*self._sightings, strict=True)
        return {
            "step": torch.tensor(steps),
            "count": torch.tensor([len(own) for own in rows]),
            "rows": torch.as_tensor(np.concatenate(rows)),
            **{name: torch.cat(own) for name, own in zip(_Sighting._fields[2:], measured, strict=True)},
        }

    def restore(self, state: Mapping[str, Tensor], device: torch.device) -> None:
        counts = state["count"].tolist()
        rows = [own.numpy() for own in state["rows"].split(counts)]
        measured = [state[name].to(device).split(counts) for name in _Sighting._fields[2:]]
        self._sightings = list(
            map(_Sighting._make, zip(state["step"].tolist(), rows, *measured, strict=True))
        )

    def _visits(self) -> pd.DataFrame:
        steps, rows, log_p, predicted, weights = zip(*self._sightings, strict=True)
        return pd.DataFrame({
            "target": np.concatenate(rows),
            "step": np.repeat(steps, [len(own) for own in rows]).astype(np.int32),
            "g": -torch.cat(log_p).expm1().numpy(force=True),
            "predicted": torch.cat(predicted).numpy(force=True).astype(np.int16),
            "weight": torch.cat(weights).numpy(force=True),
        })  # fmt: skip
