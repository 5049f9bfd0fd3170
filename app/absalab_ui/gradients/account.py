"""The Gradients page's account of what a loss did with the gradient, and what came of it."""

from typing import TypeVar

import streamlit as st

from absalab.analysis import outcomes
from absalab.analysis.loss_names import loss_title
from absalab.analysis.questions import Question, questions_for
from absalab.analysis.recording import Recording
from absalab.analysis.twins import baseline_last, twin_of
from absalab.analysis.weighting import Gainers, Weighting, gainers
from absalab.data.corpora import Corpus
from absalab.runs.info import TaskInfo
from absalab.runs.run import Run
from absalab_ui.gradients import wording
from absalab_ui.gradients.recording import corpora, records_of, sentences
from absalab_ui.gradients.wording import Side
from absalab_ui.shared import caches, charts, controls, predictions, state
from absalab_ui.shared.markup import literal

_Member = TypeVar("_Member")


def compared_runs(recording: Recording, beside: Recording | None) -> list[Run]:
    """The run that weights its targets, then the baseline; or one run, if it has no match.

    With none `beside` it, a run is set against one that differs only in its loss.
    """
    if beside and beside.task != recording.task:
        return [recording.run]
    other = beside.run if beside else twin_of(recording.run)
    return baseline_last([recording.run, other] if other else [recording.run])


def show_summary(runs: list[Run], task: TaskInfo) -> None:
    shares = [records_of(run, task.name).label_shares for run in runs]
    st.markdown(wording.summary(runs, shares) + " [Read more](#account).")


def show_account(runs: list[Run], recording: Recording, beside: Recording | None) -> None:
    run, task = recording.run, recording.task
    other = _other(runs, run)
    if beside and beside.task != task:
        _show_gradient([run], task, recording.units)
        _show_gradient([beside.run], beside.task, beside.units, anchor="beside")
        st.write("These two runs were trained on different sets of labels, so they are not compared.")
        return
    _show_gradient(runs, task, recording.units)
    if other is None:
        st.write("To see the effect on the score, choose a run with another loss under Beside.")
        return

    st.subheader("The effect on the score", anchor=False)
    st.markdown(wording.stored_scores(*runs))
    errors = st.container()
    st.markdown(wording.caveat(runs[0].info, runs[1].info))
    st.page_link(
        controls.page("claims"), label="Does GHM help over several seeds?", query_params={"claim": "G2"}
    )
    with errors:
        if beside:
            _show_errors(runs[0], runs[1], task)
        else:
            label = literal(f"Put {other.name} beside it, and count their errors")
            st.button(label, on_click=state.remember, args=("b", other.name), wrap=True)


def _show_gradient(runs: list[Run], task: TaskInfo, units: str, anchor: str = "account") -> None:
    sides = [Side(literal(run.name), _weighting(run, task.name)) for run in runs]
    weighs = not sides[0].weighting.is_uniform
    loss = runs[0].info.settings["loss"]
    title = f"What {literal(loss_title(loss))} did" if weighs and loss != "ce" else "Where the gradient went"
    st.subheader(title, anchor)
    st.markdown(wording.where_it_went(sides, units))
    for run, side in zip(runs, sides, strict=True):
        if weighs and side.weighting.is_uniform:
            continue
        other = _other(sides, side)
        found, forms = _gainers(run, _other(runs, run), task.name)
        st.markdown(wording.who_gained(side, found, units, forms))
        if len(found.targets):
            st.markdown(wording.who_looks_mislabelled(side, other, found))
    st.caption(
        literal(f"This section covers all of training, and ignores the sliders. {charts.source(*runs)}")
    )


def _show_errors(run: Run, base: Run, task: TaskInfo) -> None:
    shared = [corpus for corpus in corpora(run) if corpus.name in run.info.metrics.keys() & base.info.metrics]
    if not (run.can_answer and base.can_answer and shared):
        st.caption("Counting their errors needs both runs' weights, and a test set that they share.")
        return
    for corpus in shared:
        if corpus.available:
            _count_errors(corpus, base, run, task)
        else:
            st.caption(literal(f"Counting the kinds of error needs the test sentences of {corpus.name}."))
            controls.is_fetched(corpus, key=f"fetch {corpus.name}")


def _count_errors(corpus: Corpus, base: Run, subject: Run, task: TaskInfo) -> None:
    # A tree's nodes are scored at the root, so their question is about whole texts.
    question = next(
        (q for q in questions_for(subject.abilities) if q.task.name == task.name), Question.SENTENCES
    )
    examples = question.labelled(corpus.for_scoring())
    if not examples or question not in questions_for(base.abilities):
        return
    base_cases, cases = (
        predictions.score(caches.pipeline(run), question, examples, corpus.named).cases
        for run in (base, subject)
    )
    before, after = (outcomes.breakdown(table)["count"] for table in (base_cases, cases))
    st.markdown(
        f"Over the {len(examples):,} test sentences of {literal(corpus.name)}, "
        f"{wording.error_counts(literal(subject.name), after, literal(base.name), before)} "
        f"{wording.size_of_gain(outcomes.gain(base_cases, cases, len(examples)), question.metric)}"
    )


def _other(pair: list[_Member], member: _Member) -> _Member | None:
    return next((other for other in pair if other is not member), None)


def _gainers(run: Run, other: Run | None, task: str) -> tuple[Gainers, dict[int, str]]:
    """With the text of each gainer whose sentence is on this machine."""
    found, texts = _found(run, other, task), sentences(run)
    places = found.targets[["example", "start", "end", "category"]].itertuples()
    forms = {row: name or texts[key].text[start:end] for row, key, start, end, name in places if key in texts}
    return found, forms


@st.cache_resource(max_entries=8, hash_funcs=caches.BY_IDENTITY, show_spinner=False)
def _found(run: Run, other: Run | None, task: str) -> Gainers:
    return gainers(_weighting(run, task), _weighting(other, task) if other else None)


def _weighting(run: Run, task: str) -> Weighting:
    return records_of(run, task).weighting
