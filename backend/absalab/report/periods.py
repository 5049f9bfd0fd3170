"""Days gathered into weeks, months, quarters or years."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from absalab.report.dates import Period, month_name

MOST_PERIODS = 160  # three years of weeks; earlier ones form one group
_ENOUGH_PERIODS = 36  # where the user has not chosen: with more, the next longer period is taken
_DAYS_FOR_MONTHS = 120
_FENCE_DAYS = 365  # a date is a stray only if it is at least this far from the middle half
_MONTHS_IN = {Period.MONTH: 1, Period.QUARTER: 3, Period.YEAR: 12}


def periods_of(days: Sequence[date], period: Period | None = None) -> tuple[Period, list[str], np.ndarray]:
    """The period; a label for each, from the first to the last; and the index of each day's label.

    Days far from the rest share a group at either end, so that one mistyped year adds no empty century.
    """
    first, last = _without_strays(days)
    period = period or _fitting(days, first, last)
    high = _number(last, period)
    low = max(_number(first, period), high - MOST_PERIODS + 1)
    numbers = np.array([_number(day, period) for day in days]).clip(low - 1, high + 1)
    labels = [_label(number, period) for number in range(low, high + 1)]
    before = [f"before {labels[0]}"] if numbers.min() < low else []
    after = [f"after {labels[-1]}"] if numbers.max() > high else []
    return period, [*before, *labels, *after], numbers - low + len(before)


def is_open_ended(label: str) -> bool:
    return label.startswith(("before ", "after "))


def _without_strays(days: Sequence[date]) -> tuple[date, date]:
    """The first and the last day within Tukey's outer fences."""
    ordinals = np.array([day.toordinal() for day in days])
    lower, upper = np.quantile(ordinals, [0.25, 0.75], method="nearest")
    reach = max(3 * (upper - lower), _FENCE_DAYS)
    inside = ordinals[(lower - reach <= ordinals) & (ordinals <= upper + reach)]
    return date.fromordinal(inside.min()), date.fromordinal(inside.max())


def _fitting(days: Sequence[date], first: date, last: date) -> Period:
    names_days = any(day.day > 1 for day in days)  # "March 2025" is read as its first day
    if names_days and (last - first).days < _DAYS_FOR_MONTHS:
        return Period.WEEK
    few = (
        period for period in _MONTHS_IN if _number(last, period) - _number(first, period) < _ENOUGH_PERIODS
    )
    return next(few, Period.YEAR)


def _number(day: date, period: Period) -> int:
    if period is Period.WEEK:
        return (day.toordinal() - 1) // 7  # the first day of year 1 is a Monday
    return (12 * day.year + day.month - 1) // _MONTHS_IN[period]


def _label(number: int, period: Period) -> str:
    """A week goes by its Monday."""
    if period is Period.WEEK:
        monday = date.fromordinal(7 * number + 1)
        return f"{monday.day} {month_name(monday.month)[:3]} {monday.year}"
    year, month = divmod(number * _MONTHS_IN[period], 12)
    part = {Period.MONTH: month_name(month + 1)[:3], Period.QUARTER: f"Q{month // 3 + 1}"}.get(period, "")
    return f"{part} {year}".strip()
