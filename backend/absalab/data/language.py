"""Whether texts are in English."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import regex

_SAMPLE, _CHARACTERS = 40, 1000  # texts that are looked at, and how much of each
_SHARE = 0.1  # of those; fewer may be English that is full of foreign dishes and names
_UNLIKELY, _ODDS = 0.01, 20  # a word or two leaves every language unlikely, so another must also be far ahead


def has_other_language(texts: Sequence[str]) -> bool:
    worded = [text for text in texts if any(map(str.isalpha, text))]
    sample = worded[:: -(-len(worded) // _SAMPLE) or 1]
    return sum(map(_is_other_language, sample)) >= max(_SHARE * len(sample), 1)


def _is_other_language(text: str) -> bool:
    without_emoji = regex.sub(r"[\p{S}\p{C}]", " ", text[:_CHARACTERS])
    chances = dict(_identifier().rank(without_emoji))
    return bool(chances["en"] < min(_UNLIKELY, max(chances.values()) / _ODDS))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
