"""The three changes of ARTS (Xing et al., 2020), made to any text by rule."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from absalab.analysis.lexicon import EXTRA_ASPECTS, OPINIONS
from absalab.data.example import Example
from absalab.data.words import Span

FLIP, FLIP_OTHERS, ADD = "Flip its opinion", "Flip its neighbours", "Add an opposing aspect"
_OPPOSITE = {"positive": "negative", "negative": "positive"}
_BREAKS = frozenset({",", ";", "and", "but", "yet", "while", "whereas", "although", "though", "however"})
_NEGATIONS = frozenset({"not", "n't", "never"})
_FILLERS = frozenset({"a", "an", "the", "my", "our", "their", "its", "very", "so", "too", "that", "really"})
_STEMS = {"ca": "can", "wo": "will"}  # what "n't" leaves behind

_Changes = dict[Span, str]


class Variant(NamedTuple):
    kind: str
    text: str  # the original, where no rule applies
    expected: str | None  # what a robust model answers; None if there can be no such variant
    obstacle: str = ""  # why no rule applies


@dataclass
class _Clause:
    words: range
    aspects: list[range] = field(default_factory=list)
    opinions: list[int] = field(default_factory=list)


def variants(example: Example, aspect: range, others: Sequence[range], polarity: str) -> list[Variant]:
    """`aspect` and `others` are the words of the text's aspects; `polarity` is the truth about `aspect`."""
    clauses = _clauses(example, aspect, others)
    with_aspect = [clause for clause in clauses if aspect in clause.aspects]
    rest = [clause for clause in clauses if clause.aspects and aspect not in clause.aspects]
    unknown = "the lexicon knows none of the words that judge"

    def flipped(kind: str, chosen: list[_Clause], expected: str, obstacle: str) -> Variant:
        changes = _flip(example, clauses, chosen)
        return Variant(kind, _rewritten(example.text, changes), expected, "" if changes else obstacle)

    alone = "no other aspect was found in a clause of its own"
    return [
        flipped(FLIP, with_aspect, _OPPOSITE[polarity], f"{unknown} this aspect")
        if polarity in _OPPOSITE
        else Variant(FLIP, example.text, None, "a neutral opinion has no opposite"),
        flipped(FLIP_OTHERS, rest, polarity, f"{unknown} the other aspects" if rest else alone),
        _with_opposing_aspect(example, aspect, polarity),
    ]


def read_polarity(example: Example, aspect: range, others: Sequence[range]) -> str | None:
    """What the lexicon makes of the aspect's clause, if anything."""
    clause = next(clause for clause in _clauses(example, aspect, others) if aspect in clause.aspects)
    return {1: "positive", -1: "negative"}.get(_sign(example, clause))


def find_again(original: Example, aspect: range, changed: Example) -> range | None:
    """The aspect's words in a changed text. A repeated term's second mention stays the second."""
    term = [form.lower() for form in original.forms[aspect.start : aspect.stop]]

    def mentions(example: Example) -> list[int]:
        forms = [form.lower() for form in example.forms]
        return [n for n, form in enumerate(forms) if form == term[0] and forms[n : n + len(term)] == term]

    found = mentions(changed)[: mentions(original).index(aspect.start) + 1]
    return range(found[-1], found[-1] + len(term)) if found else None


def _clauses(example: Example, aspect: range, others: Sequence[range]) -> list[_Clause]:
    """Each sentence is cut at commas and conjunctions, and parts that belong together are joined."""
    terms = [aspect, *(other for other in others if other.stop <= aspect.start or aspect.stop <= other.start)]
    starts, inside = {term.start: term for term in terms}, {word for term in terms for word in term}
    forms = ["" if n in inside else form.lower() for n, form in enumerate(example.forms)]
    clauses: list[_Clause] = []
    for sentence in example.sentences:
        cuts = [sentence.start, *(n for n in sentence[1:] if forms[n] in _BREAKS), sentence.stop]
        waiting = False  # for the rest of "the soup and the bread were good", or of "fresh and tasty soup"
        after_term = False  # as in "good soup and bread"
        for part in (range(*ends) for ends in pairwise(cuts)):
            aspects = [starts[n] for n in part if n in starts]
            said = [n for n in part if forms[n] not in _BREAKS]
            only_terms = all(forms[n] in _FILLERS or not forms[n].isalnum() for n in said)
            if part.start == sentence.start or (aspects and not waiting and not (only_terms and after_term)):
                clauses.append(_Clause(part))
                waiting = True
            clause = clauses[-1]
            clause.words = range(clause.words.start, part.stop)
            clause.aspects += aspects
            clause.opinions += [n for n in part if forms[n] in OPINIONS]
            waiting = waiting and (only_terms or not clause.aspects)
            after_term = said[-1] in inside if said else after_term
    return clauses


