"""Each explanation's scores, beside those of the baselines."""

from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from absalab.analysis import explanations
from absalab.analysis.explanations import BASELINES, DELETED, HIT, PRECISION, Explained, OpinionCase, drop
from absalab.data.catalogue import CATALOGUE
from absalab.data.corpora import Corpus
from absalab.errors import AbsaError
from absalab.plots.intervals import interval_bars
from absalab.runs.run import Run
from absalab_ui.explanations.cases import choose_method, show_cases
from absalab_ui.shared import caches, charts, controls, in_view, kept, measuring
from absalab_ui.shared.markup import literal
from absalab_ui.shared.visitors import in_turn

_FIRST, _STEP = 25, 5  # aspects
_BENCHMARK = "aste-v2/14res"
_WITH_OPINIONS = ("aste-v2/", "dmaste/", "memd/", "asqp/", "acos/")
_AGREEMENT = {"First word": HIT, "Whole ranking": PRECISION}
_TITLES = {HIT: "top-ranked word is an opinion word", PRECISION: "average precision"}


def choose_corpus() -> Corpus:
    names = [
        name for name in controls.data_names() if name not in CATALOGUE or name.startswith(_WITH_OPINIONS)
    ]
    first = _BENCHMARK if caches.corpus(_BENCHMARK).available else None
    name = kept.selectbox(
        "Opinion words from", names, "explanation_data", first, why_not=controls.why_not_data
    )
    return caches.corpus(name)


def choose_cases(corpus: Corpus, column: DeltaGenerator) -> list[OpinionCase]:
    if not (cases := _cases(corpus.name, caches.stamp(corpus.name))):
        raise AbsaError(f"{corpus.name} marks no opinion words. The sample and the aste-v2 sets do.")
    with column:
        return cases[: measuring.how_many("Aspects", "explanation_aspects", _FIRST, len(cases))]


def show_scores(run: Run, corpus: Corpus, cases: list[OpinionCase]) -> None:
    work = partial(_explain, run, corpus.name, caches.stamp(corpus.name))
    explained = measuring.in_steps(work, len(cases), _STEP, "Explaining aspects")
    measures = explanations.measures(cases, explained)
    measuring.warn_of_overlap(run, [case.example for case in cases])
    for method in explanations.all_ties(explained):
        st.info(f"{method}: all words get the same weight, so its ranking equals the random baseline.")
    aspects = "aspects" if corpus.single_file else "test aspects"
    source = charts.source(run, data=f"{corpus.name}, {len(cases):,} {aspects}")

    figures, listing = in_view.beside("cases")
    agreement, deletion = figures.container(), figures.container()
    with agreement:
        st.subheader("Does it find the opinion words?")
        measure = _AGREEMENT[kept.segmented_control("Score its", _AGREEMENT, "explanation_score")]
    with deletion:
        st.subheader("Does deleting its top words change the answer?")
        count = kept.segmented_control("Words deleted", DELETED, "explanation_deleted", DELETED[-1])
    with listing:
        method = show_cases(run, cases, explained, count)
    with agreement:
        _show_measure(measures, measure, _TITLES[measure], method, "agreement", source)
    with deletion:
        _show_measure(measures, drop(count), "drop in the answer's probability", method, "deletion", source)
    st.caption(literal(f"Opinion words: {corpus.credit or corpus.name}."))
    with kept.expander("How this is measured", "formulas"):
        _show_method(measures, count)


@st.cache_resource(max_entries=6, show_spinner=False)
def _cases(data: str, stamp: object) -> list[OpinionCase]:
    return explanations.cases(caches.corpus(data).for_scoring())


@st.cache_resource(max_entries=2000, hash_funcs=caches.BY_IDENTITY, show_spinner=False, scope=caches.PRIVATE)
@in_turn()
def _explain(run: Run, data: str, stamp: object, start: int, stop: int) -> list[Explained]:
    predictor = caches.predictor(run)
    from absalab.inference.explanations import explain

    return explain(predictor, _cases(data, stamp)[start:stop])


def _show_measure(
    measures: pd.DataFrame, measure: str, title: str, method: str, key: str, source: str
) -> None:
    scores = explanations.scores(measures, measure)
    rival = explanations.best_baseline(measures, measure)
    leads = explanations.scores(measures, measure, rival)
    table = scores.assign(against=rival, lead=leads.value, lead_low=leads.low, lead_high=leads.high)
    charts.show(
        interval_bars(scores, BASELINES, title, method),
        table,
        key,
        f"Click a bar for its cases. {source}",
        choose_method,
        result="cases",
    )
    lines = [
        f"- {row.name}: **{explanations.verdict(row.low, row.high)}** "
        f"({100 * row.value:+.0f} points; 95% interval {measuring.interval(row.low, row.high)})"
        for row in leads[~leads.name.isin(BASELINES)].itertuples()
    ]
    st.markdown("\n".join([f"Against the best baseline here, *{rival.lower()}*:", *lines]))


def _show_method(measures: pd.DataFrame, count: int) -> None:
    rows = measures[measures.method == measures.method[0]]
    st.markdown(
        "Each method ranks the words around the aspect, leaving out punctuation and the aspect itself. "
        "Ties are broken at random. A graph ranks a word by the weight of the aspect's edge to it. An "
        "attribution method ranks it by how much it supports the run's answer, whether that is right or "
        "wrong. A content word is one that is not on scikit-learn's list of stop words. "
        f"For **{rows.method[0].lower()}**, with $p$ the probability of the run's original answer:"
    )
    hits = rows[HIT]
    st.latex(
        rf"\text{{first word}} = \frac{{{hits.sum():.0f}}}{{{len(hits)}}} = {hits.mean():.2f} \qquad "
        rf"\text{{drop}} = \operatorname{{mean}}"
        rf"\big[p(\text{{text}}) - p(\text{{text without its top {count}}})\big]"
        f" = {rows[drop(count)].mean():.2f}"
    )
    st.markdown(
        "Average precision is 1 when all the opinion words come first. Intervals are 95%, from resampling "
        "the sentences; a lead over the baseline uses the same resamples (a paired bootstrap). Deleting "
        "words can make a text ungrammatical, for the baselines too."
    )
