"""The Data page: label counts, and the sentences behind them."""

from collections.abc import Mapping, Sequence

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from absalab.analysis.imbalance import label_counts, labelled_targets
from absalab.data.corpora import Corpus
from absalab.tasks.base import Task
from absalab.tasks.nodes import NodeSentiment
from absalab.tasks.polarity import CategoryPolarity, TermPolarity
from absalab.tasks.sentence import SentenceSentiment
from absalab.tasks.tagging import Tagging
from absalab_ui import caches, charts, controls, palette
from absalab_ui.markup import Mark, literal, marked
from absalab_ui.state import recall, remember

SEMEVAL = ("e2e/laptop14", "e2e/rest14", "e2e/rest15", "e2e/rest16")
TASKS: dict[str, Task] = {
    "Tags": Tagging(),
    "Tags without polarity": Tagging("bio", with_polarity=False),
    "Terms": TermPolarity(),
    "Categories": CategoryPolarity(),
    "Nodes": NodeSentiment(),
    "Sentences": SentenceSentiment(),
}


def tasks_of(corpus: Corpus, split: str) -> list[str]:
    examples = [example for example in corpus.examples(split) if example.words]
    return [name for name, task in TASKS.items() if any(map(task.teaches, examples))]


def counts_figure(counts: pd.DataFrame, corpus: str, log: bool) -> go.Figure:
    bars = go.Bar(
        x=counts.index,
        y=counts["count"],
        marker_color=[palette.colour(label) for label in counts.index],
        customdata=[[corpus, label, row.share, row.ratio] for label, row in counts.fillna(0).iterrows()],
        hovertemplate="%{y:,}: %{customdata[2]:.2%}, or 1 to %{customdata[3]:,.0f}<extra></extra>",
    )
    axis = (
        {"type": "log", "dtick": 1, "range": [-0.3, None], "title": "count (log scale)"}
        if log
        else {"title": "count"}
    )
    return go.Figure(bars).update_layout(yaxis=axis, hovermode="x", height=280, margin_t=10, margin_b=10)


def comparison_figure(counts: Mapping[str, pd.DataFrame]) -> go.Figure:
    figure = go.Figure()
    for (corpus, own), colour, shape in zip(counts.items(), palette.SERIES, palette.PATTERNS, strict=False):
        figure.add_bar(
            name=corpus,
            x=own.index,
            y=own.share,
            marker={"color": colour, "pattern": {"shape": shape, "fillmode": "overlay"}},
            customdata=[[corpus, label, count] for label, count in own["count"].items()],
            hovertemplate="%{x}: %{y:.2%} (%{customdata[2]:,})",
        )
    axis = {"type": "log", "dtick": 1, "title": "share of words (log scale)", "tickformat": ".3~%"}
    return figure.update_layout(yaxis=axis, height=340)


def show_counts(corpus: Corpus, split: str, task: str) -> None:
    counts = label_counts(TASKS[task], _targets(corpus.name, split, task))
    common, rare = counts["count"].idxmax(), counts.ratio.idxmax()
    others = counts["count"].sum() - counts["count"][common]
    first, second, third = st.columns(3)
    first.metric(f"Share that is {common}", f"{counts.share[common]:.1%}")
    second.metric(
        f"{common} to all others", f"{counts['count'][common] / others:.1f} to 1" if others else "all"
    )
    third.metric(f"{common} to the rarest, {rare}", f"{counts.ratio[rare]:,.0f} to 1")
    for column, log in zip(st.columns(2), (False, True), strict=True):
        with column:
            figure = counts_figure(counts, corpus.name, log)
            source = charts.source(data=f"{corpus.name}, {split}")
            charts.show(figure, counts.reset_index(), "counts-log" if log else "counts", source, _open)
    st.subheader("The sentences behind a bar")
    chosen = recall("bar")
    _show_sentences(
        corpus, split, task, chosen if chosen in counts.index else counts["count"].nlargest(2).index[-1]
    )


def show_semeval(split: str) -> None:
    st.subheader("The four SemEval sets")
    corpora = [caches.corpus(name) for name in SEMEVAL]
    controls.is_fetched(*corpora, key="fetch semeval")
    counts = {
        c.name: label_counts(TASKS["Tags"], _targets(c.name, split, "Tags")) for c in corpora if c.available
    }
    if not counts:
        st.caption("They are not on this machine yet. Their licences do not let them ship with the product.")
        return
    for column, (name, own) in zip(st.columns(len(SEMEVAL)), counts.items(), strict=False):
        column.metric(
            name, f"{own.share['O']:.1%} O", help=f"O to the rarest tag: {own.ratio.max():,.0f} to 1"
        )
    table = pd.concat(counts, names=["corpus"]).reset_index()
    source = charts.source(data=f"{', '.join(counts)}, {split}")
    charts.show(
        comparison_figure(counts), table, "semeval", source, lambda mark: remember("set", " ".join(mark[:2]))
    )
    name, _, label = recall("set").partition(" ")
    if name in counts:
        _show_sentences(caches.corpus(name), split, "Tags", label, key="set")


def _show_sentences(corpus: Corpus, split: str, task: str, label: str, key: str = "bar") -> None:
    targets, examples = _targets(corpus.name, split, task), corpus.examples(split)
    targets = targets[targets.label == label]
    found = targets.example.unique().tolist()
    st.caption(literal(f"{label} occurs {len(targets):,} times, in {len(found):,} texts of {corpus.name}."))
    with st.container(key=f"{key}-sentences"):
        for index in controls.one_page_of(found, f"{key} {label}", size=5):
            own = targets[targets.example == index]
            spans = [examples[index].span_of(range(row.first, row.stop)) for row in own.itertuples()]
            marks = [
                Mark(span.start, span.end, palette.colour(label), _note(category))
                for span, category in zip(spans, own.category, strict=True)
            ]
            st.html(marked(examples[index].text, marks))


def _note(category: object) -> str:
    return category if isinstance(category, str) else ""


def _open(mark: Sequence[str]) -> None:
    remember("bar", mark[1])


def _targets(corpus: str, split: str, task: str) -> pd.DataFrame:
    return _cached_targets(corpus, split, task, caches.stamp(corpus))


@st.cache_resource(max_entries=12, show_spinner="Counting…")
def _cached_targets(corpus: str, split: str, task: str, stamp: object) -> pd.DataFrame:
    return labelled_targets(TASKS[task], caches.corpus(corpus).examples(split))
