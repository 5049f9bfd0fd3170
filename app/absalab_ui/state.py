"""Choices that follow the user from page to page, and that the URL restores."""

from typing import Any

import streamlit as st

# For a widget with a `key`. Its labels go into the URL, so they must not change between releases.
IN_URL: dict[str, Any] = {"bind": "query-params", "persist_state": "session"}


def recall(key: str) -> str:
    """For a choice that is not one widget's value, such as a clicked mark."""
    return str(st.session_state.setdefault(f"remembered {key}", st.query_params.get(key, "")))


def remember(key: str, value: object) -> None:
    st.session_state[f"remembered {key}"] = text = "" if value is None else str(value)
    if not text:
        st.query_params.pop(key, None)
    elif st.query_params.get(key) != text:
        st.query_params[key] = text


def recall_number(key: str, default: int) -> int:
    try:
        return int(recall(key))
    except ValueError:
        return default
