import streamlit as st

from absalab.tasks.polarity import TermPolarity
from absalab.tasks.tagging import Tagging
from absalab_ui import controls
from absalab_ui.analyse.text import show_analysis

st.title("Analyse")
st.write("Type or paste a review. Each aspect is marked + positive, ○ neutral or − negative.")

box, choices = st.columns([3, 1])
with choices:
    run = controls.run_picker("Run", "run", lambda run: run.can_answer)
    extractor = None
    if run.has_task(TermPolarity.name):
        extractor = controls.run_picker(
            "Aspects found by", "extractor", lambda run: run.can_answer and run.has_task(Tagging.name)
        )
with box:
    example = controls.sentence_box("Review", height=120)
show_analysis(example, run, extractor)
