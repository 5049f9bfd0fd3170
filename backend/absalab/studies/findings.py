"""From trials to a study's table and its claims' verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

import numpy as np
import pandas as pd

from absalab.analysis import contrasts
from absalab.analysis.contrasts import FEWEST_SEEDS, Effect, Verdict
from absalab.errors import AbsaError, unknown
from absalab.studies.declaration import Cell, Contrast, Side, Study
from absalab.studies.trials import Trial, by_seed

Seeds = dict[int, Trial]
_IN_WORDS = ("attention_distance",)  # all other measures are shown as percentages


class Judgement(NamedTuple):
    contrast: Contrast
    verdict: Verdict
    effect: Effect | None = None
    measure: str = ""
    compared: str = ""  # the arms, once dev has chosen among them
    trials: Sequence[Trial] = ()

    @property
    def seeds(self) -> list[int]:
        return sorted({trial.seed for trial in self.trials})


@dataclass(frozen=True)
class Findings:
    """What some trials say of a study, on one data set and at one preset."""

    study: Study
    data: str
    preset: str
    trials: Sequence[Trial]

    @cached_property
    def cells(self) -> list[tuple[Cell, Seeds]]:
        """Each with the trials of the candidate that dev prefers."""
        return [(cell, self._searched(cell)) for cell in self.study.cells(self.data, self.preset)]

    def table(self) -> pd.DataFrame:
        """A row for each cell that has been run: its mean over the seeds, and their standard deviation."""
        rows = []
        for cell, seeds in self.cells:
            if trials := list(seeds.values()):
                measure = self.study.measure or trials[0].headline
                scores = pd.Series(_scale(measure) * contrasts.score(self._tallies(trials, measure)))
                rows.append({
                    "arm": cell.name, "measure": measure, "test": scores.mean(), "sd": scores.std(),
                    "dev": 100 * _dev(seeds), "seeds": len(trials),
                    "collapsed": sum(trial.state == "collapsed" for trial in trials),
                    "chosen": " ".join(f"{key}={trials[0].settings[key]}" for key in self.study.search),
                    "published": self.study.arms[cell.arm].published.get(self.data, np.nan),
                })  # fmt: skip
        table = pd.DataFrame(rows)
        return table.drop(
            columns=[c for c in ("collapsed", "chosen", "published") if rows and not table[c].any()]
        )

    def judge(self, claim: str) -> list[Judgement]:
        return [self._judge(contrast) for contrast in self.study.claims[claim].contrasts]

    def _judge(self, contrast: Contrast) -> Judgement:
        sides = [(sign, side, self._cells_of(side)) for sign, side in contrast.terms()]
        shared = _shared([seeds for _, _, cells in sides for seeds in cells.values()])
        if len(shared) < FEWEST_SEEDS:
            return Judgement(contrast, "not run")
        terms, names, used = [], [], []
        for sign, side, cells in sides:
            picked = _picked(
                side, {name: {seed: own[seed] for seed in shared} for name, own in cells.items()}
            )
            names.append(f"{'+' if sign > 0 else '−'} {_describe(side, list(picked))}")
            for seeds in picked.values():
                used += (trials := list(seeds.values()))
                measure = side.measure or self.study.measure or trials[0].headline
                terms.append((sign * _scale(measure) / len(picked), self._tallies(trials, measure)))
        if (
            len({trial.contents[self._test] for trial in used}) > 1
            or len({t.shape[-1] for _, t in terms}) > 1
        ):
            raise AbsaError(f"The sides of {contrast.says!r} were not scored on the same sentences.")
        effect = contrasts.effect(terms)
        compared = " ".join(names).removeprefix("+ ")
        return Judgement(
            contrast, contrasts.verdict(effect, contrast.margin), effect, measure, compared, used
        )

    @property
    def _test(self) -> str:
        return self.study.test or self.data

    def _searched(self, cell: Cell) -> Seeds:
        tried = [by_seed(self.trials, setup) for setup in cell.candidates]
        shared = _shared(tried)
        return max(({seed: seeds[seed] for seed in shared} for seeds in tried), key=_dev) if shared else {}

    def _cells_of(self, side: Side) -> dict[str, Seeds]:
        return {cell.name: seeds for cell, seeds in self.cells if {cell.arm, cell.name} & set(side.arms)}

    def _tallies(self, trials: Sequence[Trial], measure: str) -> np.ndarray:
        if measure not in (known := trials[0].measures[self._test]):
            raise unknown(f"measure of {trials[0].recipe}", measure, known)
        return np.stack([trial.tallies(self._test, measure) for trial in trials])


def _shared(arms: Sequence[Seeds]) -> list[int]:
    return sorted(set.intersection(*map(set, arms)))


def _dev(seeds: Seeds) -> float:
    return fmean(trial.dev for trial in seeds.values())


def _picked(side: Side, cells: dict[str, Seeds]) -> dict[str, Seeds]:
    if side.pick == "mean":
        return cells
    name = (max if side.pick == "best" else min)(cells, key=lambda name: _dev(cells[name]))
    return {name: cells[name]}


def _describe(side: Side, names: list[str]) -> str:
    arms = f"mean({', '.join(names)})" if len(names) > 1 else names[0]
    return f"{arms} [{side.measure}]" if side.measure else arms


def _scale(measure: str) -> int:
    return 1 if measure in _IN_WORDS else 100
