"""Cross-validation: every sentence of a data set is scored once, by a run that did not learn from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from absalab.data.corpora import SPLITS, Corpus
from absalab.data.example import Example
from absalab.studies.trials import Trial


@dataclass
class Fold(Corpus):
    """A corpus's sentences, dealt into new splits."""

    dealt: dict[str, list[Example]] = field(default_factory=dict)

    @property
    def splits(self) -> tuple[str, ...]:
        return SPLITS

    def examples(self, split: str) -> list[Example]:
        return list(self.dealt[split])


def split_into_folds(corpus: Corpus, folds: int) -> list[Fold]:
    """By a hash of the text, so that repeats stay together and all arms and seeds get the same folds."""
    dealt = [{split: list[Example]() for split in SPLITS} for _ in range(folds)]
    for example in (example for split in corpus.splits for example in corpus.examples(split)):
        rest, tested_in = divmod(example.overlap_key, folds)
        otherwise = "dev" if rest % 10 == 0 else "train"
        for number, splits in enumerate(dealt):
            splits["test" if number == tested_in else otherwise].append(example)
    return [Fold(corpus.name, {}, dealt=splits) for splits in dealt]


def join_folds(trials: Sequence[Trial]) -> Trial:
    """One trial of all the folds' test sentences. Its curves are the first fold's."""
    first = trials[0]
    ((test, names),) = first.measures.items()
    measures = {
        name: np.concatenate([trial.measures[test][name] for trial in trials], -1).tolist() for name in names
    }
    states = [trial.state for trial in trials]
    return first.model_copy(
        update={
            "folds": len(trials),
            "state": "collapsed" if "collapsed" in states else first.state,
            "seconds": sum(trial.seconds for trial in trials),
            "dev": fmean(trial.dev for trial in trials),
            "measures": {test: measures},
            "sentences": {test: "".join(trial.sentences[test] for trial in trials)},
        }
    )
