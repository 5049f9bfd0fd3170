"""Putting several corpora together, with one convention and without any sentence that is scored."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from absalab.data.corpora import corpus_names, open_corpus
from absalab.data.example import CONFLICT, Aspect, Example, Opinion
from absalab.data.words import Span

# They have no labels on aspects. Nearly all of yu-jiang is "test", and is drawn from SemEval's train files.
_NOT_HELD_OUT = ("sst", "yu-jiang/")
_PLAIN_CASES = Path(__file__).parents[2] / "benchmarks" / "plain_cases.jsonl"
_OPENING = 80  # letters
_PRONOUNS = ("they", "them", "these")


def opening(example: Example) -> str:
    """Equal for two copies of a text, even if one was cut short or has other escapes further on."""
    return "".join(filter(str.isalnum, example.text.lower()))[:_OPENING]


@cache
def held_out() -> set[str]:
    """The openings of the dev and test texts of every named corpus, and of the plain cases."""
    corpora = [open_corpus(name) for name in corpus_names() if not name.startswith(_NOT_HELD_OUT)]
    splits = [corpus.examples(split) for corpus in corpora for split in set(corpus.splits) - {"train"}]
    splits.append(open_corpus(_PLAIN_CASES).for_scoring())
    return {opening(example) for split in splits for example in split}


def trainable(examples: Iterable[Example]) -> list[Example]:
    return [example for example in examples if example.words and opening(example) not in held_out()]


def train_split(*names: str) -> list[Example]:
    return [example for name in names for example in _train_split(name)]


@cache
def _train_split(name: str) -> list[Example]:
    return trainable(open_corpus(name).examples("train"))


def some(examples: Sequence[Example], count: int) -> list[Example]:
    """Keys are hashes, so the lowest are a fair sample."""
    return sorted(examples, key=lambda example: example.key)[:count]


def with_prevailing_polarity(example: Example) -> Example:
    """A term with opinions on both sides takes the commoner, or else the last: "tasty but cold" is bad."""

    def prevailing(aspect: Aspect) -> Aspect:
        if aspect.polarity != CONFLICT or not aspect.opinions:
            return aspect
        last_first = sorted(aspect.opinions, key=lambda opinion: opinion.words or (0, 0), reverse=True)
        ((polarity, _),) = Counter(opinion.polarity for opinion in last_first).most_common(1)
        return replace(aspect, polarity=polarity)

    return replace(example, aspects=tuple(map(prevailing, example.aspects)))


def without_pronoun_terms(example: Example) -> Example:
    """`memd` marks "them" in "I love them". It tells a reader nothing, so its opinions get no term."""
    pronouns = [aspect for aspect in example.aspects if example.term(aspect).lower() in _PRONOUNS]
    freed = (replace(opinion, aspect=None) for aspect in pronouns for opinion in aspect.all_opinions)
    return replace(
        example,
        aspects=tuple(aspect for aspect in example.aspects if aspect not in pronouns),
        opinions_without_term=(*example.opinions_without_term, *freed),
    )


def with_opinions_from(examples: Iterable[Example], donors: Iterable[Example]) -> list[Example]:
    """Each keeps its own terms, and takes the opinion words of a copy of its text that has them."""
    by_text = {donor.overlap_key: donor for donor in donors}
    return [_borrowing(example, by_text.get(example.overlap_key)) for example in examples]


def _borrowing(example: Example, donor: Example | None) -> Example:
    if donor is None or len(donor.letters) != len(example.letters):
        return example
    opinions: dict[Span | None, list[Opinion]] = {}
    for opinion in donor.opinions:
        moved = replace(opinion, words=_moved(opinion.words, donor, example))
        opinions.setdefault(_moved(opinion.aspect, donor, example), []).append(moved)
    terms = {_moved(aspect.span, example, example): aspect for aspect in example.aspects}
    if not opinions.keys() <= terms.keys():
        return example
    aspects = [replace(aspect, opinions=tuple(opinions.get(span, ()))) for span, aspect in terms.items()]
    return replace(example, aspects=tuple(aspects))


def _moved(span: Span | None, source: Example, target: Example) -> Span | None:
    """From the first to the last of the same letters, in the other copy."""
    if span is None:
        return None
    first, stop = (bisect_left(source.letters, edge) for edge in span)
    letters = target.letters
    return Span(letters[first], letters[stop - 1] + 1) if first < stop else None
