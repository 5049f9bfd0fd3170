"""Cases that the user has pinned, and their export for a paper or a report."""

import pandas as pd
import streamlit as st

from absalab_ui import charts


def pinned() -> dict[str, dict[str, str]]:
    pins: dict[str, dict[str, str]] = st.session_state.setdefault("pins", {})
    return pins


def toggle(key: str, case: dict[str, str]) -> None:
    if not pinned().pop(key, None):
        pinned()[key] = case


def show_pins() -> None:
    if not pinned():
        st.caption("Pin cases to collect them here. Pins last as long as this tab.")
        return
    table = pd.DataFrame(pinned().values()).fillna("")
    st.dataframe(table, hide_index=True)
    with st.container(horizontal=True):
        charts.exports(table, "pinned-cases")
        st.button("Unpin all", on_click=pinned().clear, type="tertiary")
