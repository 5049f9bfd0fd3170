"""Reading a labelled tree: where its polarity flips, and which part of it fits on a screen."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from absalab.data.example import POLARITIES, Example
from absalab.tasks.nodes import polarity_masses
from absalab.views.trees import LabelledTree

LEAST_LEAN = 0.1  # a soft label nearer to 0.5 than this is neutral
_QUOTED = 60  # characters


class Flip(NamedTuple):
    node: int
    overturned: int  # its child of the opposite polarity
    by: int  # its other child


def polarities(view: LabelledTree) -> np.ndarray:
    """-1, 0 or 1 for each node, by which way its two-class soft label leans from 0.5."""
    negative, _, positive = polarity_masses(view.probabilities).T
    lean = (positive - negative) / 2
    return np.sign(lean).astype(int) * (abs(lean) >= LEAST_LEAN)


def flips(view: LabelledTree) -> list[Flip]:
    """From the root down."""
    signs = polarities(view)
    return [
        Flip(node, child, other)
        for node, (left, right) in reversed(list(enumerate(view.children.tolist())))
        if left >= 0
        for child, other in ((left, right), (right, left))
        if signs[node] * signs[child] < 0
    ]


def unfolded(view: LabelledTree, top: int, columns: int) -> list[int]:
    """The nodes from `top` down, children first, with the longest opened until `columns` are left shut."""
    lengths = view.spans[:, 1] - view.spans[:, 0]
    opened, shut = [], [top]
    while len(shut) < min(columns, lengths[top]):
        longest = max(shut, key=lambda node: lengths[node])
        shut.remove(longest)
        opened.append(longest)
        shut += view.children[longest].tolist()
    return sorted(opened + shut)


def words_of(view: LabelledTree, example: Example, node: int, limit: int = _QUOTED) -> str:
    return shortened(example.term(example.span_of(range(*view.spans[node]))), limit)


def shortened(text: str, limit: int = _QUOTED) -> str:
    """On one line, and without its middle if it is long."""
    text = " ".join(text.split())
    if len(text) <= limit:
        return text
    head, tail = text[: limit // 2], text[-(limit // 2) :]
    return f"{head.rsplit(' ', 1)[0]} … {tail.split(' ', 1)[-1]}"


def node_table(view: LabelledTree, example: Example, nodes: list[int]) -> pd.DataFrame:
    spans = [example.span_of(range(*view.spans[node])) for node in nodes]
    table = pd.DataFrame(spans).assign(
        phrase=[example.term(span) for span in spans],
        polarity=np.array(POLARITIES)[polarities(view)[nodes] + 1],
        flips=np.isin(nodes, [flip.node for flip in flips(view)]),
        forget_gate=view.forget[nodes],
    )
    return table.join(pd.DataFrame(view.probabilities[nodes], columns=view.labels))


def most_disputed(shares: pd.DataFrame) -> pd.Index:
    """The rows, from the widest gap between two runs' shares to the narrowest."""
    return (shares.min(axis=1) - shares.max(axis=1)).sort_values(kind="stable").index


def kept_count(lengths: pd.DataFrame, threshold: int) -> int:
    """How many phrases of a student's table of lengths stay, besides the whole sentences."""
    return int(lengths.phrases[lengths.words >= threshold].sum())
