"""The words of one bin in their sentences, and one word's g over training."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from absalab.analysis.recording import Recording, tag_group
from absalab.plots import palette
from absalab.plots.gradients import bin_name, trajectories
from absalab.plots.markup import Mark, marked
from absalab_ui.gradients.recording import corpora, has_text, sentences
from absalab_ui.gradients.selection import choose_bin
from absalab_ui.shared import charts, controls, in_view, state
from absalab_ui.shared.markup import literal

_FOLLOWED = "followed-word"


def show_bin(recording: Recording, bin: int, compared: Sequence[Recording]) -> None:
    labels, texts = recording.task.labels, sentences(recording.run)
    owner = (recording.run.identity, recording.task.name)
    wanted, followed = state.recall("label", on=owner), state.recall_number("word", -1, on=owner)
    visits = _with_label(recording.visits_in(bin, has_text(recording.records)), labels, wanted)
    st.subheader(f"The {recording.units} with g in {bin_name(bin, recording.bins)}", anchor=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        for name, to in (("Easier bin", bin - 1), ("Harder bin", bin + 1)):
            st.button(
                name, on_click=choose_bin, args=(to, recording.bins), disabled=not 0 <= to < recording.bins
            )
        if wanted:
            st.button(
                literal(f"Only {wanted}"), icon=":material/close:", on_click=state.forget, args=["label"]
            )
    hint = " Click one to see how its g changed during training." if len(visits) else ""
    st.caption(literal(f"{len(visits):,} from {recording.run.name}.{hint} {_what_is_listed(recording)}"))
    controls.is_fetched(*corpora(recording.run))

    listing = st.container(key="bin-words")
    list_name = (owner, bin, wanted, recording.steps)
    shown = visits.iloc[list(controls.one_page_of(range(len(visits)), "bin", size=5, on=list_name))]
    its_rows = shown.index[shown.target == followed]
    with listing:
        if its_rows.empty:  # the slider has moved it to another bin, or the list to another page
            _show_target(recording, followed, compared, with_sentence=True)
        for visit in shown.itertuples():
            text = texts[visit.example].text
            button, sentence = st.columns([1, 2], vertical_alignment="center")
            button.button(
                literal((visit.category or text[visit.start : visit.end])[:24]),
                key=f"word {visit.Index}",
                type="primary" if visit.target == followed else "secondary",
                on_click=_follow,
                args=(visit.target,),
                width="stretch",
            )
            mark = Mark(visit.start, visit.end, palette.colour(labels[visit.gold]), labels[visit.gold])
            sentence.html(marked(text, [mark], aside=_facts(visit, labels)))
            if visit.Index in its_rows[:1]:
                _show_target(recording, followed, compared, with_sentence=False)


def _follow(target: int) -> None:
    state.remember("word", target)
    in_view.reveal(_FOLLOWED)


def _what_is_listed(recording: Recording) -> str:
    """Nothing needs saying where the list has all that the bar counts."""
    targets = recording.records.targets
    known = has_text(recording.records)
    if known[~targets.probe].any():
        return "" if known[~targets.probe].all() else "Only those whose text is on this machine are listed."
    lacking = "Its training sentences are not on this machine"
    if targets.probe.all():
        lacking = f"It did not record its training {recording.units} one by one"
    if not known.any():
        return f"{lacking}, so there are none to list."
    return f"{lacking}, so these are from the model-written sample, which it scored after each epoch."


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


def _show_target(recording: Recording, row: int, compared: Sequence[Recording], with_sentence: bool) -> None:
    targets = recording.records.targets
    texts = sentences(recording.run)
    if row not in targets.index or targets.example[row] not in texts:
        return
    target = targets.loc[row]
    table = pd.concat(other.trajectory(target) for other in compared if other.task == recording.task)
    drawn = [other.run for other in compared if other.run.name in set(table.run)]
    with st.container(key=_FOLLOWED, border=True):
        if with_sentence:
            gold = recording.task.labels[target.gold]
            mark = Mark(target.start, target.end, palette.colour(gold), gold)
            st.html(marked(texts[target.example].text, [mark], aside="You are following this one."))
        charts.show(trajectories(table), table, "trajectory", charts.source(*drawn))
