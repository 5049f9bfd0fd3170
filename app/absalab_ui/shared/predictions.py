"""Predictions for a whole data set: a run's, or another tool's from an uploaded file."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from threading import Lock

import streamlit as st

from absalab import classroom
from absalab.analysis.matching import match_predictions
from absalab.analysis.outcomes import Question
from absalab.data.datasets import dataset_names
from absalab.data.example import Example
from absalab.runs.run import Run
from absalab.runs.store import DEFAULT_RUN, list_runs
from absalab.tasks.nodes import NodeSentiment
from absalab.tasks.polarity import CategoryPolarity, TermPolarity
from absalab.tasks.sentence import SentenceSentiment
from absalab.tasks.tagging import Tagging
from absalab_ui.shared import caches, charts, controls, kept
from absalab_ui.shared.markup import literal
from absalab_ui.shared.visitors import in_turn

_CHUNK = 256


@dataclass(frozen=True)
class Contender:
    """A run, or with no run the name of an uploaded file of predictions."""

    name: str
    run: Run | None = None

    @property
    def questions(self) -> list[Question]:
        """What it can be asked, its own task first."""
        if self.run is None:
            return list(Question)
        asked = []
        for task in self.run.info.tasks:
            if task.name == Tagging.name:
                judges = any("-" in label for label in task.labels)
                asked += [Question.FIND, Question.SPANS, Question.TERMS] if judges else [Question.SPANS]
            asked += {
                TermPolarity.name: [Question.TERMS, Question.FIND],
                CategoryPolarity.name: [Question.CATEGORIES],
                SentenceSentiment.name: [Question.SENTENCES],
                NodeSentiment.name: [Question.SENTENCES],
            }.get(task.name, [])
        return asked

    def proviso(self, question: Question) -> str:
        """What a reader of its score must know, if the question is not its own task."""
        judges_terms = self.run is not None and self.run.has_task(TermPolarity.name)
        if question is Question.FIND and judges_terms:
            return f"{self.name} only judges terms, so {DEFAULT_RUN} finds them for it."
        if question is Question.TERMS and self.run and not judges_terms:
            return f"{self.name} cannot be given terms, so one that it does not find counts as missed."
        return ""

    def predict(self, question: Question, gold: Sequence[Example], named: bool) -> list[Example]:
        if self.run:
            return predict(self.run, [_as_asked(question, example, self.run) for example in gold], named)
        matched = match_predictions(gold, caches.corpus(self.name).for_scoring())
        if missing := matched.count(None):
            st.warning(
                literal(f"{self.name} lacks {missing:,} of these {len(gold):,} texts. They count as missed.")
            )
        return [
            found or Example(one.id, one.text, one.words) for found, one in zip(matched, gold, strict=True)
        ]


def contender_picker(label: str, key: str, default: str) -> Contender:
    runs = {run.name: run for run in list_runs() if run.can_answer}
    name = kept.selectbox(
        label,
        [*runs, *dataset_names()],
        key,
        controls.default_run(key, runs, default if default in runs else DEFAULT_RUN),
        why_not=controls.why_not_run,
        help="For another tool's predictions, upload them on the Analyse page and choose the file here.",
    )
    return Contender(name, runs.get(name))


def source(data: str, *contenders: Contender) -> str:
    files = "".join(f"Predictions from {one.name}. " for one in contenders if not one.run)
    return files + charts.source(*(one.run for one in contenders if one.run), data=data)


@dataclass
class _Made:
    """A run's predictions so far. They outlast a rerun, so a click does not undo minutes of work."""

    by_question: dict[object, Example] = field(default_factory=dict)
    lock: Lock = field(default_factory=Lock)


def predict(
    run: Run, examples: Sequence[Example], named: bool, extractor: Run | None = None
) -> list[Example]:
    """As `Pipeline.analyse`, with a progress bar, and each text once. Those of `named` corpora are shared."""
    classroom.limit(len(examples), classroom.MOST_TEXTS, "texts")
    made = (_made if named else _made_privately)(run, extractor, hash(tuple(e.key for e in examples[:20])))
    keys = [_asked(example) for example in examples]
    new = list({key: e for key, e in zip(keys, examples, strict=True) if key not in made.by_question}.items())
    bar = st.empty()
    for start in range(0, len(new), _CHUNK):
        bar.progress(start / len(new), literal(f"{run.name} has read {start:,} of {len(new):,} texts"))
        chunk = dict(new[start : start + _CHUNK])
        pipeline = caches.pipeline(run, extractor)
        with made.lock, in_turn():
            chunk = {key: e for key, e in chunk.items() if key not in made.by_question}  # done meanwhile
            made.by_question.update(zip(chunk, pipeline.analyse(list(chunk.values())), strict=True))
    bar.empty()
    return [
        replace(made.by_question[key], id=e.id, extra=e.extra) for key, e in zip(keys, examples, strict=True)
    ]


def unlabelled(example: Example) -> Example:
    return replace(example, aspects=(), categories=(), exhaustive=False)


def _as_asked(question: Question, example: Example, run: Run) -> Example:
    if question is Question.CATEGORIES:
        known = run.info.vocabulary.get("categories", ())
        return replace(
            example, aspects=(), categories=tuple(c for c in example.categories if c.name in known)
        )
    if question is Question.TERMS and run.has_task(TermPolarity.name):
        return replace(example, categories=())
    return unlabelled(example)


def _asked(example: Example) -> object:
    spans, names = (a.span for a in example.aspects), (c.name for c in example.categories)
    return (example.key, example.exhaustive, *spans, *names)


@st.cache_resource(max_entries=12, hash_funcs=caches.BY_IDENTITY, show_spinner=False)
def _made(run: Run, extractor: Run | None, data: int) -> _Made:
    return _Made()


@st.cache_resource(max_entries=12, hash_funcs=caches.BY_IDENTITY, show_spinner=False, scope=caches.PRIVATE)
def _made_privately(run: Run, extractor: Run | None, data: int) -> _Made:
    return _Made()
