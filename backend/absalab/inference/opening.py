"""From what a user names to its annotator."""

import os
from os import PathLike

from absalab.data.corpora import open_corpus
from absalab.data.datasets import dataset_names
from absalab.inference.annotator import Annotator
from absalab.inference.other_tools import Function, Predict, Predictions
from absalab.inference.pipeline import Pipeline
from absalab.runs.store import list_runs

Source = str | PathLike[str] | Predict


def open_annotator(source: Source, extractor: str | None = None, device: str | None = None) -> Annotator:
    """A run's name, a file of predictions or its name as an upload, or a function from texts to records."""
    if callable(source):
        return Function(source)
    if isinstance(source, str) and not _names_predictions(source):
        return Pipeline.named(source, extractor, device)
    return Predictions.of(open_corpus(os.fspath(source)))


def _names_predictions(name: str) -> bool:
    """A run wins its name."""
    is_data = name in dataset_names() or os.path.isfile(name)  # noqa: PTH113, since Path raises on a long name
    return is_data and all(run.name != name for run in list_runs())
