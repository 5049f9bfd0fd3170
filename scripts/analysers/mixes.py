"""What each analyser learns from. `dmaste/beauty` is in no mix, so it stands for an unseen product."""

import os
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from absalab.data.corpora import open_corpus
from absalab.data.example import Example
from absalab.data.readers import read_file
from absalab.inference.pipeline import Pipeline
from analysers.contrasts import contrasts
from analysers.mixing import (
    opening,
    some,
    train_split,
    trainable,
    with_opinions_from,
    with_prevailing_polarity,
    without_pronoun_terms,
)

SEMEVAL = ("semeval/2014/laptop", "semeval/2014/restaurant")
TRIPLETS = (
    "aste-v2/16res",
    "aste-v2/15res",
    "aste-v2/14res",
    "aste-v2/14lap",
)  # of two copies, the later counts
NEAR_SEMEVAL = ("acos/laptop", "mams/atsa", "mams/acsa", "semeval/2016")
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
    unlabelled = [*some(_short_reviews(), 4000), *train_split("acos/laptop")]
    taught = _answers(teacher, [*unlabelled, *some(train_split("mams/atsa"), 2500)])
    labelled = [*_semeval() * 4, *_contrasts(800), *train_split(*PRODUCTS, *QUADS, "sample", "sample")]
    return _mix([*labelled, *taught], _english_dev())


def in_semevals_convention() -> Mix:
    """More text on laptops and restaurants, so that the model learns where SemEval's rule holds."""
    like_semeval = [*_semeval() * 3, *some(_marked_like_semeval(), 5000), *_contrasts(150)]
    others = [*some(train_split(*PRODUCTS), 2200), *some(train_split(*QUADS), 2500), *train_split("sample")]
    return _mix([*like_semeval, *others], _english_dev())


def taught_by_two(teacher: str) -> Mix:
    """`semeval-large` marks the terms on laptops and restaurants, and the teacher all the rest."""
    marked = _marked_like_semeval()
    with_opinions = with_opinions_from(marked, _answers(teacher, marked))
    products = _answers(teacher, some(_short_reviews(), 10_000))
    labelled = [*_semeval() * 3, *_contrasts(800), *train_split(*PRODUCTS, *QUADS, "sample", "sample")]
    return _mix([*labelled, *with_opinions * 2, *products], _english_dev())


def review_corpora() -> Mix:
    """Labelled texts alone, with many contrasts, and with no pronoun as a term."""
    others = [*some(train_split(*PRODUCTS), 1000), *some(train_split(*QUADS), 1500), *train_split("sample")]
    return _mix(_without_pronouns([*_semeval(), *_contrasts(400), *others]), _english_dev())


def closing(teacher: str) -> Mix:
    """The two teachers' answers once more, now with more contrasts and with no pronoun as a term."""
    return _mix(_without_pronouns([*taught_by_two(teacher).train, *_contrasts(800)]), _english_dev())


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


def _answers(run: str, examples: list[Example]) -> list[Example]:
    """The examples' own labels are not used."""
    texts = [Example.from_text(example.text) for example in examples]
    return Pipeline.named(run).annotate(texts, fast=True)


def _short_reviews() -> list[Example]:
    folder = Path(os.environ["ABSALAB_DATA"], "dmaste", "unlabelled")
    reviews = [example for file in sorted(folder.glob("*.txt")) for example in read_file(file).examples]
    return trainable(example for example in reviews if len(example.words) <= 50)


@cache
def _marked_like_semeval() -> list[Example]:
    """Other sentences on laptops and restaurants, with the terms that `semeval-large` finds in them."""
    labelled = {opening(example) for example in _semeval()}
    texts = {opening(example): example for example in train_split(*NEAR_SEMEVAL)}
    return _answers("semeval-large", [example for key, example in texts.items() if key not in labelled])


def _without_pronouns(examples: list[Example]) -> list[Example]:
    """It adds the texts of `memd/clothing` that had such a term, since they are what teaches the rule."""
    clothing = train_split("memd/clothing")
    had_pronouns = [example for example in clothing if without_pronoun_terms(example) != example]
    return list(map(without_pronoun_terms, [*examples, *had_pronouns]))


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
