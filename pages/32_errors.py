import streamlit as st

from absalab.runs.store import DEFAULT_RUN
from absalab_ui.errors.report import Report
from absalab_ui.shared.evaluation_set import choose_evaluation_set
from absalab_ui.shared.predictions import annotator_picker

st.title("Errors")
st.write(
    "The bars add up to 100: the score, and what each kind of error costs. Click any mark for its sentences."
)

first, *others = st.columns([3, 3, 2, 4])
with first:
    annotator = annotator_picker("Run, or file of predictions", "judged", DEFAULT_RUN)
data = choose_evaluation_set(others, annotator)
if data:
    Report(data, data.score(annotator)).show()
