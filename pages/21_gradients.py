import streamlit as st

from absalab_ui.gradients.map import show_map
from absalab_ui.gradients.runs import show_runs
from absalab_ui.shared import kept

SECTIONS = {"runs": "Inside a run", "map": "When does a loss help?"}

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("Gradients")
    section = kept.segmented_control(
        "Section", SECTIONS, "section", format_func=SECTIONS.get, label_visibility="collapsed"
    )
if section == "map":
    show_map()
else:
    show_runs()
