"""A file's download, with the model's predictions and the topics, or with the user's labels."""

from collections.abc import Callable, Hashable
from functools import partial

import streamlit as st

from absalab.data import corrections
from absalab.data.corpora import Corpus
from absalab.data.results import TABLE_FORMATS, Per, Results
from absalab.data.writers import WRITERS, write_bytes
from absalab.runs.run import Run
from absalab.topics.naming import OTHER
from absalab_ui.analyse.rows import analysed_texts, read_rows, reading_key, rows_with
from absalab_ui.analyse.topic_state import analysed_with_topics, file_topics, named_topics
from absalab_ui.shared import caches, kept
from absalab_ui.shared.markup import literal

_PREDICTIONS, _LABELS = "the model's predictions", "my labels"
_MOST_ROWS_UNASKED = 5000  # writing more would hold up each change of a choice
_PREPARED = "prepared download"

Written = tuple[bytes, list[str]]  # a file, and what the user should know of it


def offer_download(corpus: Corpus, run: Run, extractor: Run | None) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        content = kept.selectbox("With", (_PREDICTIONS, _LABELS), "download content", width=240)
        hint = "With a row for each review, the download lines up with your own sheet."
        per = Per(
            kept.selectbox("A row for each", list(map(str, Per)), "download rows", width=160, help=hint)
        )
        formats = {WRITERS[name].title: name for name in (TABLE_FORMATS if per is Per.REVIEW else WRITERS)}
        format = formats[
            kept.selectbox("As", list(formats), "download format", default="CSV", on=per, width=200)
        ]
        button = st.container(width="content")
    version: Hashable = reading_key(corpus, run, extractor)
    if content == _LABELS:
        version = (version, corrections.version(corpus.plain_name))
        write = partial(_with_labels, corpus, per, format)
    elif _wants_topics(corpus, per, format):
        version = file_topics(corpus, run, extractor).version
        write = partial(_with_topics, corpus, run, extractor, per, format)
    else:
        analysed_texts(corpus, run, extractor)  # here, so that its progress bar has the page's width
        write = partial(_with_predictions, corpus, run, extractor, per, format)
    with button:
        notes = _show_button(corpus, format, (version, content, per, format), write)
    for note in notes:
        st.warning(literal(note))


def _wants_topics(corpus: Corpus, per: Per, format: str) -> bool:
    are_named = bool(named_topics(corpus.plain_name))
    if format not in TABLE_FORMATS:
        if are_named:
            st.caption("This format has no place for topics. CSV, Excel and JSON Lines do.")
        return False
    label = "Include the topics" if are_named else "Include the suggested topics"
    is_wanted = kept.toggle(label, "download topics", are_named, on=(corpus.name, are_named))
    if is_wanted and per is Per.ASPECT and format != "jsonl":
        st.caption("To get a column for each topic, and to count reviews, choose a row for each review.")
    return is_wanted


def _show_button(corpus: Corpus, format: str, key: Hashable, write: Callable[[], Written]) -> list[str]:
    """Returns the file's notes."""
    is_large = len(read_rows(corpus)[1]) > _MOST_ROWS_UNASKED
    if is_large and st.session_state.get(_PREPARED) != key:
        st.button("Prepare the download", on_click=st.session_state.update, args=({_PREPARED: key},))
        return []
    with st.spinner("Writing…"):
        written, notes = caches.latest("downloads", key, write)
    name = corpus.name.rpartition("/")[2] + WRITERS[format].suffixes[0]
    st.download_button("Download", written, name, WRITERS[format].mime, type="primary", on_click="ignore")
    return notes


def _with_labels(corpus: Corpus, per: Per, format: str) -> Written:
    examples, receipt = corpus.scored()
    if per is Per.ASPECT and (receipt.counts["aspects"] or receipt.counts["categories"]):
        # The file's rows are its old labels, so they give way to the corrected ones.
        return write_bytes(corpus.with_given_ids(), format)
    reviews, rows = read_rows(corpus)
    return Results(reviews, rows_with(rows, examples), per).as_bytes(format)


def _with_predictions(corpus: Corpus, run: Run, extractor: Run | None, per: Per, format: str) -> Written:
    reviews, rows = read_rows(corpus)
    return Results(reviews, rows_with(rows, analysed_texts(corpus, run, extractor)), per).as_bytes(format)


def _with_topics(corpus: Corpus, run: Run, extractor: Run | None, per: Per, format: str) -> Written:
    answers, topics = analysed_with_topics(corpus, run, extractor)
    names = [*(topic.name for topic in topics), OTHER] if topics else []
    reviews, rows = read_rows(corpus)
    return Results(reviews, rows_with(rows, answers), per, names).as_bytes(format)
