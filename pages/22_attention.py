import streamlit as st

from absalab.views.base import WordWeights
from absalab.views.layers import Branches
from absalab_ui.attention.editing import show_editing
from absalab_ui.attention.insides import show_insides
from absalab_ui.attention.questions import choose_focuses
from absalab_ui.attention.reliance import show_reliance
from absalab_ui.shared import controls, in_view, mistakes

st.title("Attention")
st.write(
    "Does the model rely on the words that it attends to? Compare attention with two measures of each "
    "word's effect on the answer. Click a bar to delete its word."
)

box, choices = st.columns([3, 1])
with choices:
    run = controls.run_picker(
        "Run",
        "attention_run",
        lambda run: run.abilities.has_embeddings,
        prefer=lambda run: (
            controls.offers(WordWeights, Branches)(run),
            run.info.metrics.get("dev", {}).get("accuracy", 0),
        ),
    )
with box:
    example = controls.sentence_box()
controls.show_cautions(run, example)

if focuses := choose_focuses(run, example):
    weights, editing = in_view.beside("editing", widths=(7, 3))
    with weights, mistakes.in_place():
        show_reliance(run, example, focuses)
    with editing:
        show_editing(run, example, focuses)
    show_insides(run, example, focuses[0])
