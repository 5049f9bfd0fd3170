"""The papers' claims, each judged by the best evidence on this machine."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from absalab.analysis.contrasts import FEWEST_SEEDS, Verdict, together
from absalab.studies.declaration import Contrast, Study, claim_homes, studies
from absalab.studies.findings import Findings
from absalab.studies.judging import Judgement, judge
from absalab.studies.trials import SHIPPED, Trial, read_trials, users_folder

USERS_RUNS, SHIPPED_RESULTS = "your runs", "shipped results"
Sources = Mapping[str, Sequence[Trial]]
_FIGURES = ("ours", "low", "high", "detectable")
_COLUMNS = (
    "claim", "contrast", "paper", *_FIGURES, "verdict", "settled", "seeds",
    "by_seed", "data", "preset", "encoder",
)  # fmt: skip


@dataclass(frozen=True)
class ClaimReport:
    name: str
    study: Study
    source: str
    preset: str
    findings: Sequence[Findings]  # one for each data set
    missing: Sequence[str]  # the data sets that have too few seeds to count
    judgements: Sequence[Judgement]  # one for each contrast

    @property
    def says(self) -> str:
        return self.study.claims[self.name].says

    @property
    def data(self) -> list[str]:
        return [found.data for found in self.findings]

    @property
    def deciding(self) -> list[Judgement]:
        return [judgement for judgement in self.judgements if judgement.contrast.decides]

    @property
    def verdict(self) -> Verdict:
        return together([judgement.verdict for judgement in self.deciding])

    @property
    def seeds(self) -> int:
        return min((len(judgement.seeds) for judgement in self.deciding), default=0)

    @property
    def missing_seeds(self) -> int:
        return max(self.study.seeds - self.seeds, 0)

    @property
    def is_fully_run(self) -> bool:
        """Stopping as soon as an interval looks settled would favour chance findings."""
        return not self.missing and not self.missing_seeds

    @property
    def is_settled(self) -> bool:
        return self.is_fully_run and all(judgement.is_settled for judgement in self.deciding)

    @property
    def encoders(self) -> list[str]:
        trials = [trial for judgement in self.judgements for trial in judgement.trials]
        return sorted({trial.settings["encoder"] for trial in trials})

    def in_words(self) -> str:
        """The claim and its verdict, and under them a line for each contrast that decides it."""
        if self.verdict == "not run":
            return f"{self.says} No verdict: it needs {FEWEST_SEEDS} seeds."
        findings = [f"  {judgement.finding()}" for judgement in self.deciding]
        return "\n".join([f"{self.says} {self.verdict.capitalize()}.", *findings])

    def summary(self) -> dict[str, Any]:
        """As `absalab claims --json` prints it."""
        return {
            "name": self.name,
            "says": self.says,
            "verdict": self.verdict,
            "settled": self.is_settled,
            "data": ", ".join(self.data),
            "missing_data": list(self.missing),
            "missing_seeds": self.missing_seeds,
            "preset": self.preset,
            "encoders": self.encoders,
            "source": self.source,
            "contrasts": [_contrast(judgement) for judgement in self.judgements],
        }


def read_sources() -> Sources:
    return {USERS_RUNS: read_trials(users_folder()), SHIPPED_RESULTS: read_trials(SHIPPED)}


def report(
    study: Study, claim: str, sources: Sources, data: Sequence[str] = (), preset: str = ""
) -> ClaimReport:
    """`paper` comes before `quick`, and the user's runs before ours. The two are never mixed.

    Data sets that have too few seeds are left out, and the claim then counts as not settled.
    """
    contrasts = study.claims[claim].contrasts
    for tried in [preset] if preset else ["paper", "quick"]:
        for source, trials in sources.items():
            findings = [Findings(study, name, tried, trials) for name in data or study.data]
            missing = [found.data for found in findings if not _has_seeds(found, contrasts)]
            ready = [found for found in findings if found.data not in missing] or findings
            judgements = [judge(contrast, ready, missing) for contrast in contrasts]
            found = ClaimReport(claim, study, source, tried, ready, missing, judgements)
            if found.verdict != "not run":
                return found
    return found


def all_reports(sources: Sources) -> list[ClaimReport]:
    return [report(studies()[study], claim, sources) for claim, study in claim_homes().items()]


def further_reports(claim: str, sources: Sources) -> list[ClaimReport]:
    """The same claim in the studies that only add evidence."""
    asides = [study for study in studies().values() if study.aside and claim in study.claims]
    return [report(study, claim, sources) for study in asides]


def headlines(sources: Sources) -> pd.DataFrame:
    """Each paper's main model at the `paper` preset, from the user's trials if there are any."""
    study, tables = studies()["headlines"], []
    for data in study.data:
        for source, trials in sources.items():
            arms = Findings(study, data, "paper", trials).table()
            if not arms.empty:
                tables.append(arms.assign(data=data, source=source))
                break
    columns = ["arm", "data", "measure", "test", "published", "seeds", "source"]
    return pd.concat(tables).reindex(columns=columns) if tables else pd.DataFrame()


def table(reports: Sequence[ClaimReport], deciding_only: bool = True) -> pd.DataFrame:
    """A row for each contrast."""
    rows = [
        _row(found, judgement)
        for found in reports
        for judgement in (found.deciding if deciding_only else found.judgements)
    ]
    return _as_table(rows)


def table_by_data(found: ClaimReport, judgement: Judgement) -> pd.DataFrame:
    """The mean over the data sets, and under it a row for each."""
    parts = judgement.by_data() if len(judgement.data) > 1 else []
    return _as_table([_row(found, part) for part in (judgement, *parts)])


def basis(reports: Sequence[ClaimReport]) -> str:
    """Names the presets, encoders and data behind a figure."""
    judged = [report for report in reports if report.verdict != "not run"]
    facts = {
        "From": [report.source for report in judged],
        "Preset": [report.preset for report in judged],
        "Encoder": [encoder.rpartition("/")[2] for report in judged for encoder in report.encoders],
        "Data": [data for report in judged for data in report.data],
    }
    return " ".join(
        f"{name}: {', '.join(dict.fromkeys(values))}." for name, values in facts.items() if values
    )


def _has_seeds(findings: Findings, contrasts: Sequence[Contrast]) -> bool:
    deciding = [contrast for contrast in contrasts if contrast.decides]
    return all(len(findings.seeds_of(contrast)) >= FEWEST_SEEDS for contrast in deciding)


def _row(found: ClaimReport, judgement: Judgement) -> dict[str, Any]:
    figures = _figures(judgement)
    return {
        "claim": found.name,
        "contrast": judgement.contrast.says,
        "paper": judgement.published,
        **{name: figures.get(name) for name in _FIGURES},
        "verdict": judgement.verdict,
        "settled": "yes" if judgement.is_settled and found.is_fully_run else "no",
        "seeds": len(judgement.seeds),
        "by_seed": list(figures.get("by_seed", {}).values()),
        "data": ", ".join(judgement.data),
        "preset": found.preset,
        "encoder": ", ".join(found.encoders),
    }


def _as_table(rows: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=_COLUMNS).astype(dict.fromkeys(["paper", *_FIGURES], float))


def _contrast(judgement: Judgement) -> dict[str, Any]:
    against_paper = judgement.against_paper
    return {
        **judgement.contrast.model_dump(include={"says", "decides", "margin"}),
        **_figures(judgement),
        "settled": against_paper and against_paper.reason,
        "in_words": judgement.in_words(),
        "by_data": {part.data[0]: _figures(part) for part in judgement.by_data()},
    }


def _figures(judgement: Judgement) -> dict[str, Any]:
    found: dict[str, Any] = {"published": judgement.published, "verdict": judgement.verdict}
    effect = judgement.effect
    if effect is None:
        return found
    return found | {
        "compared": judgement.compared,
        "measure": judgement.measure,
        "ours": effect.value,
        "low": effect.low,
        "high": effect.high,
        "detectable": effect.detectable,
        "by_seed": dict(zip(map(str, judgement.seeds), effect.by_seed.tolist(), strict=True)),
    }
