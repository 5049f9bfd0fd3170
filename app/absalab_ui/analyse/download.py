"""A file's download, with the model's predictions or with the user's labels."""

from collections.abc import Sequence

import streamlit as st

from absalab.data.corpora import Corpus
from absalab.data.example import Example
from absalab.data.writers import WRITERS, write_bytes
from absalab_ui.markup import literal


def show_download(corpus: Corpus, examples: Sequence[Example], predicted: Sequence[Example]) -> None:
    formats = {writer.title: format for format, writer in WRITERS.items()}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        content = st.selectbox(
            "With", ("the model's predictions", "my labels"), key="download content", width=260
        )
        format = formats[st.selectbox("As", list(formats), 1, key="download format", width=200)]
        with st.spinner("Writing…"):
            written, losses = write_bytes(examples if content == "my labels" else predicted, format)
        name = corpus.name.rpartition("/")[2] + WRITERS[format].suffixes[0]
        st.download_button("Download", written, name, WRITERS[format].mime, type="primary", on_click="ignore")
    for loss in losses:
        st.warning(literal(loss))
