"""Reviews sorted into groups by a column: of dates, ratings, other numbers or names."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from unicodedata import normalize

import numpy as np

from absalab.data.receipt import counted, quoted
from absalab.errors import AbsaError
from absalab.report import dates, ratings
from absalab.report.dates import Order, Period
from absalab.report.periods import is_open_ended, periods_of
from absalab.report.sheet import Sheet

NO_GROUP = -1
MOST_GROUPS = 24  # of names; the rarest share the last
_MOST_VALUES, _BANDS = 12, 5  # a number with more different values is cut into bands
_SAMPLE = 500  # cells by which a column's kind is told
_MOSTLY = 0.7  # of them must be of that kind
_DATE_NAME = re.compile(r"date|datum|fecha|time|month|when|created|posted|submitted|published|日期", re.I)
_RATING_NAME = re.compile(
    r"\brat(?:ing|ed)|\bstars?\b|(?:stars|rating)$|score|overall|satisf|recommend|\b(?:nps|csat|note)\b"
    r"|bewertung|sterne|étoiles|estrellas|puntuaci|评分",
    re.I,
)
_NO_RATING_NAME = re.compile(r"count\b|number of|votes|helpful|average|\b(?:avg|mean)\b", re.I)
_CODE_NAME = re.compile(
    r"\b(?:id|no|nr|code|zip|postcode|sku|branch|store|shop|room)\b(?:\W*number)?\W*$", re.I
)
_AMOUNT_NAME = re.compile(
    r"price|amount|total|cost|spend|salary|income|revenue|mile|\bkm\b|number|count", re.I
)


class Kind(StrEnum):
    DATE = "date"
    RATING = "rating"
    NUMBER = "number"
    NAME = "name"


@dataclass(frozen=True)
class Grouping:
    column: str
    kind: Kind
    labels: Sequence[str]  # of the groups, in their order
    groups: np.ndarray  # for each review an index of `labels`, or NO_GROUP
    notes: Sequence[str] = ()  # how the cells were read, and how many could not be
    period: Period | None = None  # for dates
    marks: np.ndarray = field(default_factory=lambda: np.empty(0))  # each review's rating over the highest

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.groups[self.groups != NO_GROUP], minlength=len(self.labels))

    @property
    def title(self) -> str:
        if self.period is None:
            return f"By {self.column}"
        return f"By {self.period}" if self.column.lower() == "date" else f"By {self.period} ({self.column})"

    def name_of(self, group: int) -> str:
        """For a sentence."""
        label = self.labels[group]
        return f"the week of {label}" if self.period is Period.WEEK and not is_open_ended(label) else label


def group_by(sheet: Sheet, name: str, period: Period | None = None, order: Order | None = None) -> Grouping:
    """`period` and `order` are for a column of dates."""
    column = sheet.column_named(name)
    cells = sheet.columns[column]
    match kind_of(column, cells):
        case Kind.DATE:
            grouping = _by_date(column, cells, period, order)
        case Kind.RATING:
            grouping = _by_rating(column, cells)
        case Kind.NUMBER:
            grouping = _by_number(column, cells)
        case Kind.NAME:
            grouping = _by_name(column, cells)
        case _:
            raise AbsaError(f"The column {quoted(column)} {_why_no_groups(column, cells)}.")
    return replace(grouping, notes=(*_left_out(grouping, cells), *grouping.notes))


def column_kinds(sheet: Sheet) -> dict[str, Kind]:
    """Of the columns that part the reviews into groups."""
    kinds = {
        name: kind_of(name, cells) for name, cells in sheet.columns.items() if len(set(cells) - {""}) > 1
    }
    return {name: kind for name, kind in kinds.items() if kind}


def usual_columns(kinds: dict[str, Kind]) -> list[str]:
    """Where the user has chosen none: the first of dates, and the first of ratings."""
    firsts = {kind: name for name, kind in reversed(kinds.items())}
    return [firsts[kind] for kind in (Kind.DATE, Kind.RATING) if kind in firsts]


def rating_in(sheet: Sheet) -> Grouping | None:
    """By the first column of ratings."""
    rated = (name for name, cells in sheet.columns.items() if kind_of(name, cells) is Kind.RATING)
    return next((group_by(sheet, name) for name in rated), None)


def kind_of(column: str, cells: Sequence[str]) -> Kind | None:
    filled = list(filter(None, cells))
    if not filled:
        return None
    sample = filled[:: len(filled) // _SAMPLE + 1]
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", column)
    if _holds_dates(name, sample):
        return Kind.DATE
    if _holds_ratings(name, sample):
        return Kind.RATING
    is_code = _CODE_NAME.search(name) or any(re.match(r"0\d", cell) for cell in sample)
    if not is_code and _mostly(sample, lambda cell: ratings.number_of(cell) is not None):
        return Kind.NUMBER
    return Kind.NAME if len(set(filled)) <= max(MOST_GROUPS, len(filled) / 2) else None


def _why_no_groups(column: str, cells: Sequence[str]) -> str:
    if not any(cells):
        return "is empty"
    if _DATE_NAME.search(column):
        unread = next(cell for cell in cells if cell and not dates.is_date(cell))
        return f"has cells such as {quoted(unread)}, which are not read as dates. Write them as 2025-03-31"
    return "has a different value in most rows, so it makes no groups"


def _mostly(sample: Sequence[str], test: Callable[[str], object]) -> bool:
    return sum(bool(test(cell)) for cell in sample) >= _MOSTLY * len(sample)


def _holds_dates(name: str, sample: Sequence[str]) -> bool:
    if _DATE_NAME.search(name):
        return 2 * sum(map(dates.is_date, sample)) >= len(sample)
    if all(map(dates.is_number, sample)):
        return not (_CODE_NAME.search(name) or _AMOUNT_NAME.search(name)) and all(map(dates.is_date, sample))
    return _mostly(sample, dates.is_date)


def _holds_ratings(name: str, sample: Sequence[str]) -> bool:
    rated = {cell: ratings.rating_of(cell) for cell in sample}
    found = [rating for rating in rated.values() if rating]
    if not _mostly(sample, rated.get) or max(rating.value for rating in found) <= 1:  # 0 and 1 are no stars
        return False
    is_marked = 2 * sum(rating.is_marked for rating in found) > len(found)
    is_named = bool(_RATING_NAME.search(name)) and not _NO_RATING_NAME.search(name)
    return is_marked or (is_named and _mostly(sample, lambda cell: (ratings.number_of(cell) or 0) <= 100))


def _by_date(column: str, cells: Sequence[str], period: Period | None, order: Order | None) -> Grouping:
    days, notes = dates.read_dates(column, cells, order)
    period, labels, places = periods_of([day for day in days if day], period)
    groups = np.full(len(cells), NO_GROUP)
    groups[[day is not None for day in days]] = places
    return Grouping(column, Kind.DATE, labels, groups, notes, period)


def _by_rating(column: str, cells: Sequence[str]) -> Grouping:
    found = {cell: rating for cell in dict.fromkeys(cells) if (rating := ratings.rating_of(cell))}
    top = ratings.scale_of([found[cell] for cell in cells if cell in found])
    scaled = {cell: ratings.on_scale(rating, top) for cell, rating in found.items()}
    values = np.array([scaled.get(cell) for cell in cells], float)
    if all(rating.is_word for rating in found.values()):
        grouping = _by_name(column, [cell if cell in found else "" for cell in cells], scaled.get)
    else:
        step = 1 if top <= 10 else 10
        has_many = len(np.unique(values)) > _MOST_VALUES
        labels, groups = _ranges(values, values // step if has_many else values, "{:.3g}".format)
        unit = " ★" if top == 5 else f" / {top}"
        notes = [] if top == 5 else [f"Ratings are read as out of {top}."]
        grouping = Grouping(column, Kind.RATING, [label + unit for label in labels], groups, notes)
    return replace(grouping, kind=Kind.RATING, marks=values / top)


def _by_number(column: str, cells: Sequence[str]) -> Grouping:
    numbers = {cell: ratings.number_of(cell) for cell in dict.fromkeys(cells)}
    spelt = {number: cell for cell, number in reversed(numbers.items())}
    values = np.array([numbers[cell] for cell in cells], float)

    def label(value: float) -> str:
        return min(spelt[value], f"{value:.6g}", key=len) if len(spelt[value]) > 12 else spelt[value]

    if len(spelt.keys() - {None}) <= _MOST_VALUES:
        return Grouping(column, Kind.NUMBER, *_ranges(values, values, label))
    edges = np.nanquantile(values, np.arange(1, _BANDS) / _BANDS, method="lower")
    bands = np.where(np.isnan(values), np.nan, np.searchsorted(edges, values))
    note = "The numbers are cut into bands with about as many reviews each."
    return Grouping(column, Kind.NUMBER, *_ranges(values, bands, label), [note])


def _ranges(
    values: np.ndarray, bands: np.ndarray, label: Callable[[float], str]
) -> tuple[list[str], np.ndarray]:
    """A group for each band, named after its lowest and highest value."""
    labels, groups = [], np.full(len(values), NO_GROUP)
    for group, band in enumerate(np.unique(bands[~np.isnan(bands)])):
        groups[bands == band] = group
        inside = values[bands == band]
        labels.append(" to ".join(dict.fromkeys([label(inside.min()), label(inside.max())])))
    return labels, groups


def _by_name(
    column: str, cells: Sequence[str], rank: Callable[[str], float | None] | None = None
) -> Grouping:
    """Each group is named by its commonest spelling. The largest comes first, unless they have a `rank`."""
    spellings = Counter(filter(None, cells))
    keys = {cell: normalize("NFKC", cell).casefold().replace(" ", "") for cell in spellings}
    label_of = {keys[cell]: cell for cell, _ in reversed(spellings.most_common())}
    sizes = Counter(label_of[keys[cell]] for cell in cells if cell)
    labels = [label for label, _ in sizes.most_common()]
    ranks = {label: (rank or dates.month_of)(label) or 0 for label in labels}
    if all(ranks.values()):
        labels.sort(key=ranks.__getitem__)
    places = {label: min(place, MOST_GROUPS - 1) for place, label in enumerate(labels)}
    groups = np.array([places[label_of[keys[cell]]] if cell else NO_GROUP for cell in cells])
    if len(labels) <= MOST_GROUPS:
        return Grouping(column, Kind.NAME, labels, groups)
    others = len(labels) - MOST_GROUPS + 1
    note = f"The column has {len(labels):,} different values, so the {others:,} rarest form one group."
    return Grouping(column, Kind.NAME, [*labels[: MOST_GROUPS - 1], f"{others:,} others"], groups, [note])


def _left_out(grouping: Grouping, cells: Sequence[str]) -> list[str]:
    left = [cell for cell, group in zip(cells, grouping.groups.tolist(), strict=True) if group == NO_GROUP]
    if not left:
        return []
    noun = "value" if grouping.kind is Kind.NAME else grouping.kind
    has, is_ = ("has", "is") if len(left) == 1 else ("have", "are")
    note = f"{counted(len(left), 'reviews')} {has} no {noun}, and {is_} counted only in the totals."
    if unread := list(filter(None, left)):
        note += f" In {len(unread):,} of them the cell could not be read as one, such as {quoted(unread[0])}."
    return [note]
