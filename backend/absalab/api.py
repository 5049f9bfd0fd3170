"""The Python API. It takes and returns plain data, and imports torch only when a model is needed."""

import logging
import warnings
from collections.abc import Iterable, Sequence
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from absalab.inference.pipeline import Pipeline

Data = str | PathLike[str]


class LoadedRun:
    """A trained run, ready to answer. Get one from `load` or `train`."""

    def __init__(self, pipeline: "Pipeline") -> None:
        self._pipeline = pipeline
        self.name = pipeline.predictor.run.name

    def predict(self, texts: str | Iterable[str], *, fast: bool = False) -> list[dict[str, Any]]:
        """A record for each text, as `absalab predict --json` prints it. `fast` allows bf16."""
        from absalab.data.example import Example
        from absalab.data.jsonl import to_record
        from absalab.runs.cautions import cautions

        examples = [Example.from_text(text) for text in ([texts] if isinstance(texts, str) else texts)]
        for caution in cautions(self._pipeline.predictor.run, examples):
            warnings.warn(caution, stacklevel=2)
        return [to_record(example) for example in self._pipeline.analyse(examples, fast)]

    def evaluate(self, data: Data, split: str | None = None) -> dict[str, float]:
        """The scores on the test split, or on the whole of a single file."""
        from absalab.data.corpora import open_corpus

        corpus = open_corpus(fspath(data))
        return self._pipeline.predictor.evaluate(corpus.for_scoring(split), corpus.name)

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
    """Train a run, store it, and load it."""
    from absalab.training import session
    from absalab.training.plan import Request, make_plan

    names = [fspath(one) for one in ([data] if isinstance(data, str | PathLike) else data)]
    run = session.train(make_plan(Request(recipe, names, name, parent, preset, seed, device, settings)))
    for warning in run.info.warnings:
        warnings.warn(warning, stacklevel=2)
    return load(run.name, device=device)


def read(data: Data, split: str | None = None) -> list[dict[str, Any]]:
    """The records of the test split, or of the whole of a single file."""
    from absalab.data.corpora import open_corpus
    from absalab.data.jsonl import to_record

    return [to_record(example) for example in open_corpus(fspath(data)).for_scoring(split)]


def runs() -> list[dict[str, Any]]:
    """The starter runs and the user's own, as `absalab runs --json` prints them."""
    from absalab.runs.store import list_runs

    return [run.summary() for run in list_runs()]
