"""The field in which a file's topics are named, and saving or loading them as a small file."""

from functools import partial

import streamlit as st

from absalab.data import topic_journal
from absalab.errors import AbsaError
from absalab.topics.naming import Topic, Topics, as_file, as_line, parse_topics, read_topics
from absalab_ui.analyse.topic_state import named_topics
from absalab_ui.shared import mistakes, state
from absalab_ui.shared.confirmations import confirm, quoted
from absalab_ui.shared.markup import literal

LABEL = "Topics to look for"
_PLACEHOLDER = "For example: cleanliness (dirty, dust), staff, price"
HELP = (
    "Put commas between the topics. A few example words make a topic clearer, as in "
    "“cleanliness (dirty, dust)”. A topic is also found where none of these words occurs."
)
_FITS_ONE_LINE = 70  # characters
_SECTIONS_WITHOUT_TOPICS = ("Opinions", "Label")


def show_topic_field(data: str) -> None:
    named = named_topics(data)
    line = as_line(named)
    key = f"topics of {data} {hash(line)}"  # so a list saved elsewhere shows here too

    def apply() -> None:
        try:
            topics = typed_topics(st.session_state[key])
        except AbsaError:
            return  # the mistake is shown below the field, which keeps what was typed
        save_topics(data, topics, named)

    uploads = st.session_state.setdefault("topic uploads", 0)  # a new key shuts the popover, and empties it
    with st.container(horizontal=True, vertical_alignment="bottom", key="topic field"):
        field = st.text_input if len(line) <= _FITS_ONE_LINE else partial(st.text_area, height="content")
        typed = field(LABEL, line, key=key, placeholder=_PLACEHOLDER, help=HELP, on_change=apply)
        st.button("Apply", key="apply topics")  # leaving the field applies it
        with st.popover("Save or load", key=f"topics file {uploads}"):
            _show_file_exchange(data, named, f"topic upload {uploads}")
    with mistakes.in_place():
        typed_topics(typed)


def save_topics(data: str, topics: Topics, seen: Topics) -> None:
    """From a callback. `seen` are the topics that this tab showed."""
    replaced = tuple(Topic(*stored) for stored in topic_journal.save_topics(data, topics))
    if replaced == topics:
        return
    message = f"Saved with this file: {quoted(as_line(topics))}." if topics else "Removed this file's topics."
    if replaced and replaced != seen:
        message += f" Another tab had just saved {quoted(as_line(replaced))}, which Undo brings back."
    confirm(data, message, partial(_undo, data, replaced, topics))
    if topics and st.session_state.get("section") in _SECTIONS_WITHOUT_TOPICS:
        state.remember("section", "Topics")


def _undo(data: str, before: Topics, after: Topics) -> None:
    topic_journal.save_topics(data, before, based_on=after)
    confirm(data, "Undone: the topics are as they were.")


def typed_topics(text: str) -> Topics:
    return parse_topics(text) if text.strip() else ()


def _show_file_exchange(data: str, named: Topics, key: str) -> None:
    st.download_button(
        "Download these topics",
        as_file(named),
        "topics.txt",
        "text/plain",
        on_click="ignore",
        icon=":material/download:",
        disabled=not named,
    )

    def load() -> None:
        if file := st.session_state[key]:
            st.session_state["topic uploads"] += 1
            save_topics(data, read_topics(file.getvalue(), file.name), named)

    st.file_uploader("Load topics from a text or CSV file", key=key, on_change=load, max_upload_size=1)
    st.caption(literal("One topic on each line, with any example words after it: “price: cheap, dear”."))
