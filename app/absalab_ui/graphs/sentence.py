"""The sections that draw one sentence: its graphs side by side, by run or by aspect."""

from collections.abc import Sequence

import streamlit as st

from absalab.analysis.graph_statistics import moved_weight
from absalab.data.example import Example
from absalab.plots.graphs import DRAWINGS
from absalab.plots.markup import marked
from absalab.runs.run import Run
from absalab.runs.store import list_runs
from absalab.tasks.base import Target
from absalab.views.graphs import LatentGraph
from absalab_ui.graphs import cards, changes, own_parse, scenes, workings
from absalab_ui.shared import controls, kept

ONE_ASPECT, TWO_ASPECTS, KINDS = "One aspect", "Two aspects", "Kinds of graph"
_SLOTS = ("", "second_", "third_")
_UPLOADED = "parsed_"  # a reload ends an upload, so its choices must not fall on the typed sentence


def show(section: str, runs: Sequence[Run]) -> None:
    left, right = st.columns([3, 2.3])
    stage = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        drawing = kept.segmented_control("Drawing", DRAWINGS, "drawing")
        with st.popover("Your own parse"):
            uploaded = own_parse.uploaded_sentence()
    with left:
        if uploaded:
            st.html(marked(uploaded.text, [], aside="With your own parse. Remove the file to type again."))
        example = uploaded or controls.sentence_box()
    origin = _UPLOADED if uploaded else ""
    with right:
        focus = controls.pick_aspect(example, key=f"{origin}aspect")
        asked = _asked(section, runs, example, focus, origin) if focus else []

    prefixes = [origin + slot for slot in _SLOTS[: len(asked)]]
    forget_changes(but=prefixes)
    if not asked:
        return
    with stage:
        shown = [
            cards.card_of(run, example, aspect, prefix)
            for (run, aspect), prefix in zip(asked, prefixes, strict=True)
        ]
        for column, card in zip(st.columns(len(shown), gap="medium"), shown, strict=True):
            with column:
                controls.show_cautions(card.run, example)
                cards.show(card, drawing)
        if section == TWO_ASPECTS:
            _compare_aspects(*shown)
    st.caption(
        "Your changes edit the graph, but the model is not trained again, so they do not show what a model "
        "trained on that graph would say. A cut edge's weight is shared among the word's other edges."
    )
    if section == ONE_ASPECT:
        for column, card in zip(st.columns(len(shown), gap="medium"), shown, strict=True):
            with column:
                workings.show(card)


def forget_changes(but: Sequence[str] = ()) -> None:
    for prefix in {origin + slot for origin in ("", _UPLOADED) for slot in _SLOTS}.difference(but):
        changes.forget(prefix)


def _asked(
    section: str, runs: Sequence[Run], example: Example, focus: Target, origin: str
) -> list[tuple[Run, Target]]:
    if section == TWO_ASPECTS:
        second = controls.pick_aspect(example, "Second aspect", f"{origin}aspect2", default=1)
        return [(runs[0], focus), (runs[0], second or focus)]
    return [(run, focus) for run in runs]


def pick_kinds() -> list[Run]:
    runs = {run.name: run for run in list_runs() if controls.offers(LatentGraph)(run)}
    papers = sorted((run for run in runs.values() if not scenes.is_ours(run)), key=lambda run: run.is_starter)
    one_a_recipe = list({run.info.recipe: run.name for run in papers}.values())[: len(_SLOTS)]
    names = kept.multiselect(
        "Runs", runs, "graph_kinds", one_a_recipe, why_not=controls.why_not_run, max_selections=len(_SLOTS)
    )
    if not names:
        st.info("Choose up to three runs that have a latent graph.")
    return [runs[name] for name in names]


def _compare_aspects(first: cards.GraphCard, second: cards.GraphCard) -> None:
    moved = moved_weight(first.trained, second.trained)
    if first.focus == second.focus:
        st.info("Both aspects are the same. Choose other words for one of them.")
    elif moved is not None:
        st.markdown(
            f"The tree is the same for both aspects. In the latent graph, as trained, **{moved:.0%}** of "
            "the aspect's edge weight moves to other words when the aspect changes."
        )
