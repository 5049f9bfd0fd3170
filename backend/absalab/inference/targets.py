"""What an annotator is given beside the text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from absalab.data.example import Aspect, Example
from absalab.data.reviews import Targets
from absalab.errors import AbsaError
from absalab.inference.annotator import Annotator


@dataclass(frozen=True)
class Asking:
    """How texts are put to an annotator. By default it finds their terms, if it can."""

    named_terms: Sequence[str] = ()  # to judge wherever they stand
    given: bool = False  # to judge the terms with which the texts are labelled
    fast: bool = False

    @property
    def gives_terms(self) -> bool:
        return self.given or bool(self.named_terms)

    def targets(self, annotator: Annotator) -> Targets:
        """What to read of a labelled row. It refuses what the annotator cannot be asked."""
        abilities = annotator.abilities
        if self.given and self.named_terms:
            raise AbsaError("Give either --aspect or --given.")
        if not all(term.strip() for term in self.named_terms):
            raise AbsaError("--aspect needs a term.")
        if self.gives_terms and not abilities.answers_for_a_term:
            raise AbsaError(f"{annotator.name} cannot be told a term to judge.")
        return Targets(abilities.needs_terms or self.given, abilities.categories)

    def annotate(self, annotator: Annotator, examples: Sequence[Example]) -> list[Example]:
        if self.named_terms:
            examples = [replace(example, aspects=mentions(example, self.named_terms)) for example in examples]
        return annotator.annotate(examples, self.gives_terms, self.fast)

    def notes(self, judged: set[str]) -> list[str]:
        """Given the `judged_terms` of all the answers."""
        if self.given and not judged:
            return ["No text comes with a term, so --given had none to judge."]
        return [
            f"The term {term!r} is in no text." for term in self.named_terms if _term_key(term) not in judged
        ]


def mentions(example: Example, terms: Sequence[str]) -> tuple[Aspect, ...]:
    """Every place where one of the terms stands as whole words, in any letter case."""
    words = [form.lower() for form in example.forms]
    spans = {
        example.span_of(range(first, first + len(term)))
        for term in filter(None, map(_words_of, terms))
        for first in range(len(words))
        if words[first : first + len(term)] == term
    }
    return tuple(Aspect(*span) for span in sorted(spans))


def judged_terms(answers: Iterable[Example]) -> set[str]:
    return {_term_key(answer.term(aspect)) for answer in answers for aspect in answer.aspects}


def _term_key(term: str) -> str:
    return " ".join(_words_of(term))


def _words_of(term: str) -> list[str]:
    return [form.lower() for form in Example.from_text(term).forms]
