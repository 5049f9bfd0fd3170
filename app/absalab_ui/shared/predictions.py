"""Predictions for a whole data set: a run's, or another tool's from an uploaded file."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from threading import Lock

import streamlit as st

from absalab import classroom
from absalab.analysis.questions import Question
from absalab.data.datasets import dataset_names
from absalab.data.example import Example
from absalab.inference import scoring
from absalab.inference.annotator import Annotator
from absalab.inference.other_tools import Predictions
from absalab.inference.pipeline import Pipeline
from absalab.runs.run import Run
from absalab.runs.store import DEFAULT_RUN, list_runs
from absalab_ui.shared import caches, controls, kept
from absalab_ui.shared.markup import literal
from absalab_ui.shared.visitors import in_turn

_CHUNK = 256


def annotator_picker(label: str, key: str, default: str) -> Annotator:
    runs = {run.name: run for run in list_runs() if run.can_answer}
    name = kept.selectbox(
        label,
        [*runs, *dataset_names()],
        key,
        controls.default_run(key, runs, default if default in runs else DEFAULT_RUN),
        why_not=controls.why_not_run,
        help="For another tool's predictions, upload them on the Analyse page and choose the file here.",
    )
    return caches.pipeline(runs[name]) if name in runs else Predictions.of(caches.corpus(name))


def score(
    annotator: Annotator, question: Question, examples: Sequence[Example], named: bool
) -> scoring.Scored:
    """Answers on a `named` corpus are shared between visitors."""
    if annotator.run:
        annotator = _RememberingPipeline(annotator.run, load=caches.predictor, is_shared=named)
    return scoring.score(annotator, question, examples)


def predict(
    run: Run, examples: Sequence[Example], named: bool, extractor: Run | None = None
) -> list[Example]:
    """From the texts alone, whatever labels they have."""
    texts = [replace(example, aspects=(), categories=(), exhaustive=False) for example in examples]
    return _RememberingPipeline(run, extractor, caches.predictor, named).annotate(texts)


@dataclass
class _Answers:
    """A run's answers so far. They outlast a rerun, so a click does not undo minutes of work."""

    by_input: dict[Hashable, Example] = field(default_factory=dict)
    lock: Lock = field(default_factory=Lock)


@dataclass(frozen=True)
class _RememberingPipeline(Pipeline):
    """It shows a progress bar, and answers each input once."""

    is_shared: bool = False

    def annotate(
        self, examples: Sequence[Example], given_terms: bool = False, fast: bool = False
    ) -> list[Example]:
        classroom.limit(len(examples), classroom.MOST_TEXTS, "texts")
        data = hash(tuple(example.key for example in examples[:20]))
        answers = (_shared_answers if self.is_shared else _private_answers)(self.run, self.extractor, data)
        keys = [(given_terms, fast, *_input_of(example)) for example in examples]
        distinct = dict(zip(keys, examples, strict=True))
        waiting = [key for key in distinct if key not in answers.by_input]
        bar = st.empty()
        for start in range(0, len(waiting), _CHUNK):
            bar.progress(
                start / len(waiting), literal(f"{self.name} has read {start:,} of {len(waiting):,} texts")
            )
            self.load(self.run)  # before this visitor's turn, so that others need not wait for it
            with answers.lock, in_turn():
                # Another tab may have answered some meanwhile.
                chunk = [key for key in waiting[start : start + _CHUNK] if key not in answers.by_input]
                annotated = super().annotate([distinct[key] for key in chunk], given_terms, fast)
                answers.by_input.update(zip(chunk, annotated, strict=True))
        bar.empty()
        return [
            replace(answers.by_input[key], id=example.id, extra=example.extra)
            for key, example in zip(keys, examples, strict=True)
        ]


def _input_of(example: Example) -> tuple[Hashable, ...]:
    """All that a model may read of it."""
    terms = tuple((aspect.span, aspect.category) for aspect in example.aspects)
    categories = tuple(category.name for category in example.categories)
    return example.key, example.words, example.heads, example.tree, example.exhaustive, terms, categories


@st.cache_resource(max_entries=12, hash_funcs=caches.BY_IDENTITY, show_spinner=False)
def _shared_answers(run: Run, extractor: Run | None, data: int) -> _Answers:
    return _Answers()


@st.cache_resource(max_entries=12, hash_funcs=caches.BY_IDENTITY, show_spinner=False, scope=caches.PRIVATE)
def _private_answers(run: Run, extractor: Run | None, data: int) -> _Answers:
    return _Answers()
