"""A loaded run, as Python callers see it."""

import logging
import os
from typing import TYPE_CHECKING, Any, Unpack

from absalab.api.arguments import Choices, Data, corpus_from, mapping_of, receipt_notes, reviews_of, telling
from absalab.errors import unknown

if TYPE_CHECKING:
    import pandas as pd

    from absalab.inference.pipeline import Pipeline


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
        with telling() as notes:
            if isinstance(texts, str) and os.path.isfile(texts):  # noqa: PTH113, since Path raises on a long text
                notes.append(
                    f"{texts!r} is analysed as a text. To read that file, give it as a pathlib.Path."
                )
            reviews = reviews_of(texts, mapping_of(choices))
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
            notes += receipt_notes(reviews.receipt) + results.notes()
            notes += cautions(run, [example for row in rows for example in row.examples.values()])
        return found

    def evaluate(self, data: Data, split: str | None = None, **choices: Unpack[Choices]) -> Scores:
        """The scores on the test split, or on the whole of a single file or of rows."""
        from absalab.inference.evaluation import evaluate

        with telling() as notes:
            corpus = corpus_from(data, mapping_of(choices))
            result = evaluate(self._pipeline.predictor, corpus, split)
            notes += receipt_notes(corpus.scored(split).receipt) + result.cautions
            if result.unlabelled or result.skipped:
                notes.append(result.coverage())
        scores = Scores(result.metrics)
        scores.scored, scores.skipped = result.scored, result.skipped
        return scores

    def inspect(self, text: str, aspect: str | None = None, category: str | None = None) -> dict[str, Any]:
        """The model's views of one aspect, given as `START:END` or as a term of the text."""
        from absalab.inference.inspection import inspect

        return inspect(self._pipeline, text, aspect, category)

    def gradients(self) -> "pd.DataFrame":
        """A row for each time that training saw a target, with its gradient norm `g`."""
        from absalab.analysis.recorded import visit_table

        return visit_table(self._pipeline.predictor.run)


def load(run: str | None = None, *, extractor: str | None = None, device: str | None = None) -> LoadedRun:
    """Load a run by name, by default the best analyser. `extractor` finds aspects for a run that cannot."""
    from absalab.inference.default import best_analyser
    from absalab.inference.pipeline import Pipeline

    return LoadedRun(
        Pipeline.load(run or best_analyser(logging.getLogger("absalab").warning), extractor, device)
    )
