"""`text####word=TAG …` and `stars #### text`."""

import re
from collections.abc import Iterator, Sequence

from absalab.data.draft import Draft
from absalab.data.formats.tags import TAG, add_tagged, runs
from absalab.data.source import Source
from absalab.data.spans import align_tokens, join_tokens
from absalab.data.words import Span
from absalab.errors import AbsaError

_RATED = re.compile(r"([1-5])(?:\.0)?\s*####\s*(.*)")


def is_tagged(source: Source) -> bool:
    return source.mostly(
        lambda line: "####" in line and "=" in line and TAG.fullmatch(line.rpartition("=")[2])
    )


def read_tagged(source: Source) -> Iterator[Draft]:
    for number, line in source.lines():
        with source.receipt.record(number):
            text, labels, *_ = hashed_fields(line)
            pairs = [item.rpartition("=") for item in labels.split()]
            if not pairs or not all(token for token, _, _ in pairs):
                raise AbsaError("Each item after #### must be word=TAG.")
            tokens = [token for token, _, _ in pairs]
            tagged = list(runs([tag for _, _, tag in pairs]))
            draft = Draft(number, text, exhaustive=True)
            aligned = align_tokens(text, tokens)
            spans = [_cover(aligned, tokens, run.tokens) for run in tagged]
            if None in spans:
                joined, places = join_tokens(tokens)
                draft = Draft(number, joined, exhaustive=True)
                draft.repair("A tagged term is not in the text, so the tokens were read as the text.")
                spans = [_cover(places, tokens, run.tokens) for run in tagged]
            for run, span in zip(tagged, filter(None, spans), strict=True):
                add_tagged(draft, span, run.name, source.mapping)
            yield draft


def is_rated(source: Source) -> bool:
    return source.mostly(_RATED.fullmatch)


def read_rated(source: Source) -> Iterator[Draft]:
    """The stars are a column of the user's: they are no label of any aspect."""
    for number, line in source.lines():
        with source.receipt.record(number):
            rated = _RATED.fullmatch(line)
            if rated is None:
                raise AbsaError("The line does not begin with its stars and ####.")
            yield Draft(number, rated[2], extra={"stars": int(rated[1])})


def _cover(spans: Sequence[Span | None], tokens: list[str], indices: range) -> Span | None:
    """From the first to the last of these tokens, if the text lacks none of them but punctuation."""
    found = [span for index in indices if (span := spans[index])]
    lost = any(not spans[index] and any(map(str.isalnum, tokens[index])) for index in indices)
    return Span(found[0].start, found[-1].end) if found and not lost else None


def hashed_fields(line: str) -> list[str]:
    """The text, then each field of labels: some files give aspect tags, opinion tags and triplets."""
    # A run of four that follows the text's own hashes divides, unless they are repeated among the tokens.
    dividers = [match.end() for match in re.finditer(r"(?<!#)#{4,}+(?!=)", line)]
    if not dividers:
        raise AbsaError("The line has no ####.")
    fields: list[str] = []
    stop = len(line)
    for end in reversed(dividers):
        if fields and not all(map(_is_tagged_word, line[end:stop].split())):
            break
        fields.append(line[end:stop].strip())
        stop = end - 4
    return [line[:stop].strip(), *reversed(fields)]


def _is_tagged_word(item: str) -> bool:
    word, _, tag = item.rpartition("=")
    return bool(word and TAG.fullmatch(tag))
