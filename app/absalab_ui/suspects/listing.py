"""A run's most doubtful training labels, to read and to correct."""

from typing import Any

import pandas as pd
import streamlit as st

from absalab import classroom
from absalab.analysis.suspects import planted_found, suspects
from absalab.data import corrections
from absalab.data.corpora import CORRECTED, Corpus
from absalab.data.example import Example
from absalab.plots import palette
from absalab.plots.markup import Mark, marked
from absalab.plots.suspects import found_curves
from absalab.runs.info import TaskInfo
from absalab.runs.run import Run
from absalab.tasks.nodes import NodeSentiment
from absalab_ui.gradients.recording import corpora, records_of, sentences, training_sets
from absalab_ui.shared import charts, controls
from absalab_ui.shared.editor import correct_button, show_corrections
from absalab_ui.shared.markup import literal

_TOP = 100


def show_planted_summary(run: Run, task: TaskInfo) -> None:
    """For a run with planted noise, where the truth is known."""
    top = min(_TOP, len(suspects(_evidence(run, task))))
    if not top:
        return
    ours, baseline, helped = planted_found(_evidence(run, task)).loc[top]
    st.markdown(
        f"Some of this run's training labels were made wrong on purpose (planted). **{ours} of the top "
        f"{top}** suspects are planted ones. Ranking by the last epoch's loss finds {baseline}. It finds "
        f"{helped} if, like this list, it puts first the *rivals*: cases where the model predicted a "
        "different label, and did not just miss a term or its boundaries."
    )


def show_planted_chart(run: Run, task: TaskInfo) -> None:
    found = planted_found(_evidence(run, task))
    if not found.empty:
        charts.show(*found_curves(found), "planted-found", charts.source(run))


def show_suspects(run: Run, task: TaskInfo) -> None:
    ranked = suspects(_evidence(run, task))
    if ranked.empty:
        st.info("No suspect labels: in the second half of training, this run fitted every recorded label.")
        return
    is_fetched, texts = controls.is_fetched(*corpora(run)), sentences(run)
    ranked = ranked[ranked.example.isin(texts.keys())]
    if not is_fetched or ranked.empty:
        st.info("A run stores no text, so showing its suspects needs its training data.")
        return
    training = [(corpus, corpus.examples("train")) for corpus in training_sets(run)]
    owners = {example.key: corpus for corpus, examples in training for example in examples}
    corrected = {key for corpus, _ in training for key in corrections.corrections(corpus.plain_name)}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(literal(f"Suspects: {len(ranked):,}, the worst first. {charts.source(run)}"))
        table = ranked.assign(text=[texts[key].text for key in ranked.example])
        charts.download(table, "suspects", credit=charts.source(run))
    rows = controls.one_page_of(range(len(ranked)), "suspects", on=(run.name, task.name))
    for suspect in ranked.iloc[list(rows)].itertuples():
        key = suspect.example
        _show_suspect(suspect, task, texts[key], owners.get(key), key in corrected)
    for corpus, examples in training:
        show_corrections(corpus, examples)
        if corrections.corrections(corpus.plain_name) and not classroom.is_on():
            name = corpus.name if corpus.corrected else corpus.name + CORRECTED
            st.caption(literal(f"To train on your corrections, choose the data {name}."))


def _show_suspect(
    suspect: Any, task: TaskInfo, example: Example, corpus: Corpus | None, corrected: bool
) -> None:
    gold = task.labels[suspect.gold]
    facts = [
        f"the model mostly said {task.labels[suspect.believed]}",
        f"mean gradient norm g {suspect.mean_g:.2f}",
    ]
    if suspect.planted:
        truth = task.labels[suspect.truth]
        facts.append(f"planted for this run: the corpus has {truth}, so there is nothing to correct")
    if corrected:
        facts.append("you have corrected this text")
    mark = Mark(suspect.start, suspect.end, palette.colour(gold), f"{suspect.category} {gold}".strip())
    text, action = st.columns([6, 1], vertical_alignment="center")
    text.html(marked(example.text, [mark], aside=" · ".join(facts)))
    with action:
        if suspect.planted:
            st.badge("Planted", color="gray")
        elif corpus and task.name != NodeSentiment.name:  # the editor has no labels of phrases
            correct_button(corpus, example, f"correct {suspect.Index}")


def _evidence(run: Run, task: TaskInfo) -> pd.DataFrame:
    return records_of(run, task.name).evidence
