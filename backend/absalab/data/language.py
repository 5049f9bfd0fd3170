"""Whether texts are in English."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import regex

from absalab.cache import Files, cached, entry_name

_SAMPLE, _CHARACTERS = 40, 1000  # texts that are looked at, and how much of each
_SHARE = 0.1  # of those; fewer may be English that is full of foreign dishes and names
_UNLIKELY, _ODDS = 0.01, 20  # a word or two leaves every language unlikely, so another must also be far ahead
_ARRAYS = ("weights.npy", "priors.npy", "languages.npy", "moves.npy", "rows.npy", "features.npy")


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
    """py3langid takes over a second to unpack its model, so the cache keeps that unpacked."""
    return cached(entry_name("languages", [version("py3langid")]), _unpacked_model, _load_identifier)


def _unpacked_model() -> dict[str, bytes]:
    from py3langid.langid import MODEL_DIR, MODEL_FILE
    from py3langid.modelio import load_model

    files = {}
    for name, values in zip(_ARRAYS, load_model(MODEL_DIR / MODEL_FILE), strict=True):
        file = BytesIO()
        np.save(file, np.asarray(values))
        files[name] = file.getvalue()
    return files


def _load_identifier(files: Files) -> Any:
    from py3langid.langid import LanguageIdentifier

    weights, priors, languages, moves, rows, features = (_array(files[name]) for name in _ARRAYS)
    return LanguageIdentifier(
        weights, priors, languages.tolist(), moves.data, features.data, norm_probs=True, tk_row=rows.data
    )


def _array(file: Path | bytes) -> np.ndarray:
    return np.asarray(np.load(file, mmap_mode="r") if isinstance(file, Path) else np.load(BytesIO(file)))
