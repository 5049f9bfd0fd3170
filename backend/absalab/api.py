"""The Python API. It takes plain data or pandas', and imports torch only when a model is needed."""

import logging
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from absalab.errors import AbsaError, unknown

if TYPE_CHECKING:
    from absalab.data.corpora import Corpus
    from absalab.data.mapping import Mapping
    from absalab.data.receipt import Receipt
    from absalab.data.reviews import Reviews
    from absalab.inference.pipeline import Pipeline

Data = str | PathLike[str] | Iterable[Any]  # a name, a path, a DataFrame, a Series or records
_SHOWN_NOTES = 5
_AS_ARGUMENTS = {
    "--column": "columns={ROLE: NAME}",
    "--label": "labels={VALUE: POLARITY}",
    "--sheet": "sheet=NAME",
    "--header": "header_row=ROW",
    "--encoding": "encoding=NAME",
    "--complete": "complete=True",
}


class Choices(TypedDict, total=False):
    """How the data is read. These are the command line's flags."""

    columns: str | Sequence[str] | dict[str, Any]  # the text column or columns; or a name for each role
    labels: dict[Any, str]
    sheet: str | Sequence[str]
    header_row: int  # from 1; 0 if there is none
    encoding: str
    complete: bool


class Scores(dict[str, float]):
    """Fractions by name. `scored` counts the texts behind them, and `skipped` the rows that were not read."""

    scored = 0
    skipped = 0

    def __repr__(self) -> str:
        return f"Scores({super().__repr__()}, scored={self.scored}, skipped={self.skipped})"


class LoadedRun:
    """A trained run, ready to answer. Get one from `load` or `train`."""

    def __init__(self, pipeline: "Pipeline") -> None:
        self._pipeline = pipeline
        self.name = pipeline.predictor.run.name

    def predict(
        self, texts: Data | None, *, fast: bool = False, per: str | None = None, **choices: Unpack[Choices]
    ) -> Any:
        """A record for each text, as `absalab predict --json` prints it. `fast` allows bf16.

        A string is a text, so give a file as a `Path`. For a DataFrame, or with `per`, the result is a
        DataFrame: the rows with our columns added, one for each "review" or for each "aspect".
        """
        import pandas as pd

        from absalab.data import frames
        from absalab.data.results import Per, Results
        from absalab.data.reviews import answered
        from absalab.inference.targets import targets_of
        from absalab.runs.cautions import cautions

        if per is not None and per not in tuple(Per):
            raise unknown("kind of row", per, map(str, Per))
        run = self._pipeline.predictor.run
        with _telling() as notes:
            if isinstance(texts, str) and os.path.isfile(texts):  # noqa: PTH113, since Path raises on a long text
                notes.append(
                    f"{texts!r} is analysed as a text. To read that file, give it as a pathlib.Path."
                )
            reviews = _reviews(texts, _mapping(choices))
            chunks = answered(
                reviews.read(targets_of(run)),
                lambda chunks: (self._pipeline.analyse(c, fast) for c in chunks),
            )
            rows = [row for chunk in chunks for row in chunk]
            wants_frame = per is not None or isinstance(texts, pd.DataFrame)
            results = Results(reviews, rows, Per(per or Per.REVIEW) if wants_frame else Per.ASPECT)
            if wants_frame:
                found = frames.with_answers(frames.frame_of(texts, reviews), rows, results)
            else:
                found = list(results.records())
            notes += _of_receipt(reviews.receipt) + results.notes()
            notes += cautions(run, [example for row in rows for example in row.examples.values()])
        return found

    def evaluate(self, data: Data, split: str | None = None, **choices: Unpack[Choices]) -> Scores:
        """The scores on the test split, or on the whole of a single file or of rows."""
        from absalab.inference.evaluation import evaluate

        with _telling() as notes:
            corpus = _corpus(data, _mapping(choices))
            result = evaluate(self._pipeline.predictor, corpus, split)
            notes += _of_receipt(corpus.scored(split).receipt) + result.cautions
            if result.unlabelled or result.skipped:
                notes.append(result.coverage())
        scores = Scores(result.metrics)
        scores.scored, scores.skipped = result.scored, result.skipped
        return scores

    def inspect(self, text: str, aspect: str | None = None, category: str | None = None) -> dict[str, Any]:
        """The model's views of one aspect, given as `START:END` or as a term of the text."""
        from absalab.inference.inspection import inspect

        return inspect(self._pipeline, text, aspect, category)


def load(run: str | None = None, *, extractor: str | None = None, device: str | None = None) -> LoadedRun:
    """Load a run by name, by default the best analyser. `extractor` finds aspects for a run that cannot."""
    from absalab.inference.default import best_analyser
    from absalab.inference.pipeline import Pipeline

    return LoadedRun(
        Pipeline.load(run or best_analyser(logging.getLogger("absalab").warning), extractor, device)
    )


