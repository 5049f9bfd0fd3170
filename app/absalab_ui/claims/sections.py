"""All the claims at a glance, and the evidence on one."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd
import streamlit as st

from absalab.plots import claims as figures
from absalab.plots.claims import SIGNS
from absalab.studies import claims
from absalab.studies.claims import ClaimReport, Sources
from absalab.studies.findings import Findings
from absalab.studies.judging import Judgement
from absalab_ui.claims import wording
from absalab_ui.shared import charts, kept, state
from absalab_ui.shared.markup import literal

RESULT = "evidence"


def show_tally(reports: Sequence[ClaimReport]) -> None:
    counts = Counter(report.verdict for report in reports)
    verdicts = " · ".join(f"{sign} {counts[name]} {name}" for name, sign in SIGNS.items() if counts[name])
    settled = sum(report.is_settled for report in reports)
    st.markdown(f"**Settled: {settled} of the papers' {len(reports)} claims.** {verdicts}")


def show_overview(reports: Sequence[ClaimReport], chosen: str) -> None:
    chart = figures.overview_chart(reports, chosen)
    charts.show(
        chart.figure,
        chart.table,
        "claims",
        f"Click a mark for its evidence. {chart.caption(claims.basis(reports))}",
        lambda mark: state.choose(claim=mark[0]),
        result=RESULT,
    )


def show_sentences(reports: Sequence[ClaimReport]) -> None:
    st.subheader("Each claim in a sentence", anchor=False)
    lines = [
        f"- **{report.name}** {literal(report.says)} **{wording.verdict_of(report)}.** "
        + literal(" ".join([*map(Judgement.finding, report.deciding), wording.missing_runs(report)]))
        for report in reports
    ]
    st.markdown("\n".join(lines))
    with kept.expander("As a table", "table"):
        _show_table(claims.table(reports).drop(columns="by_seed"), "claims-table", claims.basis(reports))


def show_claim(report: ClaimReport) -> None:
    st.subheader(wording.verdict_of(report), anchor=False)
    if report.verdict == "not run":
        st.info("This claim has not been run with three seeds on any of its data sets.")
        return
    for number, judgement in enumerate(report.deciding):
        st.markdown(literal(judgement.finding()))
        chart = figures.contrast_chart(report, judgement)
        charts.show(chart.figure, chart.table, f"claim-{number}", chart.caption(claims.basis([report])))
    if not report.is_fully_run:
        st.warning(literal(wording.missing_runs(report)))
    if report.preset == "quick":
        st.caption(
            "This verdict is for the small models of the *quick* preset, not for the paper's full-size model."
        )


def show_more_evidence(report: ClaimReport, sources: Sources) -> None:
    """What decides nothing: other contrasts, other studies, and each arm's own score."""
    st.subheader(f"More on {report.name}", anchor=False)
    asides = [found.finding() for found in report.judgements if found.effect and not found.contrast.decides]
    for further in claims.further_reports(report.name, sources):
        asides += [f"{further.study.title}. {found.finding()}" for found in further.deciding if found.effect]
    if asides:
        st.markdown(
            "Further comparisons, which do not affect the verdict:\n"
            + "".join(f"\n- {literal(said)}" for said in asides)
        )
    by_name = {findings.data: findings for findings in report.findings}
    findings = by_name[kept.selectbox("Scores on", by_name, f"{report.name}_data", width=320)]
    arms = findings.table()
    if not arms.empty:
        source = f"From: {report.source}. Preset: {report.preset}. Data: {findings.data}."
        st.caption(
            literal(
                f"{report.study.title}. An arm is one way of training, averaged here over its seeds. {source}"
            )
        )
        _show_table(arms, "arms", source)
        _show_curves(findings, report.study.arms_of(report.name), source)
    st.caption("To run this study yourself (on a GPU, add `--preset paper` for the full-size models):")
    st.code(f"absalab study {report.name}", language=None)


def show_headlines(sources: Sources) -> None:
    table = claims.headlines(sources)
    if not table.empty:
        st.subheader("The papers' full-size models", anchor=False)
        source = "Study: headlines. Preset: paper."
        st.caption(f"Each paper's main model beside its published score. No verdict uses these. {source}")
        _show_table(table, "headlines", source)


def in_brief(report: ClaimReport) -> str:
    """The verdict and its figures, as Markdown."""
    if report.verdict == "not run":
        return f"**{wording.verdict_of(report)}.**"
    findings = literal(" ".join(map(Judgement.finding, report.deciding)))
    return f"**{wording.verdict_of(report)}**, at the *{report.preset}* preset. {findings}"


def _show_table(table: pd.DataFrame, key: str, source: str) -> None:
    st.dataframe(table.round(2), hide_index=True, placeholder="")
    with st.container(horizontal=True):
        charts.exports(table, key, source)


def _show_curves(findings: Findings, arms: set[str], source: str) -> None:
    epochs = findings.epochs(arms)
    if epochs.empty:
        return
    for place, column in zip(st.columns(2), ("dev_loss", "dev_score"), strict=True):
        with place:
            figure = figures.curves(epochs, column, column.replace("_", " "))
            charts.show(figure, epochs, column, f"Means over the seeds. {source}")
