"""Reading a labelled tree: where its polarity flips, and which part of it fits on a screen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from absalab.data.example import POLARITIES, Example
from absalab.tasks.nodes import polarity_masses
from absalab.tasks.windows import LONGEST
from absalab.views.trees import GATE_BINS, LabelledTree

LEAST_LEAN = 0.1  # a soft label nearer to 0.5 than this is neutral
_QUOTED = 60  # characters
_COMPARED_SENTENCES = 100


class Flip(NamedTuple):
    node: int
    overturned: int  # of the opposite polarity: its child, or a phrase below only neutral ones
    by: int  # its child that does not hold that phrase


def polarities(view: LabelledTree) -> np.ndarray:
    """-1, 0 or 1 for each node, by which way its two-class soft label leans from 0.5."""
    negative, _, positive = polarity_masses(view.probabilities).T
    return lean(0.5 + (positive - negative) / 2)


def lean(positive_shares: ArrayLike) -> np.ndarray:
    """-1, 0 or 1 for each soft label."""
    distances = np.asarray(positive_shares) - 0.5
    return np.sign(distances).astype(int) * (abs(distances) >= LEAST_LEAN)


def flips(view: LabelledTree) -> list[Flip]:
    """From the root down. A neutral phrase passes on the polarities below it, so "bad" can still flip."""
    signs = polarities(view).tolist()
    # For each node, by sign: the nearest polar phrase at or under it, as (levels down, node).
    nearest: list[dict[int, tuple[int, int]]] = []
    found = []
    for node, (left, right) in enumerate(view.children.tolist()):
        below: dict[int, tuple[int, int, int]] = {}  # the same, with the child that does not hold it
        for child, other in ((left, right), (right, left)) if left >= 0 else ():
            for sign, (levels, phrase) in nearest[child].items():
                if sign not in below or levels + 1 < below[sign][0]:
                    below[sign] = (levels + 1, phrase, other)
        if signs[node]:
            nearest.append({signs[node]: (0, node)})
            if -signs[node] in below:
                found.append(Flip(node, *below[-signs[node]][1:]))
        else:
            nearest.append({sign: (levels, phrase) for sign, (levels, phrase, _) in below.items()})
    return found[::-1]


def sizes(view: LabelledTree) -> np.ndarray:
    """The number of words under each node."""
    return view.spans[:, 1] - view.spans[:, 0]


def unfolded(view: LabelledTree, top: int, columns: int) -> list[int]:
    """The nodes from `top` down, children first, with the longest opened until `columns` are left shut."""
    lengths = sizes(view)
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


def sentences_to_compare(examples: Sequence[Example]) -> list[Example]:
    """A fixed sample of those that every run reads whole."""
    short = [example for example in examples if 0 < len(example.words) <= LONGEST]
    return sorted(short, key=lambda example: example.key)[:_COMPARED_SENTENCES]


def most_disputed(shares: pd.DataFrame) -> pd.Index:
    """The rows, from the widest gap between two runs' shares to the narrowest."""
    return (shares.min(axis=1) - shares.max(axis=1)).sort_values(kind="stable").index


def stays(places: pd.DataFrame, threshold: int) -> pd.Series:
    """Whether a student learns from each phrase: it is long enough, or a whole sentence."""
    return places.whole | (places.words >= threshold)


def staying_first(places: pd.DataFrame, shares: pd.DataFrame, threshold: int) -> pd.Index:
    """The phrases that stay and then the others, each from the widest disagreement."""
    is_dropped = ~stays(places, threshold)
    return is_dropped[most_disputed(shares)].sort_values(kind="stable").index


def phrase_table(places: pd.DataFrame, shares: pd.DataFrame) -> pd.DataFrame:
    return places.join(shares.add_prefix("positive share by "))


def kept_count(lengths: pd.DataFrame, threshold: int) -> int:
    """How many phrases of a student's table of lengths stay, besides the whole sentences."""
    return int(lengths.phrases[lengths.words >= threshold].sum())


def gates_table(cells: np.ndarray) -> pd.DataFrame:
    """From `[2, GATE_BINS]` counts of memory cells."""
    return pd.DataFrame(
        {"gate": (np.arange(GATE_BINS) + 0.5) / GATE_BINS, "left": cells[0], "right": cells[1]}
    )
