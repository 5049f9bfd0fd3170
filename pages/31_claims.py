import streamlit as st

from absalab_ui.claims import sections
from absalab_ui.claims.evidence import evidence
from absalab_ui.shared import kept

st.title("Claims")
sources, reports = evidence()
by_name = {report.name: report for report in reports}
sections.show_tally(reports)

picture, answer = st.columns(2, gap="large")
with answer, st.container(key=sections.RESULT):
    name = kept.selectbox("Claim", by_name, "claim", format_func=lambda name: f"{name}: {by_name[name].says}")
    sections.show_claim(by_name[name])
with picture:
    sections.show_overview(reports, name)

sections.show_sentences(reports)
sections.show_more_evidence(by_name[name], sources)
sections.show_headlines(sources)

with kept.expander("How a verdict is reached", "rule"):
    st.markdown(
        "Each claim is a difference between two ways of training, written down before the runs together with "
        "the number of seeds. We take its mean over the claim's data sets. Its 95% interval covers two kinds "
        "of luck: that of the seeds, and that of the test sentences. Where several models could stand for "
        "one side, the best on the dev set does.\n\n"
        "A claim is *supported* if the interval lies above 0, and *contradicted* if it lies below. It is "
        "*settled* if the interval leaves out 0, or leaves out the paper's gain, "
        "or lies within 1.5 points of 0."
    )