def train(
    recipe: str,
    data: Data | Sequence[Data],
    *,
    name: str | None = None,
    parent: str | None = None,
    preset: str = "quick",
    seed: int = 0,
    device: str | None = None,
    **settings: Any,
) -> LoadedRun:
    """Train a run, store it, and load it. `settings` may also hold the choices of how to read the data.

    Rows from Python are stored as a data set, so that the run can be resumed and can show its sentences.
    """
    from absalab.training import session
    from absalab.training.plan import Request, configure, make_plan

    choices: Any = {key: settings.pop(key) for key in Choices.__annotations__ if key in settings}
    with _telling() as notes:
        request = Request(recipe, [], name, parent, preset, seed, device, settings, _mapping(choices))
        configure(request)  # a wrong recipe, setting or name is refused before any rows are stored
        request.run_name()
        plan = make_plan(replace(request, data=[_stored(part, request.mapping) for part in _parts(data)]))
        for corpus in plan.corpora:
            notes += [note for reading in corpus.readings().values() for note in _of_receipt(reading.receipt)]
    with _telling() as notes:
        run = session.train(plan)
        notes += run.info.warnings
        if dropped := [f"{n} {why.replace('_', ' ')}" for why, n in plan.splits.dropped.items() if n]:
            notes.append(f"Sentences left out: {', '.join(dropped)}.")
    return load(run.name, device=device)


def read(data: Data, split: str | None = None, **choices: Unpack[Choices]) -> list[dict[str, Any]]:
    """The labelled records of the test split, or of the whole of a single file or of rows."""
    from absalab.data.jsonl import to_record

    with _telling() as notes:
        examples, receipt = _corpus(data, _mapping(choices)).scored(split)
        notes += _of_receipt(receipt)
    return [to_record(example) for example in examples]


def runs() -> list[dict[str, Any]]:
    """The starter runs and the user's own, as `absalab runs --json` prints them."""
    from absalab.runs.store import list_runs

    return [run.summary() for run in list_runs()]


@contextmanager
def _telling() -> Iterator[list[str]]:
    """Notes become warnings at the caller's line. They and errors name arguments beside the flags."""
    notes: list[str] = []
    try:
        yield notes
    except AbsaError as error:
        if (message := _with_arguments(str(error))) == str(error):
            raise
        raise AbsaError(message) from None
    for note in notes:
        warnings.warn(_with_arguments(note), stacklevel=4)


def _with_arguments(message: str) -> str:
    arguments = [argument for flag, argument in _AS_ARGUMENTS.items() if flag in message]
    return f"{message} (In Python: {', '.join(arguments)})" if arguments else message


def _of_receipt(receipt: "Receipt") -> list[str]:
    details = receipt.details(_SHOWN_NOTES)
    return ["\n  ".join([receipt.summary(), *details])] if details else []


def _mapping(choices: Choices) -> "Mapping":
    from absalab.data.mapping import Mapping

    for key in choices.keys() - Choices.__annotations__.keys():
        raise unknown("argument", key, Choices.__annotations__)
    given = choices.get("columns")
    columns = given if isinstance(given, dict) else {} if given is None else {"text": given}
    return Mapping.from_options(
        [f"{role}={name}" for role, names in columns.items() for name in _listed(names) or [""]],
        [f"{label}={meaning}" for label, meaning in (choices.get("labels") or {}).items()],
        _listed(choices.get("sheet")),
        choices.get("header_row"),
        choices.get("encoding"),
        choices.get("complete", False),
    )


def _listed(value: object) -> list[str]:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [str(item) for item in value]
    return [] if value is None else [str(value)]


def _reviews(data: Data | None, mapping: "Mapping") -> "Reviews":
    from absalab import classroom
    from absalab.data import frames, readers
    from absalab.data.example import require_short
    from absalab.data.reviews import open_reviews, reviews_in

    if isinstance(data, PathLike):
        classroom.forbid("open files on the server")
        return open_reviews(readers.load(Path(data)), Path(data).name, mapping)
    if isinstance(data, str):
        require_short(data)
    return reviews_in(frames.rows_of(data), mapping, "The data", frames.column_names(data))


def _corpus(data: Data, mapping: "Mapping") -> "Corpus":
    from absalab.data.corpora import corpus_of, open_corpus

    if isinstance(data, str | PathLike):
        return open_corpus(fspath(data), mapping)
    from absalab.data import frames, readers

    return corpus_of(readers.read_bytes(frames.as_json(data), "The data", mapping))


def _parts(data: Data | Sequence[Data]) -> list[Data]:
    """Several sets of data, or one."""
    if isinstance(data, str | PathLike) or hasattr(data, "iloc") or not isinstance(data, Iterable):
        return [data]
    parts = list(data)
    return [parts] if any(isinstance(part, dict) for part in parts) else parts


def _stored(data: Data, mapping: "Mapping") -> str:
    """The name by which the command line would know the data."""
    if isinstance(data, str | PathLike):
        return fspath(data)
    from absalab.data import datasets, frames, readers

    content = frames.as_json(data)
    readers.read_bytes(content, "The data", mapping)  # what cannot be read is not kept
    return datasets.store_dataset(content, "from-python.json", mapping)
