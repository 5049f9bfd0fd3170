"""How much of a tagger's F1 is owed to its decoder, beside taking each word's likeliest tag.

Usage: python benchmarks/decoding.py RUN DATA
"""

import sys

import numpy as np

from absalab.data.corpora import open_corpus
from absalab.inference.predictor import Predictor
from absalab.runs.store import open_run
from absalab.tasks.base import Answer
from absalab.tasks.tagging import OUTSIDE, Tagging


def whole_terms_alone(task: Tagging, tags: np.ndarray) -> np.ndarray:
    """Makes O of each term that is neither an S nor runs from a B to an E."""
    kept = np.full_like(tags, OUTSIDE)
    for words in task.terms(tags.tolist()):
        if task.labels[tags[words[0]]][0] + task.labels[tags[words[-1]]][0] in ("SS", "BE"):
            kept[words] = tags[words]
    return kept


if __name__ == "__main__":
    run, data = sys.argv[1:]
    predictor, task = Predictor(open_run(run)), Tagging("bioes")
    if predictor.model.tasks[0].labels != task.labels:
        sys.exit("This needs a tagger with BIOES tags and polarities.")
    examples = list(filter(task.teaches, open_corpus(data).examples("test")))
    probabilities = [answers[task.name].probabilities for answers in predictor.answer(examples)]
    likeliest = [rows.argmax(1) for rows in probabilities]
    decoded = {
        "the likeliest valid sequence": list(map(task.decode, probabilities)),
        "each word's likeliest tag, broken terms dropped": [
            whole_terms_alone(task, tags) for tags in likeliest
        ],
        "each word's likeliest tag, broken terms kept": likeliest,
    }
    for name, tags in decoded.items():
        scores = task.score(examples, list(map(Answer, probabilities, tags)))
        print(f"{name:50}", "  ".join(f"{metric} {100 * value:.2f}" for metric, value in scores.items()))
