"""A run's scores on labelled data, with what must be said beside them."""

from typing import NamedTuple

from absalab.data.corpora import Corpus
from absalab.data.receipt import counted
from absalab.inference.predictor import Predictor
from absalab.models.core.answers import scored_tasks
from absalab.runs.cautions import cautions


class Evaluation(NamedTuple):
    metrics: dict[str, float]
    scored: int  # texts
    unlabelled: int  # texts that were read, but have no label that the run can be scored on
    skipped: int  # rows that could not be read
    cautions: list[str]

    def coverage(self) -> str:
        read = f"Scored {self.scored:,} of {self.scored + self.unlabelled:,} texts read"
        return f"{read}; {counted(self.skipped, 'rows')} could not be read." if self.skipped else f"{read}."


def evaluate(predictor: Predictor, corpus: Corpus, split: str | None) -> Evaluation:
    examples, receipt = corpus.scored(split)
    metrics = predictor.evaluate(examples, corpus.name)
    tasks = scored_tasks(predictor.model, examples)
    scored = sum(any(task.teaches(example) for task in tasks) for example in examples)
    seen = set(predictor.run.table("seen").overlap_key)
    leaked = sum(example.overlap_key in seen for example in examples)
    notes = [f"The run was trained on {leaked} of these {len(examples)} sentences."] if leaked else []
    notes += cautions(predictor.run, examples)
    return Evaluation(metrics, scored, len(examples) - scored, len(receipt.skipped), notes)
