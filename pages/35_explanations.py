import streamlit as st

from absalab.views.base import WordWeights
from absalab_ui.explanations.scores import choose_cases, choose_corpus, show_scores
from absalab_ui.shared import controls

st.title("Do the explanations hold?")
st.write(
    "Each explanation method ranks the words by their importance to the answer. "
    "A useful one beats the baselines (hatched bars), which rank the words without using the model."
)

first, second, third = st.columns([2, 2, 1])
with first:
    # Plain attention and nothing more: such a run is quick to explain, and needs no parser.
    run = controls.run_picker(
        "Run",
        "explanation_run",
        lambda run: run.abilities.answers_for_a_term and run.abilities.has_embeddings,
        prefer=lambda run: run.abilities.needs_terms and run.abilities.views == {WordWeights.kind},
    )
with second:
    corpus = choose_corpus()
if controls.is_fetched(corpus):
    show_scores(run, corpus, choose_cases(corpus, third))
