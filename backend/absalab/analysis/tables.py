"""A table as text, for a terminal, a report or a paper."""

import re

import pandas as pd

_LATEX = str.maketrans(
    {c: f"\\{c}" for c in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"}
)
_WIDE = 30  # characters, past which a LaTeX column wraps


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """Each cell on one line, and numbers to two places."""

    def shown(cell: object) -> str:
        if isinstance(cell, float):
            return "" if pd.isna(cell) else f"{cell:.2f}"
        return " ".join(str(cell).split())

    return table.astype(object).map(shown).rename(columns=shown)


def as_markdown(table: pd.DataFrame) -> str:
    rows = [[re.sub(r"([\\`*_\[\]<>|&$~#!])", r"\\\1", cell) for cell in row] for row in _rows(table)]
    rows.insert(1, ["---"] * len(table.columns))
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def as_latex(table: pd.DataFrame) -> str:
    cells = _rows(table)
    head, *rows = (" & ".join(cell.translate(_LATEX) for cell in row) + r" \\" for row in cells)
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    columns = "".join(r"p{0.35\linewidth}" if width > _WIDE else "l" for width in widths)
    return "\n".join(
        [rf"\begin{{tabular}}{{{columns}}}", r"\hline", head, r"\hline", *rows, r"\hline", "\\end{tabular}\n"]
    )


def _rows(table: pd.DataFrame) -> list[list[str]]:
    text = as_text(table)
    return [list(text.columns), *text.to_numpy().tolist()]
