"""Exported tables, through a real compiler."""

import re
import shutil
import subprocess

import pandas as pd
import pytest

from absalab.analysis.tables import as_latex
from absalab.data.corpora import open_corpus

pytestmark = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
REVIEWS = [example.text for example in open_corpus("sample").examples("test")]
ANSWER = "negative 97% on “the battery life” (wrong boundary)"


def pinned(texts, runs=("ce-rest14", "ghm-rest14")):
    facts = {"aspect": "battery", "gold": "positive", **dict.fromkeys(runs, ANSWER)}
    return pd.DataFrame({"text": text, **facts, "data": "semeval/2014/restaurant, test"} for text in texts)


TABLES = {
    "one pin": pinned(REVIEWS[:1]),
    "pages of pins": pinned(REVIEWS[:60]),
    "pins of many runs": pinned(REVIEWS[:9], [f"tagger-linear-hotels-{number}" for number in range(8)]),
    "a review longer than a page": pinned([" ".join(REVIEWS[:50])]),
    "any characters": pinned(
        [
            "[a] 50% *off* & $5 #1 a_b {x} \\ ~^ <i> |",
            "Crème brûlée à São ą ł « € £ 😀 汤很好 суп \x07",
            "W" * 90,
        ]
    ),
    "arms": pd.DataFrame(
        {"arm": ["λ = 0.2", "focal, γ = 2"], "−Δ ± sd": [-0.5, 1.25]}
        | {f"macro-F1 on rest{year}": [71.234, float("nan")] for year in range(9)}
    ),
    "no rows": pd.DataFrame(columns=["arm", "F1"]),
}


def compile_log(latex, folder):
    (folder / "table.tex").write_text(latex, encoding="utf-8")
    (folder / "paper.tex").write_text(r"\documentclass{article}\begin{document}\input{table}\end{document}")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    compiled = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert compiled.returncode == 0, compiled.stdout[-1500:]
    return compiled.stdout


@pytest.mark.parametrize("name", TABLES)
def test_a_table_compiles_and_fits_its_pages(name, tmp_path):
    log = compile_log(as_latex(TABLES[name], "Run: a_b (100%). Data: sample."), tmp_path)
    assert not re.findall("Overfull.*", log)


def test_the_compiler_reports_a_table_that_does_not_fit(tmp_path):
    assert "Overfull" in compile_log(
        rf"\begin{{tabular}}{{l}}{' '.join(REVIEWS[:3])}\end{{tabular}}", tmp_path
    )


def test_no_word_is_lost_where_a_row_goes_on_over_the_page():
    words = [f"word{number}" for number in range(900)]
    latex = as_latex(pinned([" ".join(words)]))
    assert latex.count(r"\begin{tabular}") > 1
    assert re.findall(r"word\d+", latex) == words
