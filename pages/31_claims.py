import streamlit as st

from absalab.studies import claims
from absalab_ui.claims import sections
from absalab_ui.state import IN_URL

st.title("Claims")
st.write("Is a gain more than noise? It is where its interval leaves out 0. Click a claim for its evidence.")

sources, reports = sections.evidence()
sections.show_overview(reports)

by_name = {report.name: report for report in reports}
first, second, third = st.columns([1, 4, 2], vertical_alignment="bottom")
chosen = by_name[first.selectbox("Claim", list(by_name), key="claim", **IN_URL)]
second.markdown(f"**{chosen.says}**")
study = chosen.findings.study
data = third.selectbox("Data", study.data, key=f"{chosen.name}_data", **IN_URL)
sections.show_claim(claims.report(study, chosen.name, sources, data))
sections.show_too_few_seeds(claims.report(study, chosen.name, sources, data, "paper"))

with st.expander("How a verdict is reached"):
    st.markdown(
        "Each claim is one difference between arms that share their seeds, fixed before the runs. Where "
        "arms compete for a side, dev chooses. The interval is Student's, on a variance with two parts: "
        "how much the seeds disagree, and how much another sample of test sentences would move them all. "
        "A claim is *supported* if the interval lies above 0, and *contradicted* if it lies below."
    )
