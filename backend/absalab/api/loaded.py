"""A loaded run, as Python callers see it."""

import logging
import os
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from absalab.api.arguments import Choices, Data, corpus_from, mapping_of, receipt_notes, reviews_of, telling
from absalab.api.records import Record, Records
from absalab.api.scoring import score_on
from absalab.errors import AbsaError, unknown

if TYPE_CHECKING:
    import pandas as pd

    from absalab.data.example import Example
    from absalab.inference.annotator import Annotator
    from absalab.inference.opening import Source
    from absalab.inference.pipeline import Pipeline
    from absalab.topics.naming import Given as GivenTopics


class Scores(dict[str, float]):
    """Fractions by name. `scored` counts the texts behind them, and `skipped` the rows that were not read."""

    scored = 0
    skipped = 0

    def __repr__(self) -> str:
        return f"Scores({super().__repr__()}, scored={self.scored}, skipped={self.skipped})"


class LoadedRun:
    """A model that is ready to answer. Get one from `load`, `train` or `import_run`."""

    def __init__(self, annotator: "Annotator") -> None:
        self.annotator = annotator  # not public
        self.name = annotator.name

    def __repr__(self) -> str:
        return f"LoadedRun({self.name!r})"

    def predict(
        self,
        texts: Data | None,
        *,
        fast: bool = False,
        per: str | None = None,
        aspect: str | Sequence[str] = (),
        given: bool = False,
        topics: "GivenTopics | None" = None,
        **choices: Unpack[Choices],
    ) -> Any:
        """A record for each text, as `absalab predict --json` prints it. `fast` lowers the precision.

        A string is a text, so give a file as a `Path`. For a DataFrame, or with `per`, the result is a
        DataFrame: the rows with our columns added, one for each "review" or for each "aspect".
        `aspect` names terms to judge in place of those found; `given` takes them from the rows' labels.
        `topics` is a list of names, a dict from names to example words, or the `Path` of a file of them.
        """
        import pandas as pd

        from absalab.data import frames
        from absalab.data.results import Per, Results
        from absalab.data.reviews import answered
        from absalab.inference.targets import Asking, judged_terms
        from absalab.topics.matcher import matcher_for
        from absalab.topics.matching import with_topics
        from absalab.topics.naming import topics_from

        if per is not None and per not in tuple(Per):
            raise unknown("kind of row", per, map(str, Per))
        with telling() as notes:
            if isinstance(texts, str) and os.path.isfile(texts):  # noqa: PTH113, since Path raises on a long text
                notes.append(
                    f"{texts!r} is analysed as a text. To read that file, give it as a pathlib.Path."
                )
            reviews = reviews_of(texts, mapping_of(choices))
            asking = Asking([aspect] if isinstance(aspect, str) else aspect, given, fast)
            named_topics = () if topics is None else topics_from(topics)

            def analyse(chunk: list["Example"]) -> list["Example"]:
                answers = asking.annotate(self.annotator, chunk)
                if not named_topics:
                    return answers
                return with_topics(answers, named_topics, matcher_for(self.annotator.run))

            chunks = answered(reviews.read(asking.targets(self.annotator)), partial(map, analyse))
            rows = [row for chunk in chunks for row in chunk]
            wants_frame = per is not None or isinstance(texts, pd.DataFrame)
            row_kind = Per(per or Per.REVIEW) if wants_frame else Per.ASPECT
            results = Results(reviews, rows, row_kind, [topic.name for topic in named_topics])
            if wants_frame:
                found = frames.with_answers(frames.frame_of(texts, reviews), rows, results)
            else:
                found = Records(map(Record.of, results.records(), results.answers()))
            notes += receipt_notes(reviews.receipt) + results.notes()
            answers = [example for row in rows for example in row.examples.values()]
            notes += self.annotator.cautions(answers)
            notes += asking.notes(judged_terms(answers)) if asking.gives_terms else []
        return found

    def evaluate(
        self, data: Data, split: str | None = None, *, question: str | None = None, **choices: Unpack[Choices]
    ) -> Scores:
        """The scores on the test split, or on the whole of a single file or of rows."""
        from absalab.inference.evaluation import evaluate

        with telling() as notes:
            corpus = corpus_from(data, mapping_of(choices))
            result = evaluate(self.annotator, corpus, split, question)
            notes += receipt_notes(corpus.scored(split).receipt) + result.cautions
            if result.unlabelled or result.skipped:
                notes.append(result.coverage())
        scores = Scores(result.metrics)
        scores.scored, scores.skipped = result.scored, result.skipped
        return scores

    def errors(
        self,
        data: Data,
        split: str | None = None,
        *,
        question: str | None = None,
        with_correct: bool = False,
        **choices: Unpack[Choices],
    ) -> "pd.DataFrame":
        """A row for each mistake, as on the Errors page: its text, gold label, answer and kind."""
        from absalab.analysis import outcomes

        with telling() as notes:
            (scored,), cautions = score_on([self.annotator], data, split, question, choices)
            notes += cautions
        cases = scored.cases if with_correct else scored.cases[scored.cases.outcome != outcomes.CORRECT]
        return outcomes.with_texts(cases, scored.examples)

    def explain(self, text: str, aspect: str | None = None, category: str | None = None) -> "pd.DataFrame":
        """A row for each word, with its attention, integrated gradients and occlusion for one aspect."""
        from absalab.inference.inspection import ask, explanation_table

        pipeline = pipeline_of(self)
        return explanation_table(pipeline, ask(pipeline, text, aspect, category))

    def inspect(self, text: str, aspect: str | None = None, category: str | None = None) -> dict[str, Any]:
        """The model's views of one aspect, given as `START:END` or as a term of the text."""
        from absalab.inference.inspection import inspect

        return inspect(pipeline_of(self), text, aspect, category)

    def gradients(self) -> "pd.DataFrame":
        """A row for each time that training saw a target, with its gradient norm `g`."""
        from absalab.analysis.recorded import visit_table

        return visit_table(pipeline_of(self).run)


def load(
    run: "Source | None" = None, *, extractor: str | None = None, device: str | None = None
) -> LoadedRun:
    """A run by name, by default the best analyser. `extractor` finds aspects for a run that cannot.

    A file of another tool's predictions, or a function from a list of texts to records, loads too.
    """
    from absalab.inference.opening import open_annotator
    from absalab.runs.records import recorded_tasks

    if not run:
        from absalab.inference.default import best_analyser

        run = best_analyser(logging.getLogger("absalab").warning)
    loaded = LoadedRun(open_annotator(run, extractor, device))
    stored = loaded.annotator.run
    # A run without weights, as one recorded in the user's own loop, still has its gradients to show.
    if stored and (stored.can_answer or not recorded_tasks(stored)):
        pipeline_of(loaded).predictor  # noqa: B018, so that a fault in the model shows here
    return loaded


def annotator_of(model: "LoadedRun | Source") -> "Annotator":
    return (model if isinstance(model, LoadedRun) else load(model)).annotator


def pipeline_of(model: "LoadedRun | Source") -> "Pipeline":
    from absalab.inference.pipeline import Pipeline

    annotator = annotator_of(model)
    if not isinstance(annotator, Pipeline):
        raise AbsaError(f"{annotator.name} gives only answers, so there is no model here to look into.")
    return annotator
