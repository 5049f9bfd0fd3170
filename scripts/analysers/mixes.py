"""What each analyser learns from. `dmaste/beauty` is in no mix, so it stands for an unseen product."""

import os
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from absalab.data.corpora import open_corpus
from absalab.data.example import Example
from absalab.data.readers import read_file
from absalab.inference.pipeline import Pipeline
from analysers.mixing import some, train_split, trainable, with_opinions_from, with_prevailing_polarity

SEMEVAL = ("semeval/2014/laptop", "semeval/2014/restaurant")
TRIPLETS = (
    "aste-v2/16res",
    "aste-v2/15res",
    "aste-v2/14res",
    "aste-v2/14lap",
)  # of two copies, the later counts
PRODUCTS = ("dmaste/electronics", "dmaste/fashion", "dmaste/home")
QUADS = ("memd/books", "memd/clothing", "memd/hotel")
LANGUAGES = ("en", "de", "es", "fr", "zh")
TRANSLATED = ("m-absa/hotel", "m-absa/coursera", "m-absa/restaurant")
_TAUGHT, _LONGEST = 6000, 60  # reviews, and their words


class Mix(NamedTuple):
    train: list[Example]
    dev: list[Example]


def english(semeval_copies: int = 2) -> Mix:
    semeval = with_opinions_from(train_split(*SEMEVAL), train_split(*TRIPLETS))
    mixed_polarities = some(train_split("mams/atsa"), 1500)
    train = [*semeval * semeval_copies, *mixed_polarities, *train_split(*PRODUCTS, *QUADS, "sample")]
    return _mix(train, _dev(SEMEVAL, 200) + _dev(PRODUCTS, 60))


def taught_by(teacher: str) -> Mix:
    """The English mix with SemEval once more, and unlabelled product reviews with the teacher's answers."""
    folder = Path(os.environ["ABSALAB_DATA"], "dmaste", "unlabelled")
    reviews = [example for file in sorted(folder.glob("*.txt")) for example in read_file(file).examples]
    short = some(trainable(example for example in reviews if len(example.words) <= _LONGEST), _TAUGHT)
    texts = [Example.from_text(example.text) for example in short]
    labelled = english(semeval_copies=3)
    return Mix(labelled.train + Pipeline.named(teacher).annotate(texts, fast=True), labelled.dev)


def multilingual() -> Mix:
    """Only its English texts have opinion words."""
    translated = list(chain.from_iterable(map(_in_every_language, TRANSLATED)))
    with_opinions = [*train_split(*PRODUCTS), *some(train_split(*QUADS), 3000), *train_split(*TRIPLETS[2:])]
    dev = _dev(tuple(f"m-absa/hotel/{language}" for language in LANGUAGES), 150)
    return _mix(translated + with_opinions, dev)


def _in_every_language(domain: str) -> list[Example]:
    """A line is the same sentence in every language, so one that is held out in English is in all."""
    lines = {example.id for example in train_split(f"{domain}/en")}
    examples = (open_corpus(f"{domain}/{language}").examples("train") for language in LANGUAGES)
    return trainable(example for example in chain.from_iterable(examples) if example.id in lines)


def _dev(names: tuple[str, ...], each: int) -> list[Example]:
    return [example for name in names for example in some(open_corpus(name).examples("dev"), each)]


def _mix(train: list[Example], dev: list[Example]) -> Mix:
    return Mix(list(map(with_prevailing_polarity, train)), list(map(with_prevailing_polarity, dev)))
