"""What a user asks to have run: a study, or the part of it that one claim needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from absalab.errors import unknown
from absalab.studies import claims
from absalab.studies.claims import ClaimReport
from absalab.studies.declaration import GridCell, Setup, Study, claim_homes, read_study, studies
from absalab.studies.findings import Findings
from absalab.studies.search import find_winner
from absalab.studies.trials import Trial


class WantedTrials(NamedTuple):
    """The trials of one setup that a study rests on."""

    setup: Setup
    seeds: int
    measures: frozenset[str] = frozenset()  # those that the study names; every trial has its main score


@dataclass(frozen=True)
class Scope:
    study: Study
    claim: str | None = None  # if set, only the arms that it compares
    preset: str = "quick"
    seeds: int | None = None  # in place of the study's number
    other_data: Sequence[str] = ()  # in place of the study's

    @property
    def data(self) -> Sequence[str]:
        return self.other_data or self.study.data

    @property
    def claims(self) -> list[str]:
        return [self.claim] if self.claim else list(self.study.claims)

    def cells(self, data: str) -> list[GridCell]:
        arms = self.study.arms_of(self.claim) if self.claim else set(self.study.arms)
        return [cell for cell in self.study.cells(data, self.preset) if cell.is_among(arms)]

    def wanted(self) -> list[WantedTrials]:
        """Every candidate of the search, with the seeds that choose among them."""
        seeds = min(self._all_seeds, self.study.search_seeds or self._all_seeds)
        return [
            WantedTrials(setup, seeds, self._measures(cell))
            for cell in self._all_cells
            for setup in cell.candidates
        ]

    def wanted_of_winners(self, trials: Sequence[Trial], guessing: bool) -> list[WantedTrials]:
        """With all the seeds. Where a search has no winner yet, `guessing` takes its first candidate."""
        wanted = []
        for cell in self._all_cells:
            winner = find_winner(cell, trials, self.study.search_seeds)
            if winner or guessing:
                setup = winner.setup if winner else cell.candidates[0]
                wanted.append(WantedTrials(setup, self._all_seeds, self._measures(cell)))
        return wanted

    def findings(self, trials: Sequence[Trial]) -> list[Findings]:
        return [Findings(self.study, data, self.preset, trials) for data in self.data]

    def scores(self, trials: Sequence[Trial]) -> pd.DataFrame:
        """A row for each data set, and each of the scope's cells that has been run."""
        tables = []
        for findings in self.findings(trials):
            table = findings.table()
            names = [cell.name for cell in self.cells(findings.data)]
            table.insert(0, "data", findings.data)
            tables.append(table[table.arm.isin(names)] if len(table) else table)
        return pd.concat(tables, ignore_index=True)

    def reports(self, trials: Sequence[Trial]) -> list[ClaimReport]:
        sources = {claims.USERS_RUNS: trials}
        planned = self.study.model_copy(update={"seeds": self._all_seeds})
        return [claims.report(planned, claim, sources, self.data, self.preset) for claim in self.claims]

    @property
    def _all_seeds(self) -> int:
        return self.seeds or self.study.seeds

    @property
    def _all_cells(self) -> list[GridCell]:
        return [cell for data in self.data for cell in self.cells(data)]

    def _measures(self, cell: GridCell) -> frozenset[str]:
        sides = [side for claim in self.claims for side in self.study.sides_of(claim)]
        named = [self.study.measure, *(side.measure for side in sides if cell.is_among(side.arms))]
        return frozenset(name for name in named if name)


def find_scopes(name: str) -> list[Scope]:
    """By the name of a shipped study or claim, `all`, `claims`, or the path of a TOML file."""
    of_studies = {study: Scope(declared) for study, declared in studies().items()}
    of_claims = {claim: Scope(studies()[home], claim) for claim, home in claim_homes().items()}
    choices = {key: [scope] for key, scope in (of_studies | of_claims).items()}
    choices |= {"all": list(of_studies.values()), "claims": list(of_claims.values())}
    for spelling in (name.lower(), name.upper()):
        if spelling in choices:
            return choices[spelling]
    if Path(name).suffix or Path(name).is_file():
        return [Scope(read_study(Path(name)))]
    raise unknown("study", name, choices)
