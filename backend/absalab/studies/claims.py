"""The papers' claims, each judged by the best evidence on this machine."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from absalab.analysis.contrasts import Verdict, together
from absalab.studies.declaration import Study, claim_homes, studies
from absalab.studies.findings import Findings, Judgement
from absalab.studies.trials import SHIPPED, Trial, own_folder, read_trials

OWN, OURS = "your runs", "shipped results"
Sources = Mapping[str, Sequence[Trial]]


@dataclass(frozen=True)
class Report:
    name: str
    source: str
    findings: Findings
    judgements: list[Judgement]

    @property
    def says(self) -> str:
        return self.findings.study.claims[self.name].says

    @property
    def verdict(self) -> Verdict:
        return together([one.verdict for one in self.judgements if one.contrast.decides])

    @property
    def encoders(self) -> list[str]:
        return sorted({trial.settings["encoder"] for one in self.judgements for trial in one.trials})

    def summary(self) -> dict[str, Any]:
        """As `absalab claims --json` prints it."""
        data, preset = self.findings.data, self.findings.preset
        about = {"data": data, "preset": preset, "encoders": self.encoders, "source": self.source}
        contrasts = [_contrast(one, data) for one in self.judgements]
        return {
            "name": self.name,
            "says": self.says,
            "verdict": self.verdict,
            **about,
            "contrasts": contrasts,
        }


def read_sources() -> Sources:
    return {OWN: read_trials(own_folder()), OURS: read_trials(SHIPPED)}


def report(study: Study, claim: str, sources: Sources, data: str = "", preset: str = "") -> Report:
    """`paper` comes before `quick`, and the user's runs before ours. The two are never mixed."""
    reports = [
        Report(claim, source, findings, findings.judge(claim))
        for one in ([preset] if preset else ["paper", "quick"])
        for source, trials in sources.items()
        for findings in [Findings(study, data or study.data[0], one, trials)]
    ]
    return next((found for found in reports if found.verdict != "not run"), reports[-1])


def all_reports(sources: Sources) -> list[Report]:
    return [report(studies()[study], claim, sources) for claim, study in claim_homes().items()]


def table(reports: Sequence[Report], deciding_only: bool = True) -> pd.DataFrame:
    """A row for each contrast."""
    return pd.DataFrame(
        {
            "claim": one.name,
            "contrast": contrast["says"],
            "paper": contrast["published"],
            **{name: contrast.get(name) for name in ("ours", "low", "high", "detectable")},
            "verdict": contrast["verdict"],
            "seeds": len(contrast.get("by_seed", {})),
            "by_seed": list(contrast.get("by_seed", {}).values()),
            "data": one.findings.data,
            "preset": one.findings.preset,
            "encoder": ", ".join(one.encoders),
        }
        for one in reports
        for contrast in one.summary()["contrasts"]
        if contrast["decides"] or not deciding_only
    ).astype(dict.fromkeys(["paper", "ours", "low", "high", "detectable"], float))


def _contrast(judgement: Judgement, data: str) -> dict[str, Any]:
    contrast, effect = judgement.contrast, judgement.effect
    found = contrast.model_dump(include={"says", "decides", "margin"})
    found |= {"published": contrast.published.get(data), "verdict": judgement.verdict}
    if effect:
        found |= {"compared": judgement.compared, "measure": judgement.measure, "ours": effect.value}
        found |= {
            "low": float(effect.low),
            "high": float(effect.high),
            "detectable": float(effect.detectable),
        }
        found["by_seed"] = dict(zip(map(str, judgement.seeds), effect.by_seed.tolist(), strict=True))
    return found
