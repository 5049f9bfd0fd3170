"""Where an aspect's strongest edge ends: at a gold opinion word, or not."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from absalab.analysis import explanations
from absalab.analysis.graph_statistics import AspectGraphs
from absalab.analysis.graphs import is_punctuation
from absalab.views.graphs import EdgeEdit, Graphs

STRONGEST = "Strongest edge"
BASELINES = (explanations.NEAREST_CONTENT, explanations.RANDOM)


def strongest_word(case: AspectGraphs) -> int | None:
    """Counted from the first word of the views. Neither the aspect nor punctuation; ties fall by lot."""
    example, _, graphs = case
    weights = graphs.aspect_rows().sum(0)
    weights[graphs.aspect] = 0
    weights[[is_punctuation(example.forms[word]) for word in graphs.dependency.words]] = 0
    if not weights.any():
        return None
    random = np.random.default_rng([abs(example.key), graphs.aspect.start])
    return int(random.choice(np.flatnonzero(weights == weights.max())))


def cutting(graphs: Graphs, word: int | None) -> tuple[EdgeEdit, ...]:
    """The edits that part the word from the whole aspect, in the latent graph if there is one."""
    if word is None:
        return ()
    is_latent = graphs.latent is not None
    return tuple(EdgeEdit(is_latent, min(word, other), max(word, other), False) for other in graphs.aspect)


def hits(cases: Sequence[AspectGraphs]) -> pd.DataFrame:
    """A row for each case with opinion words: whether the strongest edge, and each baseline, picks one."""
    rows = {}
    for index, case in enumerate(cases):
        for scored in explanations.cases([replace(case.example, aspects=(case.aspect,))]):
            word = strongest_word(case)
            picks = {STRONGEST: None if word is None else case.graphs.dependency.words[word]}
            picks |= {
                view.name: explanations.ranking(scored, view)[0] for view in explanations.baselines(scored)
            }
            rows[index] = [picks[name] in scored.gold for name in (STRONGEST, *BASELINES)]
    return pd.DataFrame.from_dict(rows, orient="index", columns=[STRONGEST, *BASELINES])
