"""Dates as spreadsheets and review sites write them. The day counts as written, in whatever time zone."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple
from unicodedata import combining, normalize

from absalab.data.receipt import quoted
from absalab.errors import AbsaError

_MONTHS = (  # in English, German, French and Spanish, without accents
    "january januar janvier enero",
    "february februar fevrier febrero",
    "march marz mrz mars marzo",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio",
    "august aout agosto",
    "september septembre septiembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember decembre diciembre",
)
_MOST_CHARACTERS = 80  # Amazon writes "Reviewed in the United Kingdom on 3 March 2025"
_TIME = re.compile(r"(?:t|\b)\d{1,2}[:h]\d\d(?::\d\d(?:[.,]\d+)?)?\s*(?:[ap]\.?m\b\.?)?\s*(?:z|gmt|utc)?")
_OFFSET = re.compile(r"(?<=@)\s*[+-]\d\d?(?::?\d\d)?")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_WHOLE_NUMBERS = re.compile(r"\d{1,4}(?:\s*[-/.,\s年月]\s*\d{1,4}){1,2}")
_EXCEL_EPOCH, _UNIX_EPOCH = date(1899, 12, 30), date(1970, 1, 1)
_FIRST_DAY, _LAST_DAY = date(1995, 1, 1), date(2049, 12, 31)  # of a date that is given as one number
_CENTURY_PIVOT = 69  # as in POSIX: 68 is 2068, and 69 is 1969
_DECISIVE = 20  # times as many dates must need one order as need the other


class Period(StrEnum):
    WEEK = "week"
    MONTH = "month"
    QUARTER = "quarter"
    YEAR = "year"


class Order(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"
    YEAR_FIRST = "year-first"


Readings = dict[Order | None, date]  # the key is None where a cell can be read in only one way


class UnclearDates(AbsaError):
    def __init__(self, column: str, example: str, readings: dict[Order, date]) -> None:
        self.readings = readings
        self.question = f"Which date is {quoted(example)}, in the column {quoted(column)}?"
        flags = ", or ".join(f"--dates {order} for {in_words(day)}" for order, day in readings.items())
        super().__init__(f"{self.question} Give {flags}.")


class Dates(NamedTuple):
    days: list[date | None]  # for each cell
    notes: list[str]  # on how they were read


def in_words(day: date) -> str:
    return f"{day.day} {month_name(day.month)} {day.year}"


def month_name(month: int) -> str:
    """In English, whatever the locale."""
    return _MONTHS[month - 1].split()[0].title()


@lru_cache(maxsize=1024)
def month_of(word: str) -> int | None:
    """From a month's name, or its first three letters or more."""
    plain = "".join(letter for letter in normalize("NFKD", word.lower()) if not combining(letter))
    months = [
        month
        for month, names in enumerate(_MONTHS, 1)
        if len(plain) >= 3 and any(name.startswith(plain) for name in names.split())
    ]
    return months[0] if len(months) == 1 else None


def is_date(cell: str) -> bool:
    return bool(_readings(cell))


def is_number(cell: str) -> bool:
    """Such a cell may be a count of days or seconds, or just as well a price."""
    return bool(_NUMBER.fullmatch(cell))


def read_dates(column: str, cells: Sequence[str], order: Order | None = None) -> Dates:
    """`order` counts only where the cells leave it open. Without it, that raises `UnclearDates`."""
    readings = {cell: _readings(cell) for cell in dict.fromkeys(cells)}
    numeric = {cell: ways for cell, ways in readings.items() if ways and None not in ways}
    chosen = _order_of(column, numeric, order)
    days = {cell: ways.get(chosen, next(iter(ways.values()), None)) for cell, ways in readings.items()}
    return Dates([days[cell] for cell in cells], list(_notes(readings, numeric, chosen)))


def _order_of(column: str, numeric: dict[str, Readings], given: Order | None) -> Order | None:
    """None if it makes no difference."""
    orders = _possible_orders(numeric)
    if len(orders) == 1:
        return orders[0]
    if given in orders:
        return given
    for cell, ways in numeric.items():
        readings = {order: ways[order] for order in orders if order in ways}
        if len(set(readings.values())) > 1:
            raise UnclearDates(column, cell, readings)
    return None


def _possible_orders(numeric: dict[str, Readings]) -> list[Order]:
    misfits = Counter(order for ways in numeric.values() for order in Order if order not in ways)
    # 14/03/25 could nearly always begin with its year. That is likely only if it gives fewer years.
    years = {order: {ways[order].year for ways in numeric.values() if order in ways} for order in Order}
    last_years = years[Order.DAY_FIRST] | years[Order.MONTH_FIRST]
    may_be_year_first = 0 < len(years[Order.YEAR_FIRST]) < len(last_years)
    orders = [order for order in Order if order is not Order.YEAR_FIRST or may_be_year_first]
    fewest = min(misfits[order] for order in orders)
    return [order for order in orders if misfits[order] <= _DECISIVE * fewest]


