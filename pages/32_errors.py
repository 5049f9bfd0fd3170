import streamlit as st

from absalab.runs.store import DEFAULT_RUN
from absalab_ui.errors.report import Report
from absalab_ui.shared.exam import choose_exam
from absalab_ui.shared.predictions import contender_picker

st.title("Errors")
st.write(
    "The bars add up to 100: the score, and what each kind of error costs. Click any mark for its sentences."
)

first, *others = st.columns([3, 3, 2, 4])
with first:
    contender = contender_picker("Run, or file of predictions", "judged", DEFAULT_RUN)
exam = choose_exam(others, contender)
if exam:
    Report(exam, contender, *exam.sit(contender)).show()
