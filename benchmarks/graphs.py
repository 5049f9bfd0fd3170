"""The figures of docs/papers/graphs.md: a column for each run, with 95% intervals over the test sentences.

Usage: python benchmarks/graphs.py DATA RUN...
The rows marked "less first" are paired differences from the first run.
"""

import sys
from collections.abc import Sequence

import numpy as np
import pandas as pd

from absalab.analysis import graph_statistics as statistics
from absalab.analysis.bootstrap import mean_interval
from absalab.analysis.graph_statistics import Case
from absalab.data.corpora import open_corpus
from absalab.data.example import POLARITIES
from absalab.inference.graphs import all_graphs, graphs_of
from absalab.inference.predictor import Predictor
from absalab.runs.store import open_run
from absalab.tasks.polarity import term_target
from absalab.views.graphs import EdgeEdit, Intervention

PAIRED = ("accuracy %", "attention's distance")


def measure(predictor: Predictor, cases: Sequence[Case]) -> dict[str, pd.Series]:
    """Each measure's values, indexed by case."""
    said = np.array([case.graphs.probabilities for case in cases])
    gold = np.array([POLARITIES.index(str(case.aspect.polarity)) for case in cases])
    found = {
        "accuracy %": pd.Series(100.0 * (said.argmax(1) == gold)),
        "attention's distance": statistics.attention_by_distance(cases)["mean"],
        "even attention's distance": statistics.attention_by_distance(cases, even=True)["mean"],
    }
    found |= {f"{name} %": 100 * values.dropna() for name, values in statistics.shapes(cases).items()}
    for graph, paths in statistics.opinion_paths(cases).set_index("case").groupby("graph"):
        found |= {f"within {edges}: {graph} %": 100.0 * (paths.length <= edges) for edges in (1, 2)}
    changed = np.array([intervened(predictor, case) for case in cases])
    for column, name in enumerate(("lambda 0", "lambda 1", "aspect cut from the tree")):
        found[f"label changes: {name} %"] = pd.Series(100.0 * (changed[:, column] != said.argmax(1)))
    return found


def intervened(predictor: Predictor, case: Case) -> list[int]:
    example, aspect, graphs = case
    others = [word for word in range(len(graphs.dependency.words)) if word not in graphs.aspect]
    cuts = tuple(EdgeEdit(False, word, other, False) for word in graphs.aspect for other in others)
    changes = [Intervention(mix=0.0), Intervention(mix=1.0), Intervention(cuts)]
    after = graphs_of(predictor, example, term_target(example, aspect), changes)
    return [int(one.probabilities.argmax()) for one in after]


def main(data: str, *runs: str) -> None:
    examples = open_corpus(data).for_scoring()
    table: dict[str, dict[str, str]] = {}
    first: dict[str, pd.Series] = {}
    for run in runs:
        predictor = Predictor(open_run(run))
        cases = [case for case in all_graphs(predictor, examples) if case.aspect.polarity in POLARITIES]
        sentences = np.array([case.example.key for case in cases])
        found = measure(predictor, cases)
        found |= {f"{name}, less first": found[name] - first[name] for name in PAIRED if first}
        first = first or found
        table[run] = {
            name: "{:.2f} ({:.2f} to {:.2f})".format(*mean_interval(values, sentences[values.index]))
            for name, values in found.items()
        }
        if changes := statistics.aspect_changes(cases):
            table[run]["weight that moves between aspects %"] = f"{100 * np.mean(changes):.1f}"
    print(pd.DataFrame(table).to_string(na_rep=""))


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
