"""What a set of texts holds: its labels, and what it praises."""

from collections.abc import Sequence
from os import PathLike, fspath
from typing import Unpack

from plotly.graph_objects import Figure

from absalab.analysis import opinions
from absalab.analysis.counts import TASKS, labelled_tasks
from absalab.analysis.imbalance import label_counts, labelled_targets
from absalab.api.arguments import Choices, Data, corpus_from, mapping_of, receipt_notes, telling
from absalab.data.example import POLARITIES, Example
from absalab.errors import AbsaError, unknown
from absalab.plots.counts import counts_figure
from absalab.plots.frame import captioned, short_name, source
from absalab.plots.mentions import ranking_figure

_MOST_MENTIONED = 12


def labels(
    data: Data, split: str | None = None, *, of: str | None = None, **choices: Unpack[Choices]
) -> Figure:
    """How often each label occurs, on a log scale. `of` is a kind of label, such as `tags` or `terms`."""
    examples, credit = _read(data, split, choices)
    kinds = {name.lower(): TASKS[name] for name in labelled_tasks(examples)}
    if not kinds:
        raise AbsaError("These texts have no labels to count.")
    if of is not None and of not in kinds:
        raise unknown("kind of label", of, kinds)
    task = kinds[of or next(iter(kinds))]
    counts = label_counts(task, labelled_targets(task, examples))
    return captioned(counts_figure(counts, "", log=True), credit)


def mentions(data: Data, polarity: str = "negative", **choices: Unpack[Choices]) -> Figure:
    """The aspects that are most often given this polarity, in labelled data or in what `predict` returned."""
    if polarity not in POLARITIES:
        raise unknown("polarity", polarity, POLARITIES)
    examples, credit = _read(data, None, choices)
    counts = opinions.tally(opinions.mentions(examples, moved={}))
    most_mentioned = counts[counts[polarity] > 0].nlargest(_MOST_MENTIONED, polarity)
    if most_mentioned.empty:
        raise AbsaError(f"No aspect of these texts is {polarity}.")
    return captioned(ranking_figure(most_mentioned, polarity), credit)


def _read(data: Data, split: str | None, choices: Choices) -> tuple[Sequence[Example], str]:
    """The texts, and the source of a figure of them."""
    with telling() as notes:
        examples, receipt = corpus_from(data, mapping_of(choices)).scored(split)
        notes += receipt_notes(receipt)
    return examples, source(data=data_title(data, split, len(examples)))


def data_title(data: Data, split: str | None, texts: int) -> str:
    name = short_name(fspath(data)) if isinstance(data, str | PathLike) else None
    return ", ".join(filter(None, [name, split, f"{texts:,} texts"]))
