"""What each analyser learns from. `dmaste/beauty` is in no mix, so it stands for an unseen product."""

import os
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from absalab.data.corpora import open_corpus
from absalab.data.example import Example
from absalab.data.readers import read_file
from absalab.inference.pipeline import Pipeline
from analysers.contrasts import contrasts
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


class Mix(NamedTuple):
    train: list[Example]
    dev: list[Example]


def english() -> Mix:
    train = [
        *_semeval() * 2,
        *some(train_split("mams/atsa"), 1500),
        *train_split(*PRODUCTS, *QUADS, "sample"),
    ]
    return _mix(train, _english_dev())


def finishing() -> Mix:
    """More of SemEval, whose neutral terms the first mix leaves half learnt."""
    others = [*some(train_split(*PRODUCTS), 700), *some(train_split(*QUADS), 1000), *train_split("sample")]
    return _mix([*_semeval() * 2, *_contrasts(150), *others], _english_dev())


def taught_by(teacher: str) -> Mix:
    """The labelled texts, and others with the teacher's answers."""
    texts = [Example.from_text(example.text) for example in untaught()]
    taught = Pipeline.named(teacher).annotate(texts, fast=True)
    labelled = [*_semeval() * 4, *_contrasts(800), *train_split(*PRODUCTS, *QUADS, "sample", "sample")]
    return _mix([*labelled, *taught], _english_dev())


def untaught() -> list[Example]:
    """Short product reviews, and sentences on laptops and restaurants, whose own labels are not used."""
    folder = Path(os.environ["ABSALAB_DATA"], "dmaste", "unlabelled")
    reviews = [example for file in sorted(folder.glob("*.txt")) for example in read_file(file).examples]
    short = trainable(example for example in reviews if len(example.words) <= 50)
    return [*some(short, 4000), *train_split("acos/laptop"), *some(train_split("mams/atsa"), 2500)]


def multilingual() -> Mix:
    """Only its English texts have opinion words."""
    translated = list(chain.from_iterable(map(_in_every_language, TRANSLATED)))
    with_opinions = [
        *some(train_split(*PRODUCTS), 1200),
        *some(train_split(*QUADS), 3000),
        *train_split(*TRIPLETS[2:]),
    ]
    dev = _dev(tuple(f"m-absa/hotel/{language}" for language in LANGUAGES), 150)
    return _mix(translated + with_opinions, dev)


def _semeval() -> list[Example]:
    return with_opinions_from(train_split(*SEMEVAL), train_split(*TRIPLETS))


def _contrasts(each: int) -> list[Example]:
    sources = (_semeval(), train_split(*QUADS), train_split("sample"))
    return [example for source in sources for example in contrasts(source, each)]


def _english_dev() -> list[Example]:
    return _dev(SEMEVAL, 200) + _dev(PRODUCTS, 60)


def _in_every_language(domain: str) -> list[Example]:
    """A line is the same sentence in every language, so one that is held out in English is in all."""
    lines = {example.id for example in train_split(f"{domain}/en")}
    examples = (open_corpus(f"{domain}/{language}").examples("train") for language in LANGUAGES)
    return trainable(example for example in chain.from_iterable(examples) if example.id in lines)


def _dev(names: tuple[str, ...], each: int) -> list[Example]:
    return [example for name in names for example in some(open_corpus(name).examples("dev"), each)]


def _mix(train: list[Example], dev: list[Example]) -> Mix:
    return Mix(list(map(with_prevailing_polarity, train)), list(map(with_prevailing_polarity, dev)))
