"""What the pages say of a claim."""

from collections.abc import Sequence

from absalab.analysis.contrasts import Verdict
from absalab.studies.claims import Report
from absalab.studies.judging import Judgement

SIGNS: dict[Verdict, str] = {
    "supported": "✓",
    "contradicted": "✗",
    "not distinguishable": "≈",
    "not run": "∅",
}


def verdict_of(report: Report) -> str:
    standing = "" if report.verdict == "not run" else ", settled" if report.is_settled else ", not settled"
    return f"{SIGNS[report.verdict]} {report.verdict.capitalize()}{standing}"


def finding(judgement: Judgement) -> str:
    """What was compared, and what came of it."""
    return f"{judgement.contrast.says}: {judgement.in_words()}"


def missing_data(report: Report) -> str:
    if report.verdict == "not run" or not report.missing:
        return ""
    return f"It has too few seeds on {', '.join(report.missing)}, so the mean leaves that out."


def basis(reports: Sequence[Report]) -> str:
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
