"""A table as text, for a terminal, a report or a paper."""

import re

import pandas as pd

from absalab.analysis.latex import typeset


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """Each cell on one line, and numbers to two places."""

    def shown(cell: object) -> str:
        if isinstance(cell, float):
            return "" if pd.isna(cell) else f"{cell:.2f}"
        return " ".join(str(cell).split())

    return table.astype(object).map(shown).rename(columns=shown)


def as_markdown(table: pd.DataFrame, credit: str = "") -> str:
    rows = [[_escaped(cell) for cell in row] for row in _rows(table)]
    rows.insert(1, ["---"] * len(table.columns))
    below = f"\n{_escaped(credit)}\n" if credit else ""
    return "".join(f"| {' | '.join(row)} |\n" for row in rows) + below


def as_latex(table: pd.DataFrame, credit: str = "") -> str:
    header, *rows = _rows(table)
    return typeset(header, rows, credit)


def _rows(table: pd.DataFrame) -> list[list[str]]:
    """The header first."""
    text = as_text(table)
    return [list(text.columns), *text.to_numpy().tolist()]


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~#!])", r"\\\1", text)
