"""The tables of docs/robustness.md, as Markdown.

Usage: python benchmarks/robustness.py arts DATA RUN...
       python benchmarks/robustness.py explanations DATA ASPECTS RUN...
"""

import sys
from collections.abc import Iterable

import pandas as pd

from absalab.analysis import arts, explanations
from absalab.analysis.explanations import HIT, PRECISION, drop
from absalab.data.corpora import open_corpus
from absalab.inference.explanations import explain
from absalab.inference.judging import judge
from absalab.inference.predictor import Predictor
from absalab.runs.store import open_run


def cells(scores: pd.DataFrame) -> list[str]:
    percent = 100 * scores[["value", "low", "high"]].to_numpy()
    return [f"{value:.1f} ({low:.1f} to {high:.1f})" for value, low, high in percent]


def print_row(row: Iterable[str]) -> None:
    print(f"| {' | '.join(row)} |", flush=True)


def print_head(*names: str) -> None:
    print_row(names)
    print_row(["---"] * len(names))


def print_arts(data: str, *runs: str) -> None:
    items = arts.items(open_corpus(data).for_scoring())
    print_head("Run", *arts.KINDS.values(), arts.WHOLE)
    for run in runs:
        answers = judge(Predictor(open_run(run)), [example for item in items for example in item])
        scores = arts.scores(arts.outcomes(items, [answer.polarity for answer in answers]))
        print_row([f"`{run}`", *(f"{100 * value:.1f}" for value in scores.value[:-1]), cells(scores)[-1]])


def print_explanations(data: str, aspects: str, *runs: str) -> None:
    cases = explanations.cases(open_corpus(data).for_scoring())[: int(aspects)]
    for run in runs:
        measures = explanations.measures(cases, explain(Predictor(open_run(run)), cases))
        columns = {f"`{run}`, {len(cases)} aspects": list(measures.method.unique())}
        for measure in (HIT, PRECISION, drop(3)):
            rival = explanations.best_baseline(measures, measure)
            lead = explanations.scores(measures, measure, rival)
            marks = [
                " ▲" * (low > 0) + " ▼" * (high < 0) for low, high in zip(lead.low, lead.high, strict=True)
            ]
            plain = cells(explanations.scores(measures, measure))
            columns[measure] = [cell + mark for cell, mark in zip(plain, marks, strict=True)]
        print()
        print_head(*columns)
        for row in zip(*columns.values(), strict=True):
            print_row(row)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["arts", data, *runs]:
            print_arts(data, *runs)
        case ["explanations", data, aspects, *runs]:
            print_explanations(data, aspects, *runs)
        case _:
            sys.exit(__doc__)
