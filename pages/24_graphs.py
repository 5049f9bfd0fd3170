"""The graph that a model induces for an aspect, beside the parser's."""

import streamlit as st

from absalab.views.graphs import DependencyGraph
from absalab_ui import controls
from absalab_ui.graphs import editor, own_parse, side_by_side, whole_set
from absalab_ui.markup import marked
from absalab_ui.state import IN_URL

st.title("Graphs")
lede = st.empty()
left, middle, right = st.columns([3, 1.2, 1.1], vertical_alignment="bottom")
sections = ("One aspect", "Two aspects", "Kinds of graph", "Test set")
section = left.segmented_control(
    "Show", sections, default=sections[0], required=True, key="graph_view", **IN_URL
)
with middle:
    run = controls.run_picker(
        "Run", "graph_run", controls.offers(DependencyGraph), lambda run: len(run.info.views)
    )
if section == "Test set":
    lede.markdown("Is the latent graph sparse, is it like the tree, and does it lead to the opinion words?")
    whole_set.show(run)
    st.stop()

lede.markdown(
    "The parser's tree is above the words, and the graph that the model induced for the aspect is below."
    + " Click an edge, cut it, and watch the prediction." * (section == "One aspect")
)
with right.popover("Your own parse", width="stretch"):
    example = own_parse.uploaded_sentence()
left, right = st.columns([3, 2.3])
with left:
    if example:
        st.html(marked(example.text, [], aside="With your own parse. Remove the file to type again."))
    example = example or controls.sentence_box()
with right:
    focus = controls.aspect_picker(example)
controls.show_cautions(run, example)

if section == "One aspect":
    editor.show(run, example, focus)
elif section == "Two aspects":
    side_by_side.aspects(run, example, focus)
else:
    side_by_side.kinds(example, focus)
