"""A run's most doubtful training labels, to read and to correct."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from absalab.analysis.suspects import by_last_loss, evidence, suspects
from absalab.data import corrections
from absalab.data.corpora import CORRECTED, Corpus
from absalab.data.example import Example
from absalab.runs.info import TaskInfo
from absalab.runs.run import Run
from absalab_ui import caches, charts, controls, palette
from absalab_ui.editor import show_editor, show_history
from absalab_ui.gradients.recording import corpora, recorded, sentences, training_sets
from absalab_ui.markup import Mark, literal, marked

_TOP = 100
_RANKINGS: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    "suspicion": suspects,
    "last epoch's loss": by_last_loss,
    "last epoch's loss, rivals first": partial(by_last_loss, rivals_first=True),
}


def found_figure(found: pd.DataFrame) -> go.Figure:
    figure = go.Figure()
    colours = (palette.ACCENT, palette.MUTED, palette.MUTED)
    for name, colour, dash in zip(found, colours, palette.DASHES, strict=False):
        figure.add_scatter(name=name, x=found.index, y=found[name], line={"color": colour, "dash": dash})
    return figure.update_layout(
        xaxis_title="suspects read", yaxis_title="planted labels found", hovermode="x unified", height=260
    )


def show_check(run: Run, task: TaskInfo) -> None:
    """For a run with planted noise, where the truth is known."""
    found = pd.DataFrame(
        {name: pd.Series(_ranked(run, task, name).planted.to_numpy()[: 2 * _TOP]) for name in _RANKINGS}
    )
    if found.empty:
        return
    found = found.astype(float).fillna(0).cumsum().astype(int).set_axis(found.index + 1)
    ours, baseline, helped = found.iloc[:_TOP].iloc[-1]
    st.markdown(
        f"This run had wrong labels planted. **{ours} of the top {min(_TOP, len(found))}** suspects are "
        f"planted ones. The last epoch's loss finds {baseline}, or {helped} if it too puts first the labels "
        "to which the model has a rival."
    )
    charts.show(found_figure(found), found.reset_index(names="suspects"), "planted-found", charts.source(run))


def show_suspects(run: Run, task: TaskInfo) -> None:
    texts, ranked = sentences(run), _ranked(run, task, "suspicion")
    if not controls.is_fetched(*corpora(run)) or (ranked := ranked[ranked.example.isin(texts.keys())]).empty:
        st.info("There is no suspect to show. A run stores no text, so this needs its training data.")
        return
    owners = {example.key: corpus for corpus in training_sets(run) for example in corpus.examples("train")}
    corrected = {key for corpus in training_sets(run) for key in corrections.corrections(corpus.plain_name)}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(literal(f"{len(ranked):,} suspects, the worst first. {charts.source(run)}"))
        charts.download(ranked.assign(text=[texts[key].text for key in ranked.example]), "suspects")
    for suspect in ranked.iloc[list(controls.one_page_of(range(len(ranked)), "suspects"))].itertuples():
        _show_suspect(
            suspect, task, texts[suspect.example], owners.get(suspect.example), suspect.example in corrected
        )
    for corpus in training_sets(run):
        show_history(corpus, texts)
        if corrections.corrections(corpus.plain_name) and run.can_answer:
            name = corpus.name if corpus.corrected else corpus.name + CORRECTED
            st.caption(literal(f"To train on your corrections, choose the data {name}."))


def _show_suspect(
    suspect: Any, task: TaskInfo, example: Example, corpus: Corpus | None, corrected: bool
) -> None:
    gold = task.labels[suspect.gold]
    facts = [f"the model mostly said {task.labels[suspect.believed]}", f"mean g {suspect.mean_g:.2f}"]
    facts += [f"planted: the true label is {task.labels[suspect.truth]}"] * suspect.planted
    facts += ["you have corrected this text"] * corrected
    mark = Mark(suspect.start, suspect.end, palette.colour(gold), f"{suspect.category} {gold}".strip())
    text, button = st.columns([6, 1], vertical_alignment="center")
    text.html(marked(example.text, [mark], aside=" · ".join(facts)))
    if corpus and button.button("Correct", key=f"correct {suspect.Index}"):
        st.dialog("Correct the labels", width="large")(show_editor)(corpus, example)


def _ranked(run: Run, task: TaskInfo, by: str) -> pd.DataFrame:
    return _RANKINGS[by](_evidence(run, task.name, task.labels))


@st.cache_resource(max_entries=4, hash_funcs=caches.BY_IDENTITY, show_spinner=False)
def _evidence(run: Run, task: str, labels: list[str]) -> pd.DataFrame:
    return evidence(*recorded(run, task), labels)
