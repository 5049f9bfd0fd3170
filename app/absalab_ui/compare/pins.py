"""Cases that the user has pinned, and their export for a paper or a report."""

import re

import pandas as pd
import streamlit as st

from absalab_ui import charts

_LATEX = str.maketrans(
    {c: f"\\{c}" for c in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"}
)


def pinned() -> dict[str, dict[str, str]]:
    pins: dict[str, dict[str, str]] = st.session_state.setdefault("pins", {})
    return pins


def toggle(key: str, case: dict[str, str]) -> None:
    if not pinned().pop(key, None):
        pinned()[key] = case


def as_markdown(table: pd.DataFrame) -> str:
    rows = [[re.sub(r"([\\`*_\[\]<>|&$~#!])", r"\\\1", cell) for cell in row] for row in _cells(table)]
    rows.insert(1, ["---"] * len(table.columns))
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def as_latex(table: pd.DataFrame) -> str:
    head, *rows = (" & ".join(cell.translate(_LATEX) for cell in row) + r" \\" for row in _cells(table))
    columns = r"p{0.35\linewidth}" + "l" * (len(table.columns) - 1)
    return "\n".join(
        [rf"\begin{{tabular}}{{{columns}}}", r"\hline", head, r"\hline", *rows, r"\hline", "\\end{tabular}\n"]
    )


def show_pins() -> None:
    if not pinned():
        st.caption("Pin cases to collect them here. Pins last as long as this tab.")
        return
    table = pd.DataFrame(pinned().values()).fillna("")
    st.dataframe(table, hide_index=True)
    with st.container(horizontal=True):
        for name, text, suffix in (("Markdown", as_markdown(table), "md"), ("LaTeX", as_latex(table), "tex")):
            st.download_button(
                name, text, f"cases.{suffix}", on_click="ignore", type="tertiary", icon=":material/download:"
            )
        charts.download(table, "pinned-cases")
        st.button("Unpin all", on_click=pinned().clear, type="tertiary")


def _cells(table: pd.DataFrame) -> list[list[str]]:
    return [[" ".join(str(cell).split()) for cell in row] for row in [table.columns, *table.to_numpy()]]
