"""Bringing in a file: its first rows as they are read, beside the choices of how to read it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from absalab import classroom
from absalab.data.datasets import store_dataset
from absalab.data.mapping import MEANINGS, ROLES, Mapping
from absalab.data.preview import Preview, preview
from absalab.data.readers import read_bytes
from absalab.data.receipt import Receipt, counted
from absalab.data.reviews import open_reviews
from absalab.errors import AbsaError
from absalab_ui.shared import caches, state
from absalab_ui.shared.markup import literal
from absalab_ui.shared.receipts import show_receipt, without_flags

_NO_COLUMN, _DETECTED = "(none)", "(as found)"
_ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "cp1256", "gbk", "big5", "shift_jis", "euc_kr")
_LABEL_ROLES = [role for role in ROLES if role not in ("text", "id")]
_MOST_LABELS = 12

Look = Callable[[Mapping], Preview]


def show_upload() -> bool:
    """Whether a file is on its way in. Once it is stored, it becomes the chosen file."""
    generation = st.session_state.setdefault("uploads", 0)
    file = st.file_uploader(
        "Upload reviews: a spreadsheet, JSON, XML, or text with one review on each line",
        key=f"upload {generation}",
    )
    if classroom.is_on():
        st.caption(classroom.upload_limits())
    if file is None:
        return False
    content, scope = file.getvalue(), file.file_id
    look = partial(_preview, scope, content, file.name)
    choices, first_rows = st.columns([1, 2], gap="medium")
    try:
        with choices:
            mapping = _ask_layout(look, scope, is_text=not content.startswith(b"PK"))
            scope += repr(mapping)  # other rows, so the choices below start again from their guesses
            mapping = _ask_texts(look(mapping), mapping, scope)
        with first_rows:
            _show_rows(look(mapping), mapping)
        if look(mapping).columns and not mapping.texts:
            return True
        mapping = _ask_labels(look, mapping, scope + repr(mapping.texts))
        mapping = _show_receipts(file.file_id, content, file.name, mapping)
    except AbsaError as error:
        st.error(literal(without_flags(str(error))))
        return True
    st.button(
        "Use this file",
        type="primary",
        key="once upload",
        on_click=_store,
        args=(content, file.name, mapping),
    )
    if refusal := st.session_state.pop("upload refused", None):
        st.error(literal(refusal))
    return True


def _ask_layout(look: Look, scope: str, is_text: bool) -> Mapping:
    mapping = Mapping()
    if is_text:
        encoding = st.selectbox(
            "Encoding",
            (_DETECTED, *_ENCODINGS),
            key=f"encoding {scope}",
            accept_new_options=True,
            help="Change it if the first rows look garbled.",
        )
        mapping = Mapping(encoding=None if encoding == _DETECTED else encoding)
    found = look(mapping)
    if len(found.sheets) > 1:
        sheets = st.multiselect("Sheets", found.sheets, found.mapping.sheets, key=f"sheets {scope}")
        if not sheets:
            raise AbsaError("Choose at least one sheet.")
        if tuple(sheets) == found.mapping.sheets:
            st.warning(f"This is one of {len(found.sheets)} sheets. You can choose another, or several.")
        mapping = replace(mapping, sheets=tuple(sheets))
        found = look(mapping)
    if found.header is None and found.format != "plain text":
        return mapping
    header = st.number_input(
        "Header row",
        min_value=0,
        value=found.header or 0,
        key=f"header {scope} {mapping!r}",
        help="The row that names the columns, or 0 if there is none.",
    )
    # Sheets may each have theirs elsewhere. A CSV's is stored, since the file's name helped to find it.
    return (
        replace(mapping, header=header) if header != (found.header or 0) or found.format == "CSV" else mapping
    )


def _ask_texts(found: Preview, mapping: Mapping, scope: str) -> Mapping:
    if not found.columns:
        return mapping
    texts = st.multiselect("Text columns", found.columns, found.texts, key=f"texts {scope}")
    if not texts or (found.is_text_in_doubt and texts == found.texts):
        st.warning("Which column holds the reviews? Please check this choice. You can choose several.")
    return replace(mapping, columns={"text": texts[0]}, more_texts=tuple(texts[1:])) if texts else mapping


def _show_rows(found: Preview, mapping: Mapping) -> None:
    st.caption(literal(f"Read as {found.format}. The first rows:"))
    cells = [{name: "" if cell is None else str(cell) for name, cell in row.items()} for row in found.rows]
    st.dataframe(pd.DataFrame(cells).fillna(""), hide_index=True, height=280 if len(cells) > 7 else "auto")
    if found.encoding not in ("", "utf-8") and not mapping.encoding:
        st.warning(
            f"This file is not UTF-8, and was read as {found.encoding}. If it is garbled, change Encoding."
        )


def _ask_labels(look: Look, mapping: Mapping, scope: str) -> Mapping:
    found = look(mapping)
    if found.has_flat_labels and mapping.texts:
        guessed = found.mapping.columns
        has_targets = bool(guessed.keys() & {"aspect", "start", "category"})
        is_likely = "polarity" in guessed and (
            has_targets or (all(found.labels.values()) and not found.question)
        )
        columns = dict.fromkeys(_LABEL_ROLES, "")
        if not mapping.more_texts and st.toggle(
            "Some columns hold labels",
            is_likely,
            key=f"labelled {scope}",
            help="Labels are right answers, for training or scoring a model. Every row is analysed anyway.",
        ):
            columns = _ask_columns(found, scope)
        mapping = replace(mapping, columns=mapping.columns | columns)
        found = look(mapping)
    return replace(mapping, labels=_ask_meanings(found, scope))


def _ask_columns(found: Preview, scope: str) -> dict[str, str]:
    if found.question:
        st.warning("It is not clear which column is which. Please check these guesses.")
    options, chosen = [_NO_COLUMN, *found.columns], {}
    with st.container(horizontal=True):
        for role in (*_LABEL_ROLES, "id"):
            guess = found.mapping.columns.get(role) or _NO_COLUMN
            index = options.index(guess) if guess in options else 0
            column = st.selectbox(f"{role} column", options, index, key=f"{role} column {scope}", width=170)
            chosen[role] = "" if column == _NO_COLUMN else column
    return chosen


def _ask_meanings(found: Preview, scope: str) -> dict[str, str]:
    if len(found.labels) > _MOST_LABELS:
        st.warning(f"The polarity column has over {_MOST_LABELS} different values. Is it the right column?")
    chosen = {}
    with st.container(horizontal=True):
        for label, guess in list(found.labels.items())[:_MOST_LABELS]:
            index = MEANINGS.index(guess) if guess else None
            chosen[label] = st.selectbox(
                literal(f"“{label[:30]}” means"), MEANINGS, index, key=f"label {label} {scope}", width=170
            )
    return {label: meaning for label, meaning in chosen.items() if meaning}


def _show_receipts(upload: str, content: bytes, name: str, mapping: Mapping) -> Mapping:
    """What will be analysed and, where the file has labels, what would be learnt from."""
    rows, labels = _receipts(upload, content, name, mapping)
    classroom.limit(rows.counts["texts"], classroom.MOST_TEXTS, "texts")
    if labels.counts["unlabelled texts"] and st.checkbox(
        f"The {labels.counts['unlabelled texts']:,} texts with no label are known to have no aspect",
        key=f"complete {upload}",
    ):
        mapping = replace(mapping, complete=True)
        rows, labels = _receipts(upload, content, name, mapping)
    texts, every_row = counted(rows.counts["texts"], "texts"), counted(rows.counts["rows"], "rows")
    show_receipt(rows, f"To analyse: {texts} in {every_row}.")
    if labels.counts["aspects"] or labels.counts["categories"] or mapping.columns.get("polarity"):
        show_receipt(replace(labels, name="To train and score on"))
    return mapping


def _store(content: bytes, name: str, mapping: Mapping) -> None:
    try:
        state.choose(file=store_dataset(content, name, mapping))
    except AbsaError as error:
        st.session_state["upload refused"] = str(error)
    else:
        st.session_state.uploads += 1


@st.cache_resource(
    max_entries=12, hash_funcs={Mapping: repr}, show_spinner="Reading the file…", scope=caches.PRIVATE
)
def _preview(upload: str, _content: bytes, name: str, mapping: Mapping) -> Preview:
    return preview(_content, name, mapping)


@st.cache_resource(
    max_entries=4, hash_funcs={Mapping: repr}, show_spinner="Reading the file…", scope=caches.PRIVATE
)
def _receipts(upload: str, _content: bytes, name: str, mapping: Mapping) -> tuple[Receipt, Receipt]:
    reviews = open_reviews(_content, name, mapping)
    for _ in reviews.read():
        pass
    return reviews.receipt, read_bytes(_content, name, mapping).receipt
