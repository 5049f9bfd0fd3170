"""A lesson, as far as the student has got."""

from collections.abc import Sequence

import streamlit as st

from absalab.errors import unknown
from absalab_ui.claims import sections
from absalab_ui.controls import page
from absalab_ui.learn.activities import show_activity
from absalab_ui.learn.lessons import Ask, Claims, Fault, Lesson, Try
from absalab_ui.learn.numbers import filled_in
from absalab_ui.markup import literal
from absalab_ui.state import IN_URL

_TEXT_WIDTH = 760  # pixels


def show_lesson(name: str, lesson: Lesson) -> None:
    for number, part in enumerate(lesson.parts):
        key = f"{name}.{number // 2 + 1}"  # prose and blocks alternate
        match part:
            case str():
                st.markdown(filled_in(part), width=_TEXT_WIDTH)
            case Ask():
                with st.container(border=True, width=_TEXT_WIDTH):
                    guess = st.radio(f"**Predict:** {part.question}", part.options, None, key=key, **IN_URL)
                if guess is None:
                    st.caption("Choose one to go on. Nobody marks it.")
                    return
            case Try():
                with st.container(border=True, key=f"try-{number // 2 + 1}"):
                    show_activity(part, key)
            case Claims():
                _show_claims(part.names)
            case Fault():
                st.error(literal(part.message))


def _show_claims(names: Sequence[str]) -> None:
    reports = {report.name: report for report in sections.evidence()[1]}
    for name in names:
        if name not in reports:
            raise unknown("claim", name, reports)
        st.markdown(
            f"**{name}** {literal(reports[name].says)} {sections.in_brief(reports[name])}", width=_TEXT_WIDTH
        )
    st.page_link(page("claims"), label="See the evidence", query_params={"claim": names[0]})
