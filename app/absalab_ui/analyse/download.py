"""A file's download, with the model's predictions or with the user's labels."""

import streamlit as st

from absalab.data.corpora import Corpus
from absalab.data.results import TABLE_FORMATS, Per, Results
from absalab.data.writers import WRITERS, write_bytes
from absalab.runs.run import Run
from absalab_ui.analyse.rows import analysed_texts, read_rows, rows_with
from absalab_ui.shared import kept
from absalab_ui.shared.markup import literal

_PREDICTIONS, _LABELS = "the model's predictions", "my labels"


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
    counts = corpus.scored().receipt.counts
    if content == _LABELS and per is Per.ASPECT and (counts["aspects"] or counts["categories"]):
        # The file's rows are its old labels, so they give way to the corrected ones.
        written, notes = write_bytes(corpus.with_given_ids(), format)
    else:
        labelled = corpus.for_scoring() if content == _LABELS else analysed_texts(corpus, run, extractor)
        reviews, rows = read_rows(corpus)
        with st.spinner("Writing…"):
            written, notes = Results(reviews, rows_with(rows, labelled), per).as_bytes(format)
    name = corpus.name.rpartition("/")[2] + WRITERS[format].suffixes[0]
    button.download_button("Download", written, name, WRITERS[format].mime, type="primary", on_click="ignore")
    for note in notes:
        st.warning(literal(note))
