"""The Data page: label counts, and the sentences behind them."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from absalab.analysis.counts import TASKS, commonest_first
from absalab.analysis.imbalance import label_counts, labelled_targets
from absalab.data.corpora import Corpus
from absalab.plots import palette
from absalab.plots.counts import comparison_figure, counts_figure
from absalab.plots.markup import Mark, marked
from absalab_ui.shared import caches, charts, controls, in_view, state
from absalab_ui.shared.markup import literal

SEMEVAL = ("e2e/laptop14", "e2e/rest14", "e2e/rest15", "e2e/rest16")
_TAGS_LEGEND = "O is a word outside any aspect. B, I and E begin, continue and end a term; S is a whole one. "


def show_counts(corpus: Corpus, split: str, task: str) -> None:
    counts = label_counts(TASKS[task], _targets(corpus.name, split, task))
    _show_imbalance(counts)
    chosen = state.recall("bar", on=(corpus.name, task))
    if chosen not in counts.index:
        chosen = counts["count"].drop("O", errors="ignore").idxmax()
    figures, listing = in_view.beside("bar-sentences")
    legend = _TAGS_LEGEND if "O" in counts.index else ""
    source = legend + charts.source(data=f"{corpus.name}, {split}")
    with figures:
        for key, log in (("counts", False), ("counts-log", True)):
            figure = counts_figure(counts, corpus.name, log, chosen)
            charts.show(figure, counts.reset_index(), key, source, _open, result="bar-sentences")
    with listing:
        _show_sentences(corpus, split, task, chosen, "bar")


def _show_imbalance(counts: pd.DataFrame) -> None:
    present = commonest_first(counts)
    common, rare = present.index[0], present.index[-1]
    first, second, third = st.columns(3)
    first.metric(f"Share labelled {common}", f"{counts.share[common]:.1%}")
    if len(present) > 1:
        second.metric(
            f"Ratio of {common} to all others", f"{present[common] / present.drop(common).sum():.1f} to 1"
        )
    if len(present) > 2:
        third.metric(f"Ratio of {common} to the rarest, {rare}", f"{counts.ratio[rare]:,.1f} to 1")


def show_semeval(split: str) -> None:
    st.subheader("The four SemEval sets")
    corpora = [caches.corpus(name) for name in SEMEVAL]
    controls.is_fetched(*corpora, key="fetch semeval")
    available = [corpus.name for corpus in corpora if corpus.available]
    counts = {name: label_counts(TASKS["Tags"], _targets(name, split, "Tags")) for name in available}
    if not counts:
        st.caption("They are not on this machine yet. Their licences do not let them ship with the product.")
        return
    for column, (name, tags) in zip(st.columns(len(SEMEVAL)), counts.items(), strict=False):
        column.metric(
            name,
            f"{tags.share['O']:.1%} O",
            help=f"Ratio of O to the rarest tag: {tags.ratio.max():,.0f} to 1",
        )
    table = pd.concat(counts, names=["corpus"]).reset_index()
    source = charts.source(data=f"{', '.join(counts)}, {split}")
    name, _, label = state.recall("set").partition(" ")
    figures, listing = in_view.beside("set-sentences", widths=(3, 2))
    with figures:
        figure = comparison_figure(counts, f"{name} {label}")
        charts.show(figure, table, "semeval", source, _open_set, result="set-sentences")
    with listing:
        if name in counts:
            _show_sentences(caches.corpus(name), split, "Tags", label, "set")
        else:
            st.caption("Click a bar for its texts.")


def _show_sentences(corpus: Corpus, split: str, task: str, label: str, key: str) -> None:
    targets, examples = _targets(corpus.name, split, task), corpus.examples(split)
    targets = targets[targets.label == label]
    found = targets.example.unique().tolist()
    place = f"{len(found):,} texts of {corpus.name}, {split}"
    st.markdown(f"**{literal(label)}** occurs {len(targets):,} times, in {literal(place)}.")
    for index in controls.one_page_of(found, key, size=5, on=(place, task, label)):
        in_text = targets[targets.example == index]
        spans = [examples[index].span_of(range(row.first, row.stop)) for row in in_text.itertuples()]
        marks = [
            Mark(span.start, span.end, palette.colour(label), _note(category))
            for span, category in zip(spans, in_text.category, strict=True)
        ]
        st.html(marked(examples[index].text, marks))


def _note(category: object) -> str:
    return category if isinstance(category, str) else ""


def _open(mark: Sequence[str]) -> None:
    state.remember("bar", mark[1])


def _open_set(mark: Sequence[str]) -> None:
    state.remember("set", " ".join(mark[:2]))


def _targets(corpus: str, split: str, task: str) -> pd.DataFrame:
    return _cached_targets(corpus, split, task, caches.stamp(corpus))


@st.cache_resource(max_entries=12, show_spinner="Counting…")
def _cached_targets(corpus: str, split: str, task: str, stamp: object) -> pd.DataFrame:
    return labelled_targets(TASKS[task], caches.corpus(corpus).examples(split))
