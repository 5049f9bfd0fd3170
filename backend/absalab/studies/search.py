"""Choosing among a cell's candidate settings, by their scores on dev."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from absalab.studies.declaration import GridCell, Setup
from absalab.studies.trials import Trial, by_seed

Seeds = dict[int, Trial]


class Winner(NamedTuple):
    setup: Setup
    trials: Seeds  # those that count towards the cell's score


def find_winner(cell: GridCell, trials: Sequence[Trial], search_seeds: int | None) -> Winner | None:
    """Judged on the seeds that every candidate has, and with `search_seeds` on the first ones alone."""
    tried = [Winner(setup, by_seed(trials, setup)) for setup in cell.candidates]
    shared = shared_seeds([candidate.trials for candidate in tried])
    judging = shared.intersection(range(search_seeds)) if search_seeds else shared
    if not judging:
        return None
    best = max(tried, key=lambda candidate: fmean(candidate.trials[seed].dev for seed in judging))
    counted = best.trials if search_seeds else shared
    return Winner(best.setup, {seed: best.trials[seed] for seed in sorted(counted)})


def shared_seeds(arms: Sequence[Seeds]) -> set[int]:
    return set.intersection(*map(set, arms))
