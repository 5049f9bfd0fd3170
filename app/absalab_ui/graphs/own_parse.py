"""A parse that the user brings, in place of the parser's."""

import streamlit as st

from absalab.data.example import Example
from absalab.data.readers import read_bytes
from absalab.errors import AbsaError
from absalab_ui.shared import mistakes
from absalab_ui.shared.markup import literal

_MOST_NOTES = 5
_MOST_SENTENCES = 500


@mistakes.in_place()
def uploaded_sentence() -> Example | None:
    file = st.file_uploader("A CoNLL-U file", max_upload_size=5, key="own parse")
    if not file:
        return None
    examples, receipt = read_bytes(file.getvalue(), file.name)
    for note in receipt.details(_MOST_NOTES):
        st.warning(literal(note))
    parsed = [example for example in examples if example.heads]
    if not parsed:
        raise AbsaError(f"{file.name} holds no dependency parse. Give a CoNLL-U file.")
    if len(parsed) > _MOST_SENTENCES:
        st.caption(f"The first {_MOST_SENTENCES} of {len(parsed):,} sentences are offered.")
    choices = range(min(len(parsed), _MOST_SENTENCES))
    chosen = st.selectbox("Its sentence", choices, format_func=lambda n: f"{n + 1}. {parsed[n].text[:100]}")
    return parsed[chosen]
