"""What some trials say of a study on one data set: its table, and the two sides of a contrast."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

import numpy as np
import pandas as pd

from absalab.analysis import contrasts
from absalab.analysis.contrasts import Comparison
from absalab.analysis.settling import POINTS
from absalab.errors import AbsaError, unknown
from absalab.studies.declaration import Contrast, ContrastSide, GridCell, Study
from absalab.studies.search import Seeds, find_winner, shared_seeds
from absalab.studies.trials import Trial

_UNITS = {"attention_distance": "words", "loss": "nats"}  # all other measures are shown as percentages


class ChosenSides(NamedTuple):
    """A contrast on one data set, once dev has chosen among the arms."""

    comparison: Comparison
    measure: str
    compared: str
    trials: Sequence[Trial]


@dataclass(frozen=True)
class Findings:
    """For one data set and one preset."""

    study: Study
    data: str
    preset: str
    trials: Sequence[Trial]

    @cached_property
    def cells(self) -> list[tuple[GridCell, Seeds]]:
        """Each with the trials of the candidate that dev prefers."""
        relevant = [
            trial for trial in self.trials if (trial.data[0], trial.preset) == (self.data, self.preset)
        ]
        cells = self.study.cells(self.data, self.preset)
        winners = [find_winner(cell, relevant, self.study.search_seeds) for cell in cells]
        return [(cell, winner.trials if winner else {}) for cell, winner in zip(cells, winners, strict=True)]

    @property
    def test(self) -> str:
        return self.study.test or self.data

    def table(self) -> pd.DataFrame:
        """A row for each cell that has been run: its mean over the seeds, and their standard deviation."""
        rows = []
        for cell, seeds in self.cells:
            trials = list(seeds.values())
            if trials:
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
        unused = [name for name in ("collapsed", "chosen", "published") if rows and not table[name].any()]
        return table.drop(columns=unused)

    def epochs(self, arms: set[str]) -> pd.DataFrame:
        """A row for each `arm` and `epoch`, with the mean over the seeds. Empty if none has been run."""
        curves = [
            pd.DataFrame(trial.epochs).assign(arm=cell.name)
            for cell, seeds in self.cells
            if cell.is_among(arms)
            for trial in seeds.values()
        ]
        if not curves:
            return pd.DataFrame()
        return pd.concat(curves).groupby(["arm", "epoch"], sort=False, as_index=False).mean()

    def seeds_of(self, contrast: Contrast) -> set[int]:
        """Those that every arm of the contrast has."""
        arms: list[Seeds] = []
        for _, side in contrast.terms():
            cells = self._cells_of(side).values()
            arms += [self._measured(seeds, side) for seeds in cells] or [{}]
        return shared_seeds(arms)

    def runs_a_seed(self, contrast: Contrast) -> int:
        names = {name for _, side in contrast.terms() for name in self._cells_of(side)}
        searched = sum(len(cell.candidates) for cell, _ in self.cells if cell.name in names)
        trials = len(names) if self.study.search_seeds else searched
        return trials * max(self.study.folds, 1)

    def sides(self, contrast: Contrast, seeds: Sequence[int], pool: Sequence[str] = ()) -> ChosenSides:
        """The seeds' variance is pooled over the cells named in `pool`, or else over all."""
        terms, names, used, measures = [], [], [], []
        for sign, side in contrast.terms():
            rivals = {name: {seed: run[seed] for seed in seeds} for name, run in self._cells_of(side).items()}
            picked = _picked(side, rivals)
            names.append(f"{'+' if sign > 0 else '−'} {_describe(side, list(picked))}")
            for trials in (list(run.values()) for run in picked.values()):
                measure = side.measure or self.study.measure or trials[0].headline
                terms.append((sign * _scale(measure) / len(picked), self._tallies(trials, measure)))
                measures.append(measure)
                used += trials
        versions = {trial.contents[self.test] for trial in used}
        sizes = {tallies.shape[-1] for _, tallies in terms}
        if len(versions) > 1 or len(sizes) > 1:
            raise AbsaError(f"The sides of {contrast.says!r} were not scored on the same sentences.")
        arms = self._arms(measure, seeds, pool) if len(set(measures)) == 1 else []
        comparison = Comparison(terms, arms, used[0].sentence_keys(self.test))
        return ChosenSides(comparison, measure, " ".join(names).removeprefix("+ "), used)

    def _arms(self, measure: str, seeds: Sequence[int], pool: Sequence[str]) -> list[np.ndarray]:
        complete = [
            [run[seed] for seed in seeds]
            for cell, run in self.cells
            if run.keys() >= set(seeds) and (not pool or cell.name in pool)
        ]
        return [
            self._tallies(trials, measure)
            for trials in complete
            if all(trial.has_measures(self.test, [measure]) for trial in trials)
        ]

    def _measured(self, seeds: Seeds, side: ContrastSide) -> Seeds:
        needed = [side.measure] if side.measure else []
        return {seed: trial for seed, trial in seeds.items() if trial.has_measures(self.test, needed)}

    def _cells_of(self, side: ContrastSide) -> dict[str, Seeds]:
        return {cell.name: seeds for cell, seeds in self.cells if cell.is_among(side.arms)}

    def _tallies(self, trials: Sequence[Trial], measure: str) -> np.ndarray:
        known = trials[0].measures[self.test]
        if measure not in known:
            raise unknown(f"measure of {trials[0].recipe}", measure, known)
        return np.stack([trial.tallies(self.test, measure) for trial in trials])


def unit_of(measure: str) -> str:
    return _UNITS.get(measure, POINTS)


def _dev(seeds: Seeds) -> float:
    return fmean(trial.dev for trial in seeds.values())


def _picked(side: ContrastSide, cells: dict[str, Seeds]) -> dict[str, Seeds]:
    if side.pick == "mean":
        return cells
    choose = max if side.pick == "best" else min
    name = choose(cells, key=lambda name: _dev(cells[name]))
    return {name: cells[name]}


def _describe(side: ContrastSide, names: list[str]) -> str:
    arms = f"mean({', '.join(names)})" if len(names) > 1 else names[0]
    return f"{arms} [{side.measure}]" if side.measure else arms


def _scale(measure: str) -> int:
    return 1 if measure in _UNITS else 100
