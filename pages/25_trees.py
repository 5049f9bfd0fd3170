import streamlit as st

from absalab.views.trees import LabelledTree
from absalab_ui.shared import controls, in_view
from absalab_ui.trees import brackets, nodes, outcome, teaching

st.title("Trees")
st.write(
    "A Tree-LSTM predicts the sentiment of every phrase in a parse tree. "
    "Look for where *not* or *but* flips the polarity, and click a node."
)

left, right = st.columns([3, 1])
with right:
    teacher = controls.run_picker("Teacher", "teacher", controls.offers(LabelledTree))
with left:
    typed = controls.sentence_box()
controls.show_cautions(teacher, typed)
example = brackets.bracketed(typed)
view = nodes.labelled(teacher, example)

left, right = in_view.beside(nodes.PANEL, (5, 2))
with left:
    nodes.tree(view, example, teacher)
    brackets.editor(example)
    nodes.flip_list(view, example)
    nodes.formulas(view, example)
with right:
    nodes.details(view, example)
    nodes.gates(view, example, teacher)

st.subheader("What the student learns from")
st.write(
    "The Tree-LSTM is the teacher: it labels phrases, and a BERT, the student, is trained on the longer ones."
)
student, runs, threshold = teaching.pickers(teacher)
teaching.counts(view, student, threshold)
teaching.in_sentence(view, example, runs, threshold)
teaching.over_corpus(runs, threshold)
outcome.show_outcome()
