"""A run's graphs and attention, measured over a whole test set. Every mark leads back to its sentences."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from absalab import classroom
from absalab.analysis import graph_pointing as pointing
from absalab.analysis import graph_statistics as statistics
from absalab.analysis.graph_statistics import ELSEWHERE, LATENT, RANDOM, TREE, GraphMeasures
from absalab.data.example import Aspect, Example
from absalab.plots import graph_statistics as figures
from absalab.plots import palette
from absalab.plots.frame import Drawn
from absalab.plots.intervals import interval_bars
from absalab.plots.markup import Mark, aspect_mark, marked
from absalab.runs.run import Run
from absalab_ui.graphs import scenes
from absalab_ui.shared import caches, charts, controls, in_view, measuring, mistakes, state
from absalab_ui.shared.markup import literal
from absalab_ui.shared.visitors import in_turn

_MOST_TEXTS = classroom.MOST_TEXTS if classroom.is_on() else 2000
_MARK, _SENTENCES = "graph_mark", "sentences behind"


class _MarkedCases(NamedTuple):
    """The cases that a mark stands for."""

    said: str
    cases: Iterable[int]


Marks = dict[str, _MarkedCases]  # by the chart's key and the mark's `customdata`


@mistakes.in_place()
def show(runs: Sequence[Run]) -> None:
    """The first run in full. The second, if there is one, joins it where a chart has room."""
    corpus = controls.corpus_picker("Test set", "graph_data", prefer=["aste-v2/14res"])
    made_on = (corpus.name, [run.name for run in runs])
    clicked = state.recall(_MARK, made_on)
    if not controls.is_fetched(corpus):
        return
    measures = {run.name: _measure(run, corpus.name, caches.stamp(corpus.name)) for run in runs}
    first = measures[runs[0].name]
    for run in runs:
        if scenes.is_ours(run):
            st.caption(literal(f"{run.name} is a model of ours, not the paper's."))
        measuring.warn_of_overlap(run, [example for example, _ in first.aspects])
    limit = f" in its first {_MOST_TEXTS:,} texts" if len(corpus.for_scoring()) > _MOST_TEXTS else ""
    data = f"{corpus.name}, {len(first.aspects):,} test aspects{limit}"
    of_all, of_first = charts.source(*runs, data=data), charts.source(runs[0], data=data)
    left, right = in_view.beside(_SENTENCES, (3, 2))
    with left:
        marks = _hits(measures, of_all) | _cuts(runs, measures, of_all)
        marks |= _shapes(first, of_first) if len(first.shapes) else {}
        marks |= _attention(runs, measures, of_all) | _paths(first, of_first)
        if corpus.credit:
            st.caption(literal(f"{corpus.credit}."))
    with right:
        if clicked in marks:
            _sentences(marks[clicked], first, (made_on, clicked))
        else:
            st.caption("Click a bar or a point, and its sentences appear here.")


@st.cache_resource(
    max_entries=12,
    hash_funcs=caches.BY_IDENTITY,
    show_spinner="Running over the test set…",
    scope=caches.PRIVATE,
)
@in_turn()
def _measure(run: Run, data: str, stamp: object) -> GraphMeasures:
    predictor = caches.predictor(run)
    from absalab.inference.graphs import measure_graphs

    return measure_graphs(predictor, caches.corpus(data).for_scoring()[:_MOST_TEXTS], data)


def _hits(by_run: dict[str, GraphMeasures], source: str) -> Marks:
    st.subheader("Does the strongest edge end at the opinion?")
    first = next(iter(by_run.values()))
    if first.hits.empty:
        st.info("This set marks no opinion words. The aste-v2 sets and the sample do.")
        return {}
    hits = {name: measures.hits[pointing.STRONGEST] for name, measures in by_run.items()}
    hits |= {name: first.hits[name] for name in pointing.BASELINES}
    note = "Punctuation is ignored, and ties are broken at random. Hatched bars are baselines with no model."
    _bars(hits, first, "hits", "aspects for which it is an opinion word", f"{note} {source}")
    return {
        f"hits:{name}": _MarkedCases(f"{name} misses the opinion", hit.index[~hit])
        for name, hit in hits.items()
    }


def _cuts(runs: Sequence[Run], by_run: dict[str, GraphMeasures], source: str) -> Marks:
    st.subheader("Does cutting that edge change the answer?")
    changed = {name: measures.cuts.changed for name, measures in by_run.items()}
    notes = [
        f"In {run.name} the cut leaves {by_run[run.name].cuts.emptied.mean():.0%} of the aspects "
        "with no edge, so their answer is neutral."
        for run in filter(scenes.is_ours, runs)
    ]
    notes += [
        f"{name} has no latent graph, so its tree is cut."
        for name, measures in by_run.items()
        if measures.shapes.empty
    ]
    _bars(changed, by_run[runs[0].name], "cuts", "answers that change", " ".join([*notes, source]))
    return {
        f"cuts:{name}": _MarkedCases(f"The cut changes the answer of {name}", is_changed.index[is_changed])
        for name, is_changed in changed.items()
    }


def _bars(
    outcomes: dict[str, pd.Series], measures: GraphMeasures, key: str, title: str, caption: str
) -> None:
    table = measures.intervals(outcomes)
    figure = interval_bars(table, pointing.BASELINES, title).update_xaxes(range=[0, 1.12])
    _clickable((figure, table), key, f"Lines are 95% intervals. {caption}")


def _shapes(measures: GraphMeasures, source: str) -> Marks:
    table, mean = measures.shapes, measures.shapes.mean()
    st.subheader("Sparsity")
    st.markdown(
        f"**{mean.zeros:.0%}** of the latent weights are exactly 0, and {mean.tree_zeros:.0%} of the tree's. "
        f"An aspect's edge weight is in effect spread over {mean.aspect_spread:.0%} of the sentence."
    )
    if measures.changes:
        moved = np.mean(measures.changes)
        st.markdown(
            f"From one aspect of a sentence to the next, **{moved:.0%}** of the edge weight "
            "moves to other words."
        )
    zeros = {LATENT: "zeros", TREE: "tree_zeros"}
    marks = _shares(table, zeros, "sparsity", "weights that are exactly 0", source)
    if np.isnan(mean.overlap):  # the latent graphs have no edge
        return marks
    st.subheader("Overlap with the tree")
    st.markdown(
        f"Keep only the strongest latent edges, at most as many as the tree has: **{mean.overlap:.0%}** of "
        f"them are also in the tree. For a random graph it would be {mean.chance_overlap:.0%}."
    )
    overlap = {LATENT: "overlap", RANDOM: "chance_overlap"}
    return marks | _shares(table, overlap, "overlap", "edges that are in the tree", source)


def _shares(table: pd.DataFrame, columns: dict[str, str], key: str, title: str, source: str) -> Marks:
    _clickable(figures.shares(table, columns, title), key, source)
    return {
        f"{key}:{column}:{tenth}": _MarkedCases(
            f"In the {graph}, {title}: {10 * tenth}% to {10 * tenth + 10}%", cases.index
        )
        for graph, column in columns.items()
        for tenths in [statistics.in_tenths(table[column])]
        for tenth, cases in tenths.groupby(tenths)
    }


def _attention(runs: Sequence[Run], by_run: dict[str, GraphMeasures], source: str) -> Marks:
    tables = {name: measures.attention for name, measures in by_run.items()}
    tables[figures.EVEN] = by_run[runs[0].name].even_attention
    st.subheader("Attention by distance from the aspect")
    means = [f"{literal(name)} **{table['mean'].mean():.2f}**" for name, table in tables.items()]
    st.markdown(f"Mean distance in words: {'; '.join(means)}.")
    notes = [
        f"For {run.name}, the aspect's edge weights are shown as its attention."
        for run in filter(scenes.is_ours, runs)
    ]
    _clickable(figures.attention(tables), "distances", " ".join([*notes, source]))
    return {
        f"distances:{name}:{distance}": _MarkedCases(
            f"Where {name} has weight at distance {distance}, the largest first",
            table[distance][table[distance] > 0].sort_values(ascending=False).index,
        )
        for name, table in tables.items()
        for distance in range(statistics.FARTHEST + 1)
    }


def _paths(measures: GraphMeasures, source: str) -> Marks:
    paths = measures.paths
    if paths.empty:
        return {}
    st.subheader("From the aspect to its opinion words")
    near = measures.within_two_edges()
    said = "; ".join(f"{graph} **{near[graph]:.0%}**" for graph in (LATENT, TREE, RANDOM) if graph in near)
    st.markdown(f"Opinions within two edges of their aspect: {said}.")
    kept = "latent graph keeps only its strongest edges, at most as many as the tree has"
    note = (
        f"The {kept if LATENT in near else 'tree keeps all its edges'}. The random graph has as many edges."
    )
    if ELSEWHERE in near:
        st.markdown(
            f"For comparison, **{near[ELSEWHERE]:.0%}** of other words are that near in the latent graph."
        )
    _clickable(figures.paths(paths), "paths", f"{note} {source}")
    groups = paths.groupby([paths.graph, statistics.length_groups(paths.length)], observed=True)
    return {
        f"paths:{graph}:{length}": _MarkedCases(f"Edges in the path ({graph}): {length}", rows.case.unique())
        for (graph, length), rows in groups
    }


def _clickable(drawn: Drawn, key: str, caption: str) -> None:
    def choose(mark: list[Any]) -> None:
        state.remember(_MARK, ":".join(map(str, [key, *mark])))

    charts.show(*drawn, key, caption, choose, _SENTENCES)


def _sentences(behind: _MarkedCases, measures: GraphMeasures, made_on: object) -> None:
    aspects = [measures.aspects[case] for case in behind.cases]
    st.markdown(literal(f"{behind.said}. Aspects: {len(aspects):,}."))
    for number, (example, aspect) in enumerate(controls.one_page_of(aspects, "graph_page", 4, on=made_on)):
        with st.container(border=True, gap="xsmall"):
            opinions = [Mark(*span, palette.MUTED) for span in aspect.opinion_words]
            st.html(marked(example.text, [aspect_mark(aspect), *opinions]))
            st.button("Draw", key=f"draw {number}", on_click=_open, args=[example, aspect])


def _open(example: Example, aspect: Aspect) -> None:
    controls.share(example.text, example.span_of(example.words_in(aspect.span)))
    state.forget("graph_view")
