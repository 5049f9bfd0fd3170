"""All the claims at a glance, and the evidence on one."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd
import streamlit as st

from absalab.studies import claims
from absalab.studies.claims import Report, Sources
from absalab.studies.findings import Judgement
from absalab.studies.trials import own_folder
from absalab_ui import charts
from absalab_ui.claims import figures
from absalab_ui.claims.figures import SIGNS
from absalab_ui.markup import literal


def evidence() -> tuple[Sources, list[Report]]:
    return _evidence(sorted((path.name, path.stat().st_mtime_ns) for path in own_folder().glob("[!.]*.json")))


def show_overview(reports: Sequence[Report]) -> None:
    counts = Counter(report.verdict for report in reports)
    st.markdown(
        " · ".join(f"{sign} **{counts[name]}** {name}" for name, sign in SIGNS.items() if counts[name])
    )
    table = claims.table(reports)
    labels = [f"{row.claim} {row.contrast} {SIGNS[row.verdict]}" for row in table.itertuples()]
    charts.show(
        figures.effects(table, labels),
        table := table.drop(columns="by_seed"),
        "claims",
        f"In points of F1 or accuracy, unless a line says otherwise. {_basis(reports)}",
        lambda mark: st.session_state.update(claim=mark[0]),
    )
    with st.expander("As a table"):
        _show_table(table, "claims-table")


def show_claim(report: Report) -> None:
    findings = report.findings
    st.subheader(literal(f"{SIGNS[report.verdict]} {report.verdict.capitalize()}"), anchor=False)
    if report.verdict == "not run":
        st.info(literal(f"No three seeds of this claim have been run on {findings.data}."))
    else:
        if findings.preset == "quick":
            st.caption("This verdict is about the *quick* preset, not about the paper's own model.")
        for judgement in report.judgements:
            st.markdown(_in_words(judgement, findings.data))
        table = claims.table([report], deciding_only=False)
        labels = [f"{row.contrast} {SIGNS[row.verdict]}" for row in table.itertuples()]
        charts.show(figures.effects(table, labels), table, "one-claim", _basis([report]))
    st.caption("To run it yourself; add --preset paper on a GPU:")
    st.code(f"absalab study {report.name} --data {findings.data}", language=None)
    if not (arms := findings.table()).empty:
        with st.expander(literal(f"The study behind it: {findings.study.title}")):
            _show_table(arms, "arms")
            _show_curves(report)


def show_too_few_seeds(report: Report) -> None:
    """Runs that give no verdict yet."""
    findings = report.findings
    if report.verdict == "not run" and not (arms := findings.table()).empty:
        with st.expander(f"At the *{findings.preset}* preset: too few seeds for a verdict"):
            _show_table(arms, f"{findings.preset}-arms")
            st.caption(literal(f"From: {report.source}. Data: {findings.data}."))


def in_brief(report: Report) -> str:
    """The verdict and its figures, as Markdown."""
    effects = [one.effect for one in report.judgements if one.contrast.decides and one.effect]
    sizes = " and ".join(f"{one.value:+.1f} ({one.low:+.1f} to {one.high:+.1f})" for one in effects)
    basis = f": {sizes}, at *{report.findings.preset}*" if report.verdict != "not run" else ""
    return f"{SIGNS[report.verdict]} **{report.verdict.capitalize()}**{basis}."


def _in_words(judgement: Judgement, data: str) -> str:
    contrast, effect = judgement.contrast, judgement.effect
    lead = literal(contrast.says[0].upper() + contrast.says[1:]) + ("" if contrast.decides else " (an aside)")
    if not effect:
        return f"{lead}: not run."
    published = contrast.published.get(data)
    said = [
        f"{lead}: **{effect.value:+.2f}**, with an interval of {effect.low:+.2f} to {effect.high:+.2f}",
        literal(f"({judgement.compared}; {judgement.measure}; {len(judgement.seeds)} seeds)."),
        "The paper gives no figure." if published is None else f"The paper has {published:+.2f}.",
    ]
    if judgement.verdict == "not distinguishable":
        said.append(f"The smallest effect that these runs would reliably show is {effect.detectable:.2f}.")
    return " ".join(said)


def _basis(reports: Sequence[Report]) -> str:
    """Names the presets, encoders and data behind a figure."""
    judged = [report for report in reports if report.verdict != "not run"]
    facts = {
        "From": [report.source for report in judged],
        "Preset": [report.findings.preset for report in judged],
        "Encoder": [encoder for report in judged for encoder in report.encoders],
        "Data": [report.findings.data for report in judged],
    }
    return " ".join(f"{name}: {', '.join(dict.fromkeys(own))}." for name, own in facts.items() if own)


def _show_table(table: pd.DataFrame, key: str) -> None:
    st.dataframe(table.round(2), hide_index=True, placeholder="")
    with st.container(horizontal=True):
        charts.exports(table, key)


def _show_curves(report: Report) -> None:
    needed = report.findings.study.arms_of(report.name)
    trials = [
        pd.DataFrame(trial.epochs).assign(arm=cell.name)
        for cell, seeds in report.findings.cells
        if {cell.arm, cell.name} & needed
        for trial in seeds.values()
    ]
    if not trials:
        return
    epochs = pd.concat(trials).groupby(["arm", "epoch"], sort=False, as_index=False).mean()
    for place, column in zip(st.columns(2), ("dev_loss", "dev_score"), strict=True):
        with place:
            figure = figures.curves(epochs, column, column.replace("_", " "))
            charts.show(figure, epochs, column, "Means over the seeds.")


@st.cache_resource(max_entries=1, show_spinner="Weighing the evidence…")
def _evidence(stamp: object) -> tuple[Sources, list[Report]]:
    sources = claims.read_sources()
    return sources, claims.all_reports(sources)
