import streamlit as st

from absalab.runs.store import DEFAULT_RUN
from absalab_ui.errors.report import Report
from absalab_ui.shared.evaluation_set import choose_evaluation_set
from absalab_ui.shared.predictions import annotator_picker

st.title("Errors")
st.write(
    "The first bar is the score, and the others show how many points each kind of error costs. "
    "Click a bar, cell or dot to read its sentences."
)

first, *others = st.columns([3, 3, 2, 4])
with first:
    annotator = annotator_picker("Run, or file of predictions", "judged", DEFAULT_RUN)
data = choose_evaluation_set(others, annotator)
if data:
    Report(data, data.score(annotator)).show()
