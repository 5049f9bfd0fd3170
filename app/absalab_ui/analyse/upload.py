"""Bringing in a file: a preview, what its columns and labels mean, and the receipt."""

import pandas as pd
import streamlit as st

from absalab.data.datasets import store_dataset
from absalab.data.mapping import MEANINGS, ROLES, Mapping
from absalab.data.preview import Preview, preview
from absalab.data.readers import read_bytes
from absalab.data.receipt import Receipt
from absalab.errors import AbsaError
from absalab_ui import caches
from absalab_ui.markup import literal
from absalab_ui.receipts import show_receipt

_NO_COLUMN = "(none)"
_MOST_LABELS = 12


def show_upload() -> bool:
    """Whether a file is on its way in. Once it is stored, it becomes the chosen file."""
    generation = st.session_state.setdefault("uploads", 0)
    file = st.file_uploader(
        "Upload reviews: a spreadsheet, JSON, XML, or a review a line", key=f"upload {generation}"
    )
    if file is None:
        return False
    try:
        content = file.getvalue()
        first_look = _preview(file.file_id, content, file.name, Mapping())
        st.caption(literal(f"Read as {first_look.format}. The first rows:"))
        st.dataframe(pd.DataFrame(first_look.rows).fillna("").astype(str), hide_index=True, height=200)
        mapping = Mapping()
        if first_look.columns:
            columns = _ask_columns(first_look, file.file_id)
            labels = _ask_labels(_preview(file.file_id, content, file.name, Mapping(columns)), file.file_id)
            mapping = Mapping(columns, labels)
        show_receipt(_receipt(file.file_id, content, file.name, mapping))
    except AbsaError as error:
        st.error(literal(str(error)))
        return True
    st.button("Use this file", type="primary", on_click=_store, args=(content, file.name, mapping))
    return True


def _ask_columns(look: Preview, scope: str) -> dict[str, str]:
    if look.question:
        st.warning("The file leaves room for doubt. Please check these guesses.")
    options, chosen = [_NO_COLUMN, *look.columns], {}
    with st.container(horizontal=True):
        for role in ROLES:
            guess = look.mapping.columns.get(role) or _NO_COLUMN
            index = options.index(guess) if guess in options else 0
            column = st.selectbox(f"{role} column", options, index, key=f"{role} column {scope}", width=170)
            chosen[role] = "" if column == _NO_COLUMN else column
    return chosen


def _ask_labels(look: Preview, scope: str) -> dict[str, str]:
    if len(look.labels) > _MOST_LABELS:
        st.warning(f"The polarity column has {len(look.labels):,} different values. Is it the right column?")
    chosen = {}
    with st.container(horizontal=True):
        for label, guess in list(look.labels.items())[:_MOST_LABELS]:
            index = MEANINGS.index(guess) if guess else None
            chosen[label] = st.selectbox(
                literal(f"“{label[:30]}” means"), MEANINGS, index, key=f"label {label} {scope}", width=170
            )
    return {label: meaning for label, meaning in chosen.items() if meaning}


def _store(content: bytes, name: str, mapping: Mapping) -> None:
    st.session_state.file = store_dataset(content, name, mapping)
    st.session_state.uploads += 1


@st.cache_resource(max_entries=8, hash_funcs={Mapping: repr}, show_spinner=False, scope=caches.PRIVATE)
def _preview(upload: str, _content: bytes, name: str, mapping: Mapping) -> Preview:
    return preview(_content, name, mapping)


@st.cache_resource(
    max_entries=4, hash_funcs={Mapping: repr}, show_spinner="Reading the file…", scope=caches.PRIVATE
)
def _receipt(upload: str, _content: bytes, name: str, mapping: Mapping) -> Receipt:
    return read_bytes(_content, name, mapping).receipt
