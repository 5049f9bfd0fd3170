import streamlit as st

from absalab.tasks.base import Target
from absalab.views.layers import Branches, Transitions
from absalab_ui.layers import sections
from absalab_ui.shared import controls, state
from absalab_ui.shared.markup import literal

st.title("Layers")
st.write(
    "The P-SUM and H-SUM models make a prediction from each of the encoder's top four layers, and average "
    "them. Find a sentence on which the four disagree."
)

box, first, second = st.columns([2, 1, 1])
with first:
    run = controls.run_picker(
        "Run",
        "layers_run",
        controls.offers(Branches),
        prefer=lambda run: (not controls.offers(Transitions)(run), "fresh_layers" in run.info.settings),
    )
with second:
    state.recall("layers_beside", on=run.info.tasks)  # only a run of the same task can stand beside
    other = controls.optional_run_picker(
        "Beside",
        "layers_beside",
        lambda rival: controls.offers(Branches)(rival) and rival.info.tasks == run.info.tasks,
    )
with box:
    example = controls.sentence_box()
controls.show_cautions(run, example)
focus = Target(0, len(example.words)) if run.abilities.finds_terms else controls.pick_aspect(example)

runs = [run, other] if other and other.name != run.name else [run]
for side, shown in enumerate(runs, start=1):
    st.markdown(f"**{literal(shown.name)}** · {literal(shown.headline())}")
    if focus:
        sections.show_branches(shown, example, focus, f"branches-{side}")

st.subheader("What each layer knows")
st.write(
    "A probe is a linear classifier that is fitted on one frozen layer's output. "
    "In the paper, the top four of twelve layers score best."
)
sections.show_probe(runs)

st.subheader("Epoch by epoch")
st.write(
    "The paper finds that, over 30 epochs, the loss on the dev set rises while the score still improves."
)
sections.show_curves(runs)

st.subheader("The CRF's transitions")
sections.show_transitions(run, example)
