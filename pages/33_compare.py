import streamlit as st

from absalab_ui.compare.columns import show_typed_sentence
from absalab_ui.compare.duel import Duel
from absalab_ui.compare.pairs import show_pairs
from absalab_ui.compare.pins import show_pins
from absalab_ui.shared import in_view, mistakes
from absalab_ui.shared.exam import choose_exam
from absalab_ui.shared.predictions import contender_picker

st.title("Compare")
st.write("What did B fix, what did it break, and is the difference more than the test set's noise?")

left, right, *others = st.columns([3, 3, 3, 2, 4])
with left:
    first = contender_picker("A", "first", "ce-rest14")
with right:
    second = contender_picker("B", "second", "ghm-rest14")
show_pairs()

duel = None
with mistakes.in_place():
    if exam := choose_exam(others, first, second):
        duel = Duel(exam, first, second)
        duel.show_scores()

cases, pins = in_view.beside("pins", widths=(7, 3))
if duel:
    with cases:
        duel.show_lists()
        st.subheader("Cases like the papers'")
        duel.show_gallery()
with pins:
    show_pins()

st.subheader("One sentence, side by side")
show_typed_sentence([one.run for one in (first, second) if one.run])
