"""The effects behind a study's verdicts, or behind those on the papers' claims."""

from plotly.graph_objects import Figure

from absalab.api.studies import StudyResult, reports_of
from absalab.errors import AbsaError, unknown
from absalab.plots import claims as claim_plots
from absalab.plots.frame import captioned
from absalab.studies import claims as claim_reports
from absalab.studies.declaration import claim_homes, studies


def claims(result: StudyResult | None = None) -> Figure:
    """Every claim's effect with its interval: those of a study's result, or else the papers'."""
    reports = claim_reports.all_reports(claim_reports.read_sources()) if result is None else _reports(result)
    chart = claim_plots.overview_chart(reports)
    return captioned(chart.figure, chart.caption(claim_reports.basis(reports)))


def effect(claim: str, result: StudyResult | None = None, *, contrast: int = 0) -> Figure:
    """One claim's effect on each data set and with each seed. `contrast` counts its rows in the verdicts."""
    report = _papers_report(claim) if result is None else _report_in(result, claim)
    if contrast not in range(len(report.deciding)):
        raise AbsaError(f"The contrast of {claim} must be from 0 to {len(report.deciding) - 1}.")
    judgement = report.deciding[contrast]
    if judgement.effect is None:
        raise AbsaError(f"{claim} has not been run with three seeds, so it has no effect to show.")
    chart = claim_plots.contrast_chart(report, judgement)
    return captioned(chart.figure, f"{judgement.finding()} {chart.caption(claim_reports.basis([report]))}")


def _reports(result: StudyResult) -> list[claim_reports.ClaimReport]:
    if not isinstance(result, StudyResult):
        raise AbsaError(f"Give what absalab.study returned, not a {type(result).__name__}.")
    if not reports_of(result):
        raise AbsaError("This study has no claim to show.")
    return reports_of(result)


def _report_in(result: StudyResult, claim: str) -> claim_reports.ClaimReport:
    by_name = {report.name: report for report in reversed(_reports(result))}
    if claim not in by_name:
        raise unknown("claim", str(claim), by_name)
    return by_name[claim]


def _papers_report(claim: str) -> claim_reports.ClaimReport:
    if isinstance(claim, StudyResult):
        raise AbsaError("Name the claim first, as in effect(CLAIM, result).")
    homes = claim_homes()
    if claim not in homes:
        raise unknown("claim", claim, homes)
    return claim_reports.report(studies()[homes[claim]], claim, claim_reports.read_sources())
