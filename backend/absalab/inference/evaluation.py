"""An annotator's scores on labelled data, with what must be said beside them."""

from collections.abc import Sequence
from typing import NamedTuple

from absalab.analysis import outcomes
from absalab.analysis.questions import questions_for
from absalab.data.corpora import Corpus
from absalab.data.example import Example
from absalab.data.receipt import counted
from absalab.errors import AbsaError
from absalab.inference.annotator import Annotator
from absalab.inference.pipeline import Pipeline
from absalab.inference.scoring import score_all
from absalab.runs.cautions import leak_cautions


class Evaluation(NamedTuple):
    metrics: dict[str, float]
    scored: int  # texts
    unlabelled: int  # texts that were read, but have no label that the run can be scored on
    skipped: int  # rows that could not be read
    cautions: list[str]

    def coverage(self) -> str:
        read = f"Scored {self.scored:,} of {self.scored + self.unlabelled:,} texts read"
        return f"{read}; {counted(self.skipped, 'rows')} could not be read." if self.skipped else f"{read}."


def evaluate(
    annotator: Annotator, corpus: Corpus, split: str | None, question: str | None = None
) -> Evaluation:
    """On the question of that short name. Without one, a run is scored on the tasks that it was made for."""
    examples, receipt = corpus.scored(split)
    if question is None and isinstance(annotator, Pipeline):
        scored = _count_labelled(annotator, examples, corpus.name)
        metrics = annotator.predictor.evaluate(examples, corpus.name)
        notes = leak_cautions(annotator.run, examples) + annotator.cautions(examples)
    else:
        (result,) = score_all([annotator], examples, corpus.name, question)
        scored = len(result.examples)
        metrics = outcomes.metrics(result.question, result.cases)
        notes = [note for note in (result.proviso, *result.cautions()) if note]
    return Evaluation(metrics, scored, len(examples) - scored, len(receipt.skipped), notes)


def _count_labelled(pipeline: Pipeline, examples: Sequence[Example], data: str) -> int:
    tasks = [task for task in pipeline.predictor.model.tasks if task.headline]
    count = sum(any(task.teaches(example) for task in tasks) for example in examples)
    others = [question for question in questions_for(pipeline.abilities) if question.suits(examples)]
    if not count and others:
        needs = " or ".join(task.requirement for task in tasks)
        raise AbsaError(
            f"{data} has no labels for this model, which needs {needs}. "
            f"To score it on “{others[0]}”, give --question {others[0].short_name}."
        )
    return count
