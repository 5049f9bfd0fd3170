"""How a card's answer is made: by votes in our model, and by gates and attention in the paper's."""

import numpy as np
import streamlit as st

from absalab.analysis.graphml import to_graphml
from absalab.plots import graph_workings as figures
from absalab.plots.markup import shaded
from absalab.views.graphs import Intervention, LatentGraph, WordVotes
from absalab_ui.graphs import scenes
from absalab_ui.graphs.cards import MIXES, GraphCard
from absalab_ui.shared import charts, kept
from absalab_ui.shared.markup import literal


def show(card: GraphCard) -> None:
    source, graphs = charts.source(card.run), card.changed
    if graphs.votes:
        _votes(card, graphs.votes, source)
    else:
        st.markdown("**The classifier's attention**, over the whole sentence:")
        st.html(shaded(card.example, graphs.attention.words, graphs.attention.weights.tolist()))
        if card.trained.latent and graphs.latent:
            _mix(card, card.trained.latent.mix, graphs.latent.mix, source)
            _hardkuma(card, source)
            _gates(card, graphs.latent, source)
    st.download_button(
        "Download as GraphML",
        to_graphml(card.example, graphs),
        f"{card.run.name}.graphml",
        key=card.key("graphml"),
        on_click="ignore",
        icon=":material/download:",
    )


def _votes(card: GraphCard, votes: WordVotes, source: str) -> None:
    st.markdown(
        "**How the answer is made.** Each word votes for a polarity, without seeing its context. An edge "
        "from a word to a negation swaps that word's positive and negative scores. The answer is the sum of "
        "the votes, weighted by the aspect's edges."
    )
    with kept.expander("Every word's vote", card.key("votes")):
        note = "A word's vote counts only if an edge joins the aspect to it."
        charts.show(*figures.votes(votes, card.example), card.key("votes chart"), f"{note} {source}")
    with kept.expander("The formula", card.key("formula")):
        st.latex(r"y = \sum_j A_{aj}\,\big((1 - n_j)\,v_j + n_j\,\bar v_j\big)")
        weight = card.changed.attention.weights.sum()
        st.markdown(
            "A is the latent graph and a is the aspect. Word j's vote is v, or v̄ when swapped, and n is the "
            f"weight of its edges to negations. Here the aspect's edges add up to {weight:.0%}; any weight "
            "that is left votes neutral. The dependency tree only influences which edges are chosen."
        )


def _mix(card: GraphCard, trained_mix: float, mix: float, source: str) -> None:
    mixes, changes = sorted({*MIXES, trained_mix}), card.changes
    label = "λ: the most that a word can take from the latent graph, rather than the tree"
    kept.select_slider(label, mixes, changes.mix_key, trained_mix, on=changes.made_on)
    drawn = figures.prediction(card.trained.probabilities, card.changed.probabilities)
    charts.show(*drawn, card.key("prediction"), source)
    section = kept.expander("At every λ", card.key("every_lambda"))
    with section:
        if section.open:
            interventions = [Intervention(changes.edits(), other) for other in mixes]
            by_mix = scenes.under(card.run, card.example, card.focus, interventions)
            probabilities = np.array([graphs.probabilities for graphs in by_mix])
            charts.show(*figures.by_lambda(mixes, probabilities, mix), card.key("by lambda"), source)


def _hardkuma(card: GraphCard, source: str) -> None:
    kuma = card.trained.kuma
    if not (kuma and card.pair):
        return
    a, b, value = (float(matrix[card.pair]) for matrix in (kuma.a, kuma.b, kuma.values))
    first, second = (card.forms[word] for word in card.pair)
    about = (
        f"In training, the weight of the edge between “{first}” and “{second}” is sampled from the "
        f"distribution HardKuma(a = {a:.2f}, b = {b:.2f})."
    )
    with kept.expander("The chosen edge's distribution", card.key("distribution")):
        charts.show(*figures.kuma(a, b, value), card.key("hardkuma"), f"{about} {source}")


def _gates(card: GraphCard, latent: LatentGraph, source: str) -> None:
    word = card.trained.aspect[0]
    gate = latent.gates[-1, word]
    with kept.expander("The gates and the formula", card.key("formula")):
        st.latex(r"H' = \mathrm{relu}\big((1 - \lambda g)\,A_{dep} H W + \lambda g\,A_{lat} H W + b\big)")
        st.markdown(
            f"In the last block, “{literal(card.forms[word])}” has a mean gate g = {gate:.3f}. "
            f"With λ = {latent.mix:g} it takes {latent.mix * gate:.1%} of its input from the latent graph, "
            f"and {1 - latent.mix * gate:.1%} from the tree."
        )
        drawn = figures.gates(latent, card.example)
        charts.show(*drawn, card.key("gates"), f"Each gate is averaged over its dimensions. {source}")
