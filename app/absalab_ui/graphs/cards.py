"""One run's graphs for one aspect, under its answer and the buttons that cut or add an edge."""

from dataclasses import dataclass

import streamlit as st

from absalab.analysis.graphs import strengths, strongest_edge
from absalab.data.example import Example
from absalab.plots.graph_scene import GraphScene, Pair
from absalab.plots.views import scene_chart
from absalab.runs.run import Run
from absalab.tasks.base import Target
from absalab.views.graphs import EdgeEdit, Graphs, Intervention
from absalab_ui.graphs import scenes
from absalab_ui.graphs.changes import GraphChanges
from absalab_ui.shared import charts, mistakes, state
from absalab_ui.shared.markup import literal

MIXES = [step / 20 for step in range(21)]


@dataclass(frozen=True)
class GraphCard:
    run: Run
    example: Example
    focus: Target
    changes: GraphChanges
    trained: Graphs
    changed: Graphs  # under the user's edits and lambda
    is_changed: bool
    pair: Pair | None  # the chosen edge; a single word has none

    @property
    def forms(self) -> list[str]:
        return [self.example.forms[word] for word in self.trained.dependency.words]

    def key(self, name: str) -> str:
        return self.changes.prefix + name


def card_of(run: Run, example: Example, focus: Target, prefix: str) -> GraphCard:
    trained = scenes.as_trained(run, example, focus)
    made_on = (run.name, example.key, example.heads, focus)
    changes = GraphChanges(prefix, made_on, len(trained.dependency.words))
    change = Intervention(changes.edits(), _chosen_mix(changes, trained))
    (changed,) = scenes.under(run, example, focus, [change])
    pair = changes.chosen_pair() or strongest_edge(trained)
    return GraphCard(run, example, focus, changes, trained, changed, change != Intervention(), pair)


@mistakes.in_place()
def show_card(run: Run, example: Example, focus: Target, key: str) -> None:
    """For a lesson."""
    show(card_of(run, example, focus, f"{key}_"))


def show(card: GraphCard, drawing: str = "Arcs") -> None:
    outcome = card.key("outcome")
    with st.container(key=outcome, gap="xsmall"):
        _answer(card)
        if card.pair:
            st.markdown(_about_edge(card, card.pair))
            _edge_buttons(card, card.pair)
        else:
            st.caption("A text of one word has no edge to change.")
    scene = GraphScene.of(card.example, card.changed, card.changes.edits(), card.pair)
    chart = scene_chart(scene, drawing)
    caption = chart.caption(charts.source(card.run))
    charts.show(chart.figure, chart.table, card.key("graphs"), caption, card.changes.choose, outcome)
    _remarks(card)


def _chosen_mix(changes: GraphChanges, trained: Graphs) -> float | None:
    """None stands for the lambda that the run was trained with."""
    mix = {str(mix): mix for mix in MIXES}.get(state.recall(changes.mix_key, changes.made_on))
    return mix if trained.latent and not trained.votes and mix != trained.latent.mix else None


def _answer(card: GraphCard) -> None:
    whose = "our model, not the paper's" if scenes.is_ours(card.run) else "from the paper"
    term = card.example.term(card.example.span_of(card.focus.words))[:40]
    after = f" → **{literal(scenes.verdict(card.changed))}**" if card.is_changed else ""
    st.markdown(
        f"**{literal(card.run.name)}** :gray[({whose})]  \n"
        f"{literal(term)}: **{literal(scenes.verdict(card.trained))}**{after}"
    )


def _about_edge(card: GraphCard, pair: Pair) -> str:
    """As trained, so that it still names an edge that has been cut."""
    graph = card.trained.latent or card.trained.dependency
    starts_at_aspect = {ends: ends[0] in card.trained.aspect for ends in (pair, pair[::-1])}
    edges = [ends for ends in starts_at_aspect if graph.weights[ends]] or [pair]
    ends = max(edges, key=lambda ends: (starts_at_aspect[ends], graph.weights[ends]))
    reader, read = (f"“{literal(card.forms[word])}”" for word in ends)
    if not graph.weights[ends]:
        return f"As trained, no {'latent ' if card.trained.latent else ''}edge joins {reader} and {read}."
    return f"As trained, {graph.weights[ends]:.0%} of the edge weight from {reader} goes to {read}."


def _edge_buttons(card: GraphCard, pair: Pair) -> None:
    edits = card.changes.edits()
    row = st.container(horizontal=True, gap="xsmall")
    graphs = ((True, "latent graph", card.trained.latent), (False, "tree", card.trained.dependency))
    for latent, name, graph in graphs:
        if graph is None:
            continue
        edit = EdgeEdit(latent, *pair, present=not strengths(graph.weights)[pair])
        others = [made for made in edits if made[:3] != edit[:3]]
        is_made = len(others) < len(edits)
        label = f"{'Undo in' if is_made else 'Add to' if edit.present else 'Cut from'} {name}"
        wanted = others if is_made else [*others, edit]
        row.button(label, key=card.key(label), on_click=card.changes.store, args=[wanted])
    with row.popover("More"):
        _pair_pickers(card, pair)
        st.button(
            "Undo all changes", card.key("reset"), on_click=card.changes.reset, disabled=not card.is_changed
        )


def _pair_pickers(card: GraphCard, pair: Pair) -> None:
    forms = card.forms
    keys = [card.key(f"edge end {end} {pair} {card.example.key}") for end in range(2)]
    for end, label in enumerate(("The edge between", "and")):
        st.selectbox(
            label,
            [word for word in range(len(forms)) if word != pair[1 - end]],
            pair[end] - end,
            format_func=lambda word: f"{word + 1}. {forms[word]}",
            key=keys[end],
            on_change=lambda: card.changes.choose([st.session_state[key] for key in keys]),
        )


def _remarks(card: GraphCard) -> None:
    words, total = card.trained.dependency.words, len(card.example.words)
    if len(words) < total:
        st.caption(f"The model reads words {words[0] + 1} to {words.stop} of {total:,} for this aspect.")
    if len(card.trained.aspect) == len(words):
        st.info(
            "The aspect covers every word here. An aspect's own words send nothing along the edges, "
            "so no edge has any effect."
        )
    elif card.changed.votes and not card.changed.aspect_rows().any():
        st.caption(
            "The aspect has no edge, so no vote reaches it, and this model then always answers neutral."
        )
    latent = card.changed.latent
    added = [edit for edit in card.changes.edits() if edit.latent and edit.present]
    if latent and not all(strengths(latent.weights)[edit.first, edit.second] for edit in added):
        st.caption(
            "This model can have an edge only from the aspect's last word to another word, "
            "or from a word to a negation."
        )
