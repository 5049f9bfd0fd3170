"""What the pages say of a claim."""

from absalab.plots.claims import SIGNS
from absalab.studies.claims import ClaimReport


def verdict_of(report: ClaimReport) -> str:
    settled = "" if report.verdict == "not run" else ", settled" if report.is_settled else ", not settled"
    return f"{SIGNS[report.verdict]} {report.verdict.capitalize()}{settled}"


def missing_data(report: ClaimReport) -> str:
    if report.verdict == "not run" or not report.missing:
        return ""
    return f"The mean leaves out {', '.join(report.missing)}: too few seeds have been run there."
