"""Does the teacher help? The student beside a BERT with no teacher, from the studies' trials."""

import pandas as pd
import streamlit as st

from absalab.plots import claims as figures
from absalab.studies import claims
from absalab.studies.claims import ClaimReport
from absalab.studies.declaration import studies
from absalab_ui.claims.evidence import read_sources, trials_stamp
from absalab_ui.shared import charts, kept
from absalab_ui.shared.controls import page
from absalab_ui.shared.markup import literal

_CLAIM, _STUDENT, _UNTAUGHT = "T1", "tree-bert", "bert-target"
_STUDIES = {
    "Half of each domain": "students-folds",
    "Few labels": "few-labels",
    "The paper's splits": "students",
}
_CLEAR_GAP = 2  # points of training accuracy


def show_outcome() -> None:
    reports = _reports(trials_stamp())
    st.subheader("Does the teacher help?")
    report = reports[kept.segmented_control("Trained on", reports, "labels")]
    (judgement,) = report.deciding
    fit = _training_accuracy(report)
    source = claims.basis([report])
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown(literal(judgement.finding()))
        chart = figures.contrast_chart(report, judgement)
        charts.show(chart.figure, chart.table, "teacher-gain", chart.caption(source))
    with right:
        st.markdown(fit_in_words(fit))
        figure = figures.curves(fit, "accuracy", "training accuracy, %")
        charts.show(figure, fit, "teacher-fit", f"Means over the seeds and the domains. {source}")
    st.page_link(
        page("claims"), label="See the evidence", icon=":material/fact_check:", query_params={"claim": _CLAIM}
    )


def fit_in_words(fit: pd.DataFrame) -> str:
    last = fit.groupby("arm").accuracy.last()
    scores = (
        f"In the end the student gets {last[_STUDENT]:.0f}% of its own training sentences right, "
        f"and the BERT with no teacher {last[_UNTAUGHT]:.0f}%."
    )
    if last[_UNTAUGHT] - last[_STUDENT] < _CLEAR_GAP:
        return scores
    return f"{scores} Both saw the gold labels equally often, but the soft labels pull the student away."


def _training_accuracy(report: ClaimReport) -> pd.DataFrame:
    """A row for each `arm` and `epoch`."""
    epochs = pd.concat([findings.epochs({_STUDENT, _UNTAUGHT}) for findings in report.findings])
    means = epochs.groupby(["arm", "epoch"]).train_score.mean()
    return (100 * means).rename("accuracy").reset_index()


@st.cache_resource(max_entries=1, show_spinner="Reading the studies' results…")
def _reports(stamp: object) -> dict[str, ClaimReport]:
    """Of the studies that have been run."""
    sources = read_sources(stamp)
    reports = {label: claims.report(studies()[name], _CLAIM, sources) for label, name in _STUDIES.items()}
    return {label: report for label, report in reports.items() if report.verdict != "not run"}
