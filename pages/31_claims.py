import streamlit as st

from absalab_ui.claims import sections
from absalab_ui.claims.evidence import evidence
from absalab_ui.shared import kept

st.title("Claims")
st.write(
    "Do the papers' claims hold when their experiments are repeated with several seeds? "
    "A claim is *settled* once all its planned runs have been made, and its 95% interval is conclusive."
)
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
        "Each claim is tested as the difference in score between two ways of training, averaged over its "
        "data sets. The study's file declares the comparison and the number of seeds. The 95% interval "
        "allows for chance both in the seeds and in the choice of test sentences. If one side has several "
        "candidate models, the one that scores best on the dev set is used.\n\n"
        "A claim is *supported* if the whole interval is above 0, *contradicted* if it is below 0, and "
        "otherwise *not distinguishable*. A claim that a difference is small is supported if the interval "
        "lies within that claim's margin. The interval is conclusive if it excludes 0, or excludes the gain "
        "that the paper reports, or lies within 1.5 points of 0."
    )
