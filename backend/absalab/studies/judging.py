"""A contrast's verdict, from its mean over several data sets."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from absalab.analysis import contrasts
from absalab.analysis.contrasts import FEWEST_SEEDS, Effect, Verdict
from absalab.analysis.settling import EffectAgainstPaper
from absalab.studies.declaration import Contrast
from absalab.studies.findings import ChosenSides, Findings, unit_of
from absalab.studies.trials import Trial


@dataclass(frozen=True)
class Judgement:
    contrast: Contrast
    findings: Sequence[Findings]  # one for each data set
    missing: Sequence[str] = ()  # the data sets that have too few seeds to count

    @property
    def data(self) -> list[str]:
        return [found.data for found in self.findings]

    @cached_property
    def seeds(self) -> list[int]:
        """Those that every arm has on every data set."""
        on_each = [found.seeds_of(self.contrast) for found in self.findings]
        return sorted(set.intersection(*on_each)) if on_each else []

    @cached_property
    def sides(self) -> list[ChosenSides]:
        enough = len(self.seeds) >= FEWEST_SEEDS
        return [found.sides(self.contrast, self.seeds) for found in self.findings] if enough else []

    @cached_property
    def effect(self) -> Effect | None:
        return contrasts.effect([sides.comparison for sides in self.sides]) if self.sides else None

    @property
    def verdict(self) -> Verdict:
        return contrasts.verdict(self.effect, self.contrast.margin) if self.effect else "not run"

    @property
    def published(self) -> float | None:
        """The paper's mean over the same data sets, if it has a figure for each."""
        figures = self.contrast.published
        if not self.data or not figures.keys() >= set(self.data):
            return None
        return fmean(figures[data] for data in self.data)

    @property
    def measure(self) -> str:
        return ", ".join(dict.fromkeys(sides.measure for sides in self.sides))

    @property
    def compared(self) -> str:
        """The arms, once dev has chosen among them. It chooses on each data set."""
        return "; ".join(dict.fromkeys(sides.compared for sides in self.sides))

    @property
    def trials(self) -> list[Trial]:
        return [trial for sides in self.sides for trial in sides.trials]

    @property
    def against_paper(self) -> EffectAgainstPaper | None:
        return self.effect and EffectAgainstPaper(self.effect, self.published, unit_of(self.measure))

    @property
    def is_settled(self) -> bool:
        return bool(self.against_paper and self.against_paper.reason)

    @property
    def lacks_planned_runs(self) -> bool:
        return bool(self.missing) or any(len(self.seeds) < found.study.seeds for found in self.findings)

    def by_data(self) -> list["Judgement"]:
        return [Judgement(self.contrast, [found]) for found in self.findings]

    def finding(self) -> str:
        """What was compared, and what came of it."""
        return f"{self.contrast.says}: {self.in_words()}"

    def in_words(self) -> str:
        if self.against_paper is None:
            return "not run."
        interval = self.against_paper.in_words()
        if self.contrast.margin:
            interval += f" The claim allows a difference of {self.contrast.margin:g}."
        if self.is_settled:
            return interval
        if self.lacks_planned_runs:  # a forecast would ignore a data set, or count runs that are made
            return f"{interval} The rest of the planned runs may settle it."
        runs_a_seed = sum(found.runs_a_seed(self.contrast) for found in self.findings)
        return f"{interval} {self.against_paper.remedy(runs_a_seed)}"


def judge(contrast: Contrast, findings: Sequence[Findings], missing: Sequence[str]) -> Judgement:
    def is_pooled(data: str) -> bool:
        return not contrast.only or data in contrast.only

    pooled = [found for found in findings if is_pooled(found.data)]
    return Judgement(contrast, pooled, list(filter(is_pooled, missing)))
