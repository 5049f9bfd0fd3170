import streamlit as st

from absalab_ui.compare.columns import show_typed_sentence
from absalab_ui.compare.comparison import Comparison
from absalab_ui.compare.pairs import show_pairs
from absalab_ui.compare.pins import show_pins
from absalab_ui.shared import in_view, mistakes
from absalab_ui.shared.evaluation_set import choose_evaluation_set
from absalab_ui.shared.predictions import annotator_picker

st.title("Compare")
st.write(
    "Compared with model A, which errors does B fix, and which does it add? Could the difference be chance?"
)

left, right, *others = st.columns([3, 3, 3, 2, 4])
with left:
    first = annotator_picker("A", "first", "ce-rest14")
with right:
    second = annotator_picker("B", "second", "ghm-rest14")
show_pairs()

comparison = None
with mistakes.in_place():
    data = choose_evaluation_set(others, first, second)
    if data:
        comparison = Comparison(data, first, second)
        comparison.show_scores()

cases, pins = in_view.beside("pins", widths=(7, 3))
if comparison:
    with cases:
        comparison.show_lists()
        st.subheader("Cases like the papers' examples")
        comparison.show_gallery()
with pins:
    show_pins()

st.subheader("One sentence, side by side")
show_typed_sentence([annotator.run for annotator in (first, second) if annotator.run])