def _negation(example: Example, opinion: int) -> int | None:
    for word in range(opinion - 1, -1, -1):
        form = example.forms[word].lower()
        if form not in _FILLERS:
            return word if form in _NEGATIONS else None
    return None


def _sign(example: Example, clause: _Clause) -> int:
    total = sum(
        OPINIONS[example.forms[word].lower()].sign * (1 if _negation(example, word) is None else -1)
        for word in clause.opinions
    )
    return (total > 0) - (total < 0)


def _flip(example: Example, clauses: list[_Clause], chosen: list[_Clause]) -> _Changes:
    changes: _Changes = {}
    for word in (word for clause in chosen for word in clause.opinions):
        negation = _negation(example, word)
        changes |= _opposite(example, word) if negation is None else _without(example, negation)
    flipped = {clause.words for clause in chosen if clause.opinions}
    for first, second in pairwise(clauses):  # "good, but slow" must become "bad, and slow"
        joint = second.words.start
        agreed = _sign(example, first) * _sign(example, second)
        one_side = (first.words in flipped) != (second.words in flipped)
        if agreed and one_side and example.forms[joint].lower() in ("and", "but"):
            changes |= _replaced(example, joint, "but" if agreed > 0 else "and")
    return changes


def _opposite(example: Example, word: int) -> _Changes:
    new = OPINIONS[example.forms[word].lower()].opposite
    changes = _replaced(example, word, new)
    if word and example.forms[word - 1].lower() in ("a", "an"):
        changes |= _replaced(example, word - 1, "an" if new[0] in "aeiou" and new[:3] != "use" else "a")
    return changes


def _without(example: Example, negation: int) -> _Changes:
    removed, after = example.words[negation : negation + 2]
    if example.forms[negation].lower() != "n't" or not negation:
        return {Span(removed.start, after.start): ""}
    changes = {Span(example.words[negation - 1].end, removed.end): ""}
    stem = example.forms[negation - 1].lower()
    if stem in _STEMS:
        changes |= _replaced(example, negation - 1, _STEMS[stem])
    return changes


def _replaced(example: Example, word: int, new: str) -> _Changes:
    old = example.forms[word]
    cased = new.capitalize() if old.istitle() else new.upper() if old.isupper() else new
    return {example.words[word]: cased}


def _with_opposing_aspect(example: Example, aspect: range, polarity: str) -> Variant:
    forms = {form.lower().removesuffix("s") for form in example.forms}
    unnamed = [(praise, complaint) for term, praise, complaint in EXTRA_ASPECTS if term not in forms]
    if not unnamed:
        return Variant(
            ADD, example.text, polarity, "the text already names every aspect that the rule can add"
        )
    praise, complaint = unnamed[0]
    sentence = next(sentence for sentence in example.sentences if aspect[-1] in sentence)
    last = max(n for n in sentence if n in aspect or example.forms[n] not in (".", "!", "?", "..."))
    end = example.words[last].end
    joint = "and" if "but" in example.forms[aspect.stop : sentence.stop] else "but"
    added = f", {joint} {praise if polarity == 'negative' else complaint}"
    return Variant(ADD, _rewritten(example.text, {Span(end, end): added}), polarity)


def _rewritten(text: str, changes: _Changes) -> str:
    parts, done = [], 0
    for span in sorted(changes):
        parts += [text[done : span.start], changes[span]]
        done = span.end
    return "".join(parts) + text[done:]
