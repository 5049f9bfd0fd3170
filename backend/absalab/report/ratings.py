"""Ratings as numbers, stars or words, and other numbers as people type them."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import normalize

_WORDS = {  # out of five
    1.0: "terrible, awful, horrible, dire, very bad, very poor, very negative, very dissatisfied, "
    "very unsatisfied, extremely dissatisfied, very unhappy",
    1.5: "bad, negative, no, not recommended, thumbs down, 👎, detractor",
    2.0: "poor, disappointing, below average, dissatisfied, unsatisfied, somewhat dissatisfied, unhappy",
    2.5: "fair, passable, mediocre",
    3.0: "average, ok, okay, fine, neutral, mixed, passive, neither satisfied nor dissatisfied",
    3.5: "pleasant, above average, somewhat satisfied",
    4.0: "good, positive, satisfied, happy, yes, recommended, thumbs up, 👍",
    4.5: "very good, great, fabulous",
    4.75: "superb, wonderful, very satisfied, very happy, very positive, promoter",
    5.0: "excellent, exceptional, outstanding, amazing, perfect, extremely satisfied",
}
_STARS_OF_WORD = {word: stars for stars, words in _WORDS.items() for word in words.split(", ")}
_SPELT = re.compile(r"\b(one|two|three|four|five)\b")
_DIGITS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5"}
_SYMBOLS = re.compile(r"(?P<full>[★⭐🌟*]*)(?P<half>½?)(?P<empty>[☆✩]*)")
_SCORE = re.compile(
    r"(?:rated|rating|score)?:? ?(?P<value>\d{1,3}(?:[.,]\d+)?)[ -]?"
    r"(?P<stars>stars?|sterne?|étoiles?|estrellas?|星|[★⭐*])? ?"
    r"(?:(?:/|out of|of|von|sur|de) ?(?P<top>5|10|100)(?:[.,]0)?\b)?"
    r"(?P<rest>\D*)"
)
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(?P<mark>[,.' ])\d{3}(?:(?P=mark)\d{3})*(?:(?!(?P=mark))[.,]\d+)?")
_TOPS = (5, 10, 100)
_MOST_CHARACTERS = 40


class Rating(NamedTuple):
    value: float
    top: int | None = None  # of its scale, if the cell says
    is_marked: bool = False  # as a rating, by more than a number
    is_word: bool = False


def rating_of(cell: str) -> Rating | None:
    if not 0 < len(cell) <= _MOST_CHARACTERS:
        return None
    symbols = _SYMBOLS.fullmatch(re.sub(r"[\s\ufe0f]", "", cell))
    if symbols and symbols[0]:
        value = len(symbols["full"]) + len(symbols["half"]) / 2
        return Rating(value, len(symbols[0]) if symbols["empty"] else None, True)
    text = " ".join(normalize("NFKC", cell).lower().replace("_", " ").split()).rstrip(".!\ufe0f")
    if text in _STARS_OF_WORD:
        return Rating(_STARS_OF_WORD[text], 5, text not in ("yes", "no"), True)
    score = _SCORE.fullmatch(_SPELT.sub(lambda word: _DIGITS[word[0]], text))
    if score is None:
        return None
    is_marked = bool(score["stars"] or score["top"]) or score["rest"].strip(" -–=:()") in _STARS_OF_WORD
    if score["rest"] and not is_marked:  # such as "3 nights"
        return None
    return Rating(float(score["value"].replace(",", ".")), int(score["top"] or 0) or None, is_marked)


def scale_of(ratings: Sequence[Rating]) -> int:
    """The top that most of them state, or else the lowest usual one that leaves out no more than a few."""
    stated = Counter(rating.top for rating in ratings if rating.top)
    values = sorted(rating.value for rating in ratings if not rating.top)
    if stated.total() > len(values):
        return stated.most_common(1)[0][0]
    if set(values) <= {10, 20, 30, 40, 50} and values[-1] > 10:  # Tripadvisor's bubbles
        return 50
    nearly_highest = values[-1 - len(values) // 100]
    return next((top for top in _TOPS if nearly_highest <= top), _TOPS[-1])


def on_scale(rating: Rating, top: int) -> float | None:
    value = rating.value * top / rating.top if rating.top else rating.value
    return value if value <= top else None


def number_of(cell: str) -> float | None:
    """With a currency or a per cent sign, groups of thousands, or a decimal comma."""
    if len(cell) > _MOST_CHARACTERS:
        return None
    text = normalize("NFKC", cell).replace("−", "-").strip("$€£¥₹% ")
    grouped = _GROUPED.fullmatch(text)
    if grouped and not re.fullmatch(r"-?\d+\.\d+", text):
        text = text.replace(grouped["mark"], "")
    is_plain = re.fullmatch(r"[+-]?\d+(?:[.,]\d+)?(?:e[+-]?\d\d?)?", text)
    return float(text.replace(",", ".")) if is_plain else None
