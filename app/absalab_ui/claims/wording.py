"""What the pages say of a claim."""

from absalab.plots.claims import SIGNS
from absalab.studies.claims import ClaimReport


def verdict_of(report: ClaimReport) -> str:
    settled = "" if report.verdict == "not run" else ", settled" if report.is_settled else ", not settled"
    return f"{SIGNS[report.verdict]} {report.verdict.capitalize()}{settled}"


def missing_runs(report: ClaimReport) -> str:
    if report.verdict == "not run" or report.is_fully_run:
        return ""
    if report.missing:
        return f"The mean leaves out {', '.join(report.missing)}: too few seeds have been run there."
    return f"Only {report.seeds} of the {report.study.seeds} planned seeds have been run on every data set."
