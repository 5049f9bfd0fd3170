"""The map of losses: each one's gain over cross-entropy, as one property of the training data varies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from absalab.analysis import contrasts
from absalab.analysis.gradient_summary import KINDS
from absalab.studies.declaration import Contrast, ContrastSide, GridCell, studies
from absalab.studies.findings import Findings
from absalab.studies.trials import Trial, by_seed

STUDY, BASELINE, USUAL = "loss-map", "ce", "usual"


@dataclass(frozen=True)
class LossMap:
    findings: Findings

    @classmethod
    def of(cls, data: str, trials: Sequence[Trial]) -> "LossMap":
        return cls(Findings(studies()[STUDY], data, "quick", trials))

    @cached_property
    def gains(self) -> pd.DataFrame:
        """A row for each condition and loss that has enough seeds, with its gain in points of F1."""
        rows = []
        for condition, cells in self._conditions.items():
            for loss in [loss for loss in cells if loss != BASELINE]:
                rows += self._gain(condition, loss)
        return pd.DataFrame(rows)

    def trials(self, condition: str, loss: str) -> list[Trial]:
        """At the learning rate that dev chose."""
        cell = self._conditions[condition][loss]
        return next(list(seeds.values()) for other, seeds in self.findings.cells if other is cell)

    def dev_f1_by_rate(self, condition: str, loss: str) -> dict[float, float]:
        """What the search saw with its first seed, in points."""
        first = self.trials(condition, loss)[0].seed
        return {
            float(setup.settings["lr"]): 100 * by_seed(self.findings.trials, setup)[first].dev
            for setup in self._conditions[condition][loss].candidates
        }

    def histograms(self, condition: str, loss: str) -> pd.DataFrame:
        """As `gradient_summary` gives them, averaged over the seeds."""
        trials = self.trials(condition, loss)
        stacked = pd.concat([pd.DataFrame(trial.gradients) for trial in trials])
        return (stacked.groupby(["phase", "bin", "kind"]).sum() / len(trials)).reset_index()

    @cached_property
    def _conditions(self) -> dict[str, dict[str, GridCell]]:
        """The cells by condition, such as `noise=0.2`, and then by loss."""
        found: dict[str, dict[str, GridCell]] = {}
        for cell, _ in self.findings.cells:
            varied = [part for part in cell.name.split()[1:] if not part.startswith("loss=")]
            found.setdefault(" ".join(varied) or USUAL, {})[str(cell.point["loss"])] = cell
        return found

    def _gain(self, condition: str, loss: str) -> list[dict[str, Any]]:
        cells = self._conditions[condition]
        contrast = Contrast(
            says=loss, a=ContrastSide(arms=[cells[loss].name]), b=ContrastSide(arms=[cells[BASELINE].name])
        )
        seeds = sorted(self.findings.seeds_of(contrast))
        if len(seeds) < contrasts.FEWEST_SEEDS:
            return []
        # Little data makes for noisy seeds, so their variance is pooled within a condition only.
        sides = self.findings.sides(contrast, seeds, pool=[cell.name for cell in cells.values()])
        effect = contrasts.effect([sides.comparison])
        _, baseline_tallies = sides.comparison.terms[1]
        return [{
            "condition": condition, "training data": self._describe(condition), "loss": loss,
            "gain": effect.value, "low": effect.low, "high": effect.high,
            "verdict": contrasts.verdict(effect), "seeds": len(seeds), "by_seed": effect.by_seed.tolist(),
            "F1 of CE": 100 * contrasts.score(baseline_tallies).mean(),
            "lr": self.trials(condition, loss)[0].settings["lr"],
            "lr of CE": self.trials(condition, BASELINE)[0].settings["lr"],
        }]  # fmt: skip

    def _describe(self, condition: str) -> str:
        point = self._conditions[condition][BASELINE].point
        if "data_share" in point:
            return f"{point['data_share']:.0%} of the sentences"
        if "noise" in point:
            return f"{point['noise']:.0%} of the aspects mislabelled"
        counts = self.histograms(condition, BASELINE).groupby("kind")["count"].sum()
        outside = f"{counts.get(KINDS[0], 0) / counts.sum():.0%} of the words are O"
        return f"unchanged: {outside}" if condition == USUAL else outside


def mapped_data(trials: Sequence[Trial]) -> list[str]:
    """The data sets on which these trials fill at least one cell of the map."""
    names = dict.fromkeys(trial.data[0] for trial in trials if trial.gradients)
    return [name for name in names if not LossMap.of(name, trials).gains.empty]
