import streamlit as st

from absalab_ui.shared import controls, kept
from absalab_ui.stress.arts import VIEWS, show_arts
from absalab_ui.stress.sentence import show_sentence

st.title("Stress a sentence")
st.write(
    "A robust model changes its answer when the opinion on the chosen aspect is reversed. "
    "It keeps its answer when opinions on other aspects are reversed or added."
)

left, right = st.columns([3, 1], vertical_alignment="bottom")
with left:
    view = kept.segmented_control("Test on", VIEWS, "stress_view")
with right:
    run = controls.run_picker(
        "Run",
        "stress_run",
        lambda run: run.abilities.answers_for_a_term,
        prefer=lambda run: (
            run.abilities.needs_terms,
            run.info.metrics.get("dev", {}).get("accuracy", 0),
        ),
    )
if view == VIEWS[0]:
    show_sentence(run)
else:
    show_arts(run)
