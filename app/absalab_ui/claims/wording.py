"""What the pages say of a claim."""

from absalab.analysis.contrasts import Verdict
from absalab.studies.claims import ClaimReport
from absalab.studies.judging import Judgement

SIGNS: dict[Verdict, str] = {
    "supported": "✓",
    "contradicted": "✗",
    "not distinguishable": "≈",
    "not run": "∅",
}


def verdict_of(report: ClaimReport) -> str:
    settled = "" if report.verdict == "not run" else ", settled" if report.is_settled else ", not settled"
    return f"{SIGNS[report.verdict]} {report.verdict.capitalize()}{settled}"


def finding(judgement: Judgement) -> str:
    """What was compared, and what came of it."""
    return f"{judgement.contrast.says}: {judgement.in_words()}"


def missing_data(report: ClaimReport) -> str:
    if report.verdict == "not run" or not report.missing:
        return ""
    return f"It has too few seeds on {', '.join(report.missing)}, so the mean leaves that out."