def _notes(readings: dict[str, Readings], numeric: dict[str, Readings], order: Order | None) -> Iterable[str]:
    doubtful = [cell for cell, ways in numeric.items() if order in ways and len(set(ways.values())) > 1]
    if doubtful:
        yield f"A date such as {doubtful[0]} is read as {in_words(numeric[doubtful[0]][order])}."
    numbers = [cell for cell, ways in readings.items() if None in ways and is_number(cell)]
    if numbers:
        yield f"A number such as {numbers[0]} is read as a date, {in_words(readings[numbers[0]][None])}."
    converted = [ways[None] for ways in readings.values() if None in ways]
    is_half_converted = min(len(converted), len(numeric)) >= 10 and not doubtful
    if is_half_converted and max(day.day for day in converted) <= 12:
        yield (
            "The dates up to the 12th of a month are stored differently from the later ones. "
            "Excel does that when it mistakes day for month, so check them in the file."
        )


def _readings(cell: str) -> Readings:
    if len(cell) > _MOST_CHARACTERS:
        return {}
    text = _OFFSET.sub("", _TIME.sub("@", normalize("NFKC", cell).lower()))
    numbers = re.findall(r"\d+", text)
    months = [month for word in re.findall(r"[^\W\d_]+", text) if (month := month_of(word))]
    ways: dict[Order | None, date | None] = {}
    if months:
        ways = {None: _with_month_name(months[-1], numbers, text)}  # the last, since "mar." is a weekday too
    elif is_number(cell) and (day := _from_number(cell)):
        ways = {None: day}
    elif (found := _WHOLE_NUMBERS.search(text)) and _is_whole(found[0], text, numbers):
        ways = _from_parts(numbers, found[0])
    return {order: day for order, day in ways.items() if day}


def _is_whole(found: str, text: str, numbers: list[str]) -> bool:
    """Whether the cell has no other number, and nothing such as a unit glued to this one."""
    return re.findall(r"\d+", found) == numbers and not re.search(r"[$€£%]|\d[a-z]|[a-z]-?\d", text)


def _with_month_name(month: int, numbers: list[str], text: str) -> date | None:
    if len(numbers) == 1:  # "March 2025", or Excel's "Mar-25"; but "March 25" has no year
        is_year = len(numbers[0]) == 4 or re.search(r"[^\W\d][-/]\d\d\b|['’]\d\d\b", text)
        return _date(numbers[0], month, 1) if is_year else None
    if len(numbers) != 2:
        return None
    day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
    return _date(year, month, day)


def _from_parts(numbers: list[str], text: str) -> dict[Order | None, date | None]:
    if len(numbers) == 2:
        year, month = sorted(numbers, key=len, reverse=True)
        is_decimal = len(month) == 1 and is_number(text)
        return {None: _date(year, month, 1)} if len(year) == 4 and not is_decimal else {}
    first, second, third = numbers
    if len(first) == 4:
        return {None: _date(first, second, third)}
    return {
        Order.DAY_FIRST: _date(third, second, first),
        Order.MONTH_FIRST: _date(third, first, second),
        Order.YEAR_FIRST: _date(first, second, third),
    }


def _from_number(cell: str) -> date | None:
    """20250301, Excel's days since 1900, or Unix's seconds or milliseconds since 1970."""
    digits = re.split("[.,]", cell)[0]
    day = None
    if len(digits) in (6, 8):
        day = _date(digits[:4], digits[4:6], digits[6:] or 1)
    elif len(digits) == 5:
        day = _EXCEL_EPOCH + timedelta(int(digits))
    elif len(digits) in (9, 10, 12, 13):
        day = _UNIX_EPOCH + timedelta(seconds=int(digits[:-3] if len(digits) > 10 else digits))
    return day if day and _FIRST_DAY <= day <= _LAST_DAY else None


def _date(year: str, month: int | str, day: int | str) -> date | None:
    if len(year) not in (2, 4) or max(len(str(month)), len(str(day))) > 2:
        return None
    century = 0 if len(year) == 4 else 2000 if int(year) < _CENTURY_PIVOT else 1900
    try:
        found = date(century + int(year), int(month), int(day))
    except ValueError:
        return None
    # Databases write 1900-01-01, 1970-01-01 or 9999-12-31 where they have no date.
    return found if _UNIX_EPOCH < found < date(2100, 1, 1) else None
