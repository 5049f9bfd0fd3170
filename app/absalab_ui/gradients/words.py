"""The words of one bin in their sentences, and one word's g over training."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from absalab_ui import charts, controls, palette
from absalab_ui.gradients import figures
from absalab_ui.gradients.overview import tag_group
from absalab_ui.gradients.recording import Recording, corpora, recorded, sentences
from absalab_ui.markup import Mark, literal, marked
from absalab_ui.state import recall, recall_number, remember

_PLACE = ["example", "start", "end", "category", "probe"]


def show_bin(recording: Recording, bin: int, compared: Sequence[Recording]) -> None:
    labels, texts = recording.task.labels, sentences(recording.run)
    visits = _with_label(recording.visits_in(bin), labels, wanted := recall("label"))
    st.subheader(f"The {recording.units} with g in {figures.bin_name(bin, recording.bins)}")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(literal(f"{len(visits):,} from {recording.run.name}. Click one for its g over training."))
        for name, to in (("Easier bin", bin - 1), ("Harder bin", bin + 1)):
            st.button(name, on_click=remember, args=("bin", to), disabled=not 0 <= to < recording.bins)
        if wanted:
            st.button(
                literal(f"Only {wanted}"), icon=":material/close:", on_click=remember, args=("label", "")
            )
    if not all(corpus.available for corpus in corpora(recording.run)) or visits.probe.any():
        st.caption(
            "A run stores no text of its corpus, and that is not on this machine. Shown instead: "
            "sentences of the model-written sample, which the run scored after each epoch "
            "but did not train on."
        )
        controls.is_fetched(*corpora(recording.run))
    if visits.empty:
        return

    listing, detail = st.columns([3, 2], gap="large")
    with listing, st.container(key="bin-words"):
        shown = visits.iloc[list(controls.one_page_of(range(len(visits)), "bin", size=6))]
        for visit in shown.itertuples():
            text = texts[visit.example].text
            name = visit.category or text[visit.start : visit.end]
            button, sentence = st.columns([1, 4], vertical_alignment="center")
            button.button(
                literal(name[:24]),
                key=f"word {visit.Index}",
                on_click=remember,
                args=("word", visit.target),
                width="stretch",
            )
            mark = Mark(visit.start, visit.end, palette.colour(labels[visit.gold]), labels[visit.gold])
            sentence.html(marked(text, [mark], aside=_facts(visit, labels)))
    with detail:
        _show_target(recording, recall_number("word", shown.target.iloc[0]), compared)


def _with_label(visits: pd.DataFrame, labels: Sequence[str], wanted: str) -> pd.DataFrame:
    if wanted == "planted":
        return visits[visits.gold != visits.truth]
    matching = [index for index, label in enumerate(labels) if wanted in ("", label, tag_group(label))]
    return visits[visits.gold.isin(matching)]


def _facts(visit: Any, labels: Sequence[str]) -> str:
    facts = [f"g {visit.g:.3f}", f"predicted {labels[visit.predicted]}"]
    if not visit.probe:
        facts.append(f"weight {visit.weight:.3g}")
    if visit.gold != visit.truth:
        facts.append(f"planted: the true label is {labels[visit.truth]}")
    return " · ".join(facts)


def _show_target(recording: Recording, row: int, compared: Sequence[Recording]) -> None:
    targets, _ = recorded(recording.run, recording.task.name)
    texts = sentences(recording.run)
    if row not in targets.index or targets.example[row] not in texts:
        return
    target, lines = targets.loc[row], []
    for other in compared:
        its_targets, its_visits = recorded(other.run, other.task.name)
        same = its_targets.index[(its_targets[_PLACE] == target[_PLACE]).all(axis=1)]
        own = its_visits[its_visits.target.isin(same[:1])]
        lines.append(own.assign(run=other.run.name, predicted=[other.task.labels[p] for p in own.predicted]))
    table = pd.concat(lines)[["run", "step", "g", "predicted", "weight"]]
    gold = recording.task.labels[target.gold]
    st.html(marked(texts[target.example].text, [Mark(target.start, target.end, palette.colour(gold), gold)]))
    charts.show(
        figures.trajectories(table), table, "trajectory", charts.source(*(one.run for one in compared))
    )
