"""The topics of one typed text, each with the words that show it."""

import pandas as pd
import streamlit as st

from absalab.data.example import Example
from absalab.plots import palette
from absalab.plots.markup import Mark, marked
from absalab.runs.run import Run
from absalab.topics.matching import with_topics
from absalab.topics.naming import OTHER, Topics
from absalab_ui.analyse.statements import loaded_matcher
from absalab_ui.analyse.topic_field import HELP, LABEL, typed_topics
from absalab_ui.shared import charts, kept, mistakes
from absalab_ui.shared.markup import literal


def ask_for_topics() -> Topics:
    """There may be none."""
    typed = kept.text_input(LABEL, "topics", placeholder="For example: food, service, price", help=HELP)
    with mistakes.in_place():
        return typed_topics(typed)
    return ()


@mistakes.in_place()
def show_text_topics(predicted: Example, topics: Topics, run: Run) -> None:
    matcher = loaded_matcher(run)
    (answer,) = with_topics([predicted], topics, matcher)
    mentioned = {mention.topic for mention in answer.topics or ()}
    notes = []
    if mentioned:
        with st.container(border=True, key="text topics"):
            st.html(marked(answer.text, _marks(answer), large=True))
        table = _table(answer)
        match = st.column_config.NumberColumn(
            format="percent", help="How well the words fit the topic: 50% is doubtful, and 100% is clear."
        )
        st.dataframe(table.round(2), hide_index=True, column_config={"match": match})
        charts.download(table, "topics", credit=charts.source(run))
    if absent := [topic.name for topic in topics if topic.name not in mentioned]:
        notes.append(f"Not found in this text: {', '.join(absent)}.")
    if OTHER in mentioned:
        notes.append(f"“{OTHER}” is an opinion that fits none of your topics.")
    st.caption(literal(" ".join([*notes, f"Matcher: {matcher.name}."])))


def _table(answer: Example) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "topic": mention.topic,
            "polarity": mention.polarity,
            "words that show it": answer.term(mention.span),
            "match": mention.score,
        }
        for mention in answer.topics or ()
    )


def _marks(answer: Example) -> list[Mark]:
    """Where two topics' words overlap, one mark names both."""
    marks: list[Mark] = []
    for mention in sorted(answer.topics or (), key=lambda mention: mention.span):
        note = f"{palette.sign(mention.polarity)} {mention.topic}"
        mark = Mark(*mention.span, palette.colour(mention.polarity), note)
        if marks and mark.start < marks[-1].end:
            last = marks.pop()
            colour = last.colour if last.colour == mark.colour else palette.MUTED
            mark = Mark(last.start, max(last.end, mark.end), colour, f"{last.note}, {note}")
        marks.append(mark)
    return marks
