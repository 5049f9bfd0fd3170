"""A lesson, as far as the student has got."""

from collections.abc import Sequence

import streamlit as st

from absalab.errors import unknown
from absalab_ui.claims.evidence import evidence
from absalab_ui.claims.sections import in_brief
from absalab_ui.learn.activities import show_activity
from absalab_ui.learn.lessons import (
    AskBlock,
    ClaimsBlock,
    Lesson,
    TryBlock,
    UnreadableBlock,
    lesson_files,
    read_lesson,
)
from absalab_ui.learn.numbers import filled_in
from absalab_ui.shared import kept, mistakes
from absalab_ui.shared.controls import page
from absalab_ui.shared.markup import literal

_TEXT_WIDTH = 760  # pixels
_FIRST_PLAYGROUND = "toy"  # as on the Playground page, so that an address names its choices alike


def show_lesson(name: str, lesson: Lesson) -> None:
    prose, blocks = lesson.parts[::2], lesson.parts[1::2]
    playgrounds = [block for block in blocks if isinstance(block, TryBlock) and block.show == "playground"]
    outcome = ""  # of a prediction, held back until the student has seen the model
    for number, block in enumerate(blocks, start=1):
        if not isinstance(block, TryBlock):
            _show_prose(outcome)
            outcome = ""
        _show_prose(str(prose[number - 1]))
        key = _FIRST_PLAYGROUND if playgrounds and block is playgrounds[0] else f"{name}.{number}"
        match block:
            case AskBlock():
                with st.container(border=True, width=_TEXT_WIDTH):
                    guess = kept.radio(f"**Predict:** {block.question}", block.options, key)
                if guess is None:
                    st.caption("Choose one to go on. Only you see your choice.")
                    return
                outcome = _outcome(block, guess)
            case TryBlock():
                with st.container(border=True, key=f"try-{number}"), mistakes.in_place():
                    show_activity(block, key)
                _show_prose(outcome)
                outcome = ""
            case ClaimsBlock():
                _show_claims(block.names)
            case UnreadableBlock():
                st.error(literal(block.message))
    _show_prose(outcome)
    _show_prose(str(prose[-1]))
    _link_onwards(name)


@mistakes.in_place()
def _show_prose(markdown: str) -> None:
    if markdown.strip():
        st.markdown(filled_in(markdown), width=_TEXT_WIDTH)


def _outcome(ask: AskBlock, guess: str) -> str:
    if ask.answer is None:
        return ""
    lead = "✓ **You were right.**" if guess == ask.answer else "✗ **Not quite.**"
    return f"{lead} The answer is: {ask.answer}"


@mistakes.in_place()
def _show_claims(names: Sequence[str]) -> None:
    reports = {report.name: report for report in evidence()[1]}
    for name in names:
        if name not in reports:
            raise unknown("claim", name, reports)
        st.markdown(f"**{name}** {literal(reports[name].says)} {in_brief(reports[name])}", width=_TEXT_WIDTH)
    st.page_link(
        page("claims"),
        label="See the evidence",
        icon=":material/fact_check:",
        query_params={"claim": names[0]},
    )


def _link_onwards(name: str) -> None:
    files = lesson_files()
    names = list(files)
    following = names[(names.index(name) + 1) % len(names)]
    label = "Back to the first lesson" if following == names[0] else "Next lesson"
    st.divider(width=_TEXT_WIDTH)
    st.page_link(
        page("learn"),
        label=f"**{label}**",
        icon=":material/arrow_forward:",
        query_params={"lesson": following},
    )
    st.caption(literal(read_lesson(files[following]).title))
