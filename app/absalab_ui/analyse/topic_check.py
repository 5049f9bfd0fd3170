"""Checking a count: the user reads reviews drawn at random, without seeing what the matcher made of them."""

from functools import partial

import numpy as np
import streamlit as st

from absalab.analysis import count_checks
from absalab.analysis.count_checks import ROUND, CheckedCount, Estimate
from absalab.analysis.topic_counts import reviews_that
from absalab.data import topic_journal
from absalab.data.topic_journal import Question, Sample
from absalab.plots.markup import marked
from absalab_ui.analyse.topic_state import FileTopics
from absalab_ui.shared import in_view, state
from absalab_ui.shared.confirmations import confirm, quoted
from absalab_ui.shared.double_clicks import once
from absalab_ui.shared.markup import literal

_CONTINUED = "continued check"
_REVIEW = "checked-review"
_STRATA = ("Counted", "Left out, but close", "Left out, and not close")


def show_check(found: FileTopics, topic: str, polarity: str | None, check: CheckedCount | None) -> None:
    question = found.question(topic, polarity)
    sample = topic_journal.samples(found.data).get(question)
    if sample is None:
        _offer_sample(found, topic, polarity)
        return
    answered = len(sample.answers)
    has_finished_a_round = answered > 0 and answered % ROUND == 0
    is_paused = has_finished_a_round and st.session_state.get(_CONTINUED) != (sample.id, answered)
    if answered < len(sample.drawn) and not is_paused:
        _ask(found, f"Does this review {reviews_that(topic, polarity)}?", sample)
    elif check:
        _show_workings(check.estimate, check.count)
    with st.container(horizontal=True):
        if is_paused and answered < len(sample.drawn):
            st.button(
                f"Check {min(ROUND, len(sample.drawn) - answered)} more, to narrow the range",
                key="once continue check",
                type="primary",
                on_click=st.session_state.update,
                args=({_CONTINUED: (sample.id, answered)},),
            )
        discard = once(partial(_discard, found.data, question, sample))
        st.button("Discard this check", key=f"once discard {sample.id}", type="tertiary", on_click=discard)


def _offer_sample(found: FileTopics, topic: str, polarity: str | None) -> None:
    def begin() -> None:
        counts = found.counts
        strata = count_checks.stratify(counts.is_counted(topic, polarity), counts.nearness(topic, polarity))
        sizes, drawn = count_checks.draw(strata, np.random.default_rng())
        topic_journal.begin_sample(found.data, found.question(topic, polarity), sizes, drawn)
        state.remember("topic", topic)
        in_view.reveal(_REVIEW)

    st.write(
        literal(
            f"Read {min(ROUND, found.counts.reviews)} reviews, and say which of them "
            f"{reviews_that(topic, polarity)}. They are drawn at random, some from the counted reviews and "
            "some from the rest, to find both what was counted by mistake and what was missed. "
            "You then get a corrected count, with a range."
        )
    )
    st.caption("Mark a few sentences first: the better the automatic count, the narrower the range.")
    st.button("Start the check", key="once begin check", type="primary", on_click=once(begin))


def _ask(found: FileTopics, question: str, sample: Sample) -> None:
    answered = len(sample.answers)
    goal = min((answered // ROUND + 1) * ROUND, len(sample.drawn))
    texts = found.statements.texts_of(sample.drawn[answered][0])
    st.progress(answered / goal, f"Review {answered + 1} of {goal}")
    st.markdown(f"**{literal(question)}**")
    with st.container(horizontal=True):  # above the review, so that they stay in one place
        for label, answer in (("Yes", True), ("No", False)):
            st.button(
                label,
                key=f"once check {label} {sample.id} {answered}",
                shortcut=label[0],
                width=120,
                on_click=once(partial(_answer, found.data, sample, answer, texts[0].text)),
            )
    with st.container(border=True, key=_REVIEW):
        for text in texts:
            st.html(marked(text.text, []))
    st.caption(
        "Nothing is highlighted, so you judge for yourself. Your answers leave the automatic count alone."
    )


def _answer(data: str, sample: Sample, answer: bool, text: str) -> None:
    answers = (*sample.answers, answer)

    def undo() -> None:
        topic_journal.save_answers(sample.id, sample.answers, based_on=answers)
        confirm(data, f"Undone: {quoted(text)} is to be checked again.")

    topic_journal.save_answers(sample.id, answers, based_on=sample.answers)
    confirm(data, f"You answered {'yes' if answer else 'no'} for {quoted(text)}", undo)


def _discard(data: str, question: Question, sample: Sample) -> None:
    def undo() -> None:
        topic_journal.restore_sample(data, question, sample.id)
        confirm(data, "Undone: the check is back.")

    topic_journal.discard_sample(sample.id)
    confirm(data, "Discarded the check and its answers.", undo)


def _show_workings(estimate: Estimate, count_now: int) -> None:
    rows = [
        {
            "When the sample was drawn": name,
            "Reviews": f"{stratum.size:,}",
            "You checked": f"{stratum.checked:,}",
            "You said yes": f"{stratum.found:,}",
            "Likely yes, if you read them all": _in_range(stratum),
        }
        for name, stratum in zip(_STRATA, estimate.strata, strict=True)
        if stratum.size
    ]
    st.table(rows, hide_index=True, border="horizontal")
    note = "The range reaches far up because a small sample cannot rule out a few misses among many reviews."
    is_skewed = estimate.high - estimate.count > 1.5 * (estimate.count - estimate.low)
    notes = [note] if is_skewed else []
    count_then = estimate.strata[count_checks.COUNTED].size
    if count_then != count_now:
        notes.append(
            f"The automatic count has since moved from {count_then:,} to {count_now:,}. "
            "The corrected count still holds, because it rests on your answers about the reviews themselves."
        )
    if notes:
        st.caption(" ".join(notes))


def _in_range(stratum: count_checks.Stratum) -> str:
    low, high = count_checks.limits(stratum)
    return f"{low:,}" if low == high else f"about {stratum.estimate:,.0f} ({low:,} to {high:,})"
