"""The figures of docs/papers/graphs.md: a column for each run, with 95% intervals over the test sentences.

Usage: python benchmarks/graphs.py DATA RUN...
The rows marked "less first" are paired differences from the first run.
"""

import sys
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from absalab.analysis import graph_pointing as pointing
from absalab.analysis import graph_statistics as statistics
from absalab.analysis.bootstrap import mean_interval
from absalab.analysis.graph_statistics import AspectGraphs
from absalab.data.corpora import open_corpus
from absalab.data.example import POLARITIES
from absalab.inference.graphs import all_graphs, cut_strongest_edges
from absalab.inference.predictor import Predictor
from absalab.runs.store import open_run
from absalab.views.graphs import Intervention

PAIRED = ("accuracy %", "attention's distance")


def measure(predictor: Predictor, cases: Sequence[AspectGraphs]) -> dict[str, pd.Series]:
    """Each measure's values, indexed by case."""
    said = answers(cases)
    gold = np.array([POLARITIES.index(str(case.aspect.polarity)) for case in cases])
    cuts = cut_strongest_edges(predictor, cases)
    shares = {
        "accuracy": pd.Series(said == gold),
        **{f"hit: {name}": hit for name, hit in pointing.hits(cases).items()},
        "changed by cutting the strongest edge": cuts.changed,
        "left with no edge by that cut": cuts.emptied,
        "changed, of those left with an edge": cuts.changed[~cuts.emptied],
        **{name: values.dropna() for name, values in statistics.shapes(cases).items()},
    }
    for graph, paths in statistics.opinion_paths(cases).set_index("case").groupby("graph"):
        shares[f"within two edges: {graph}"] = paths.length <= 2
    if cases[0].graphs.latent and not cases[0].graphs.votes:
        examples = [replace(case.example, aspects=(case.aspect,)) for case in cases]
        without_latent = all_graphs(predictor, examples, Intervention(mix=0.0))
        shares["changed at lambda 0"] = pd.Series(answers(without_latent) != said)
    return {
        **{f"{name} %": 100.0 * values for name, values in shares.items()},
        "attention's distance": statistics.attention_by_distance(cases)["mean"],
    }


def answers(cases: Sequence[AspectGraphs]) -> np.ndarray:
    return np.array([case.graphs.probabilities.argmax() for case in cases])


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
