"""A run's records joined to what they are about: sentences, labels by name, and the gradient as trained."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np
import pandas as pd

from absalab.analysis.gradients import trained_gradient
from absalab.analysis.recording import TaskRecords, tasks_with_records
from absalab.data.corpora import SAMPLE, Corpus, open_corpus
from absalab.data.example import Example
from absalab.data.mapping import Mapping as ColumnMapping
from absalab.errors import AbsaError
from absalab.runs.run import Run

OpenCorpus = Callable[[str, ColumnMapping], Corpus]  # a page passes one that caches
_COLUMNS = [
    "task", "target", "step", "g", "weight", "gradient", "label", "predicted", "planted",
    "words", "category", "text", "start", "end",
]  # fmt: skip


def visit_table(run: Run) -> pd.DataFrame:
    """A row for each time that training saw a target, in the order of training."""
    tasks = tasks_with_records(run)
    sentences = sentences_of(run, training_sets(corpora_of(run)))
    tables = [_visits_of_task(TaskRecords(run, task.name), sentences) for task in tasks]
    return pd.concat(tables).sort_values("step", kind="stable", ignore_index=True)


def corpora_of(run: Run, open_corpus: OpenCorpus = open_corpus) -> list[Corpus]:
    """The data that a run was trained on, as far as its names still stand for anything."""
    found = []
    for name in run.info.data:
        try:
            found.append(open_corpus(name, ColumnMapping(**run.info.mapping)))
        except AbsaError:
            continue
    return found


def training_sets(corpora: Iterable[Corpus]) -> list[Corpus]:
    """Those whose training sentences are on this machine."""
    return [corpus for corpus in corpora if corpus.available and "train" in corpus.splits]


def sentences_of(run: Run, training: Iterable[Corpus]) -> dict[int, Example]:
    """By key: the probe's sentences, those of `training`, and any that the run holds itself."""
    splits = [open_corpus(SAMPLE).examples("test"), *(corpus.examples("train") for corpus in training)]
    if run.has_table("texts"):
        splits.append([Example("", text, ()) for text in run.table("texts").text])
    return {example.key: example for split in splits for example in split}


def _visits_of_task(records: TaskRecords, sentences: Mapping[int, Example]) -> pd.DataFrame:
    task, targets, visits = records.task, records.targets, records.visits
    targets = targets[~targets.probe]
    texts = [sentences[key].text if key in sentences else None for key in targets.example]
    spans = zip(texts, targets.start, targets.end, strict=True)
    targets = targets.assign(
        text=pd.Categorical(texts),  # a sentence stands in many rows
        words=[text and text[start:end] for text, start, end in spans],
        label=np.take(task.labels, targets.gold),
        planted=targets.gold != targets.truth,
    )
    visits = visits.assign(
        task=task.name,
        gradient=trained_gradient(visits, records.trained_gamma),
        predicted=np.take(task.labels, visits.predicted),
    )
    return visits.join(targets, on="target", how="inner")[_COLUMNS]
