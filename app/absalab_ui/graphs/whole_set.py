"""A run's graphs and attention, measured over a whole test set. Every mark leads back to its sentences."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from absalab import classroom
from absalab.analysis import graph_statistics as statistics
from absalab.analysis.graph_statistics import ELSEWHERE, LATENT, RANDOM, TREE
from absalab.data.example import Aspect, Example
from absalab.errors import AbsaError
from absalab.runs.run import Run
from absalab.views.graphs import DependencyGraph
from absalab_ui import caches, charts, controls, palette
from absalab_ui.graphs import whole_set_figures as figures
from absalab_ui.graphs.figures import Drawn
from absalab_ui.markup import Mark, aspect_mark, literal, marked
from absalab_ui.visitors import in_turn

_MOST_TEXTS = classroom.MOST_TEXTS if classroom.is_on() else 2000


class _Measures(NamedTuple):
    aspects: list[tuple[Example, Aspect]]  # the tables' cases
    shapes: pd.DataFrame
    changes: list[float]
    attention: pd.DataFrame
    even_attention: pd.DataFrame
    paths: pd.DataFrame


def show(run: Run) -> None:
    left, right = st.columns(2)
    with left:
        corpus = controls.corpus_picker("Test set", "graph_data", prefer=["aste-v2/14res"])
    with right:
        rival = controls.optional_run_picker(
            "Compare attention with", "graph_rival", controls.offers(DependencyGraph)
        )
    if not controls.is_fetched(corpus):
        return
    runs = [run, rival] if rival and rival.name != run.name else [run]
    measures = {one.name: _measure(one, corpus.name, caches.stamp(corpus.name)) for one in runs}
    own = measures[run.name]
    first = f" in its first {_MOST_TEXTS:,} texts" if len(corpus.for_scoring()) > _MOST_TEXTS else ""
    data = f"{corpus.name}, {len(own.aspects):,} test aspects{first}"
    st.caption(literal(f"{corpus.credit}. ".lstrip(". ") + "Click a bar or a point for its sentences."))
    if len(own.shapes):
        _shapes(own, charts.source(run, data=data))
    _attention(own, {name: one.attention for name, one in measures.items()}, charts.source(*runs, data=data))
    _paths(own, charts.source(run, data=data))


@st.cache_resource(
    max_entries=12,
    hash_funcs=caches.BY_IDENTITY,
    show_spinner="Running over the test set…",
    scope=caches.PRIVATE,
)
@in_turn()
def _measure(run: Run, data: str, stamp: object) -> _Measures:
    predictor = caches.predictor(run)
    from absalab.inference.graphs import all_graphs

    if not (cases := all_graphs(predictor, caches.corpus(data).for_scoring()[:_MOST_TEXTS])):
        raise AbsaError(f"{data} marks no aspect terms. Choose another test set.")
    return _Measures(
        [(case.example, case.aspect) for case in cases],
        statistics.shapes(cases),
        statistics.aspect_changes(cases),
        statistics.attention_by_distance(cases),
        statistics.attention_by_distance(cases, even=True),
        statistics.opinion_paths(cases),
    )


def _shapes(own: _Measures, source: str) -> None:
    table, mean = own.shapes, own.shapes.mean()

    def behind(column: str, tenth: int) -> pd.Index:
        tenths = figures.in_tenths(table[column])
        return tenths.index[tenths == tenth]

    st.subheader("Sparsity")
    st.markdown(
        f"**{mean.zeros:.0%}** of the latent weights are exactly 0, and {mean.tree_zeros:.0%} of the tree's. "
        f"A word in effect reads {mean.spread:.0%} of its sentence; in the tree, {mean.tree_spread:.0%}."
    )
    if own.changes:
        st.markdown(f"Between two aspects of a sentence, **{np.mean(own.changes):.0%}** of the weight moves.")
    drawn = figures.shares(table, {LATENT: "zeros", TREE: "tree_zeros"}, "weights that are exactly 0")
    _clickable(drawn, "sparsity", source, own, behind)
    st.subheader("Overlap with the tree")
    st.markdown(
        f"Of as many of the strongest latent edges as the tree has, **{mean.overlap:.0%}** are in the tree. "
        f"A random graph would have {mean.chance_overlap:.0%}."
    )
    drawn = figures.shares(table, {LATENT: "overlap", RANDOM: "chance_overlap"}, "edges that are in the tree")
    _clickable(drawn, "overlap", source, own, behind)


def _attention(own: _Measures, by_run: dict[str, pd.DataFrame], source: str) -> None:
    tables = by_run | {figures.EVEN: own.even_attention}
    st.subheader("Attention by distance from the aspect")
    means = [f"{literal(name)} **{table['mean'].mean():.2f}**" for name, table in tables.items()]
    st.markdown(f"Mean distance in words: {'; '.join(means)}.")

    def behind(name: str, distance: int) -> pd.Index:
        shares = tables.get(name, own.attention)[distance]
        return shares[shares > 0].sort_values(ascending=False).index

    _clickable(figures.attention(tables), "attention by distance", source, own, behind)


def _paths(own: _Measures, source: str) -> None:
    st.subheader("From the aspect to its opinion words")
    if own.paths.empty:
        st.info("This set marks no opinion words. The aste-v2 sets and the sample do.")
        return
    near = (own.paths.length <= 2).groupby(own.paths.graph).mean()
    said = "; ".join(f"{graph} **{near[graph]:.0%}**" for graph in (LATENT, TREE, RANDOM) if graph in near)
    st.markdown(f"Opinions within two edges, which is as far as two blocks reach: {said}.")

    if ELSEWHERE in near:
        st.markdown(f"Other words are as near in the latent graph **{near[ELSEWHERE]:.0%}** of the time.")

    def behind(graph: str, length: str) -> np.ndarray:
        return own.paths.case[
            (own.paths.graph == graph) & (figures.length_groups(own.paths.length) == length)
        ].unique()

    note = (
        "The latent graph keeps its strongest edges, as many as the tree has; the random graph has as many."
    )
    _clickable(figures.paths(own.paths), "opinion paths", f"{note} {source}", own, behind)


def _clickable(
    drawn: Drawn, key: str, source: str, own: _Measures, behind: Callable[..., Iterable[int]]
) -> None:
    def choose(mark: list[Any]) -> None:
        st.session_state["graph mark"] = (key, source, mark)

    charts.show(*drawn, key, source, choose)
    clicked_in, clicked_source, mark = st.session_state.get("graph mark", (None, None, ()))
    if (clicked_in, clicked_source) == (key, source):
        _sentences([own.aspects[case] for case in behind(*mark)], key)


def _sentences(aspects: Sequence[tuple[Example, Aspect]], key: str) -> None:
    with st.container(border=True, key="sentences behind"):
        st.caption(f"{len(aspects):,} aspects are behind that mark.")
        for number, (example, aspect) in enumerate(controls.one_page_of(aspects, key, 5)):
            left, right = st.columns([6, 1], vertical_alignment="center")
            opinions = [Mark(*span, palette.MUTED) for span in aspect.opinions]
            left.html(marked(example.text, [aspect_mark(aspect), *opinions]))
            right.button("Draw", key=f"draw {number}", on_click=_open, args=[example, aspect])


def _open(example: Example, aspect: Aspect) -> None:
    controls.share(example.text, example.span_of(example.words_in(aspect.span)))
    st.session_state["graph_view"] = "One aspect"
