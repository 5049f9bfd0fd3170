"""Cells as users have them."""

from datetime import date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from absalab.report.dates import Order, Period, UnclearDates, is_date, read_dates
from absalab.report.periods import MOST_PERIODS, periods_of
from absalab.report.ratings import number_of, rating_of

DAYS = st.dates(date(1996, 1, 1), date(2048, 12, 31))
PLAIN_FORMATS = (
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%Y年%m月%d日", "%Y-%m-%d 23:59:01", "%Y-%m-%dT23:30:00Z",
    "%Y-%m-%dT00:10:00.123456+05:30", "%Y-%m-%d 23:30:00 -0800", "%Y-%m-%d 10:00 UTC+2", "%d %B %Y",
    "%B %d, %Y", "%b. %d %Y 9:05 PM", "%d-%b-%y", "%d%b%Y", "%A, %dth of %B %Y",
    "%a, %d %b %Y 10:00:00 GMT", "%a %b %d 10:00:00 +0000 %Y", "Reviewed in the United States on %B %d, %Y",
)  # fmt: skip


@given(DAYS)
def test_a_date_is_read_however_it_is_written(day):
    serial = (day - date(1899, 12, 30)).days
    seconds = (day - date(1970, 1, 1)).days * 86_400 + 5000
    cells = [*map(day.strftime, PLAIN_FORMATS), str(serial), f"{serial}.75", str(seconds), f"{seconds}000"]
    assert dict(zip(cells, read_dates("when", cells).days, strict=True)) == dict.fromkeys(cells, day)


@pytest.mark.parametrize(
    ("cell", "day"),
    [
        ("3. März 2025", date(2025, 3, 3)),
        ("mar. 4 févr. 2025", date(2025, 2, 4)),
        ("5 de enero de 2025", date(2025, 1, 5)),
        ("Sept 2025", date(2025, 9, 1)),
        ("Mar-25", date(2025, 3, 1)),
        ("2025-03", date(2025, 3, 1)),
        ("03/2025", date(2025, 3, 1)),
    ],
)
def test_other_languages_and_whole_months(cell, day):
    assert read_dates("when", [cell]).days == [day]


@pytest.mark.parametrize(
    "cell",
    [
        "",
        "unknown",
        "4",
        "4/5",
        "2025",
        "2025.5",
        "March 25",
        "31/02/2025",
        "0000-00-00",
        "1900-01-01",
        "v1.2.25",
    ],
)
def test_what_is_no_date(cell):
    assert not is_date(cell)


@given(st.text(max_size=30) | st.text("0123456789/-.:, T+²٣marz", max_size=30))
def test_no_cell_breaks_a_reader(cell):
    assert is_date(cell) in (True, False)
    assert rating_of(cell) is None or rating_of(cell).value >= 0
    assert number_of(cell) is None or abs(number_of(cell)) < float("inf")


@pytest.mark.parametrize(
    "format", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%y 8:30 am", "%d.%m.%Y, 14:00"]
)
def test_one_day_past_the_twelfth_settles_the_order(format):
    days = [date(2025, 3, 4), date(2025, 4, 3), date(2025, 11, 20)]
    assert read_dates("when", [day.strftime(format) for day in days]).days == days
    assert read_dates("when", [day.strftime(format) for day in days], Order.DAY_FIRST).days == days


def test_an_open_order_is_asked_about():
    cells = ["01/01/2025", "03/04/2025", "2025-06-07"]
    with pytest.raises(UnclearDates, match="day-first for 3 April 2025, or --dates month-first for 4 March"):
        read_dates("when", cells)
    days, notes = read_dates("when", cells, Order.MONTH_FIRST)
    assert days == [date(2025, 1, 1), date(2025, 3, 4), date(2025, 6, 7)]
    assert notes == ["A date such as 03/04/2025 is read as 4 March 2025."]
    assert read_dates("when", ["01/01/2025", "02/02/2025"]).days == [date(2025, 1, 1), date(2025, 2, 2)]


def test_a_column_in_both_orders_is_asked_about():
    with pytest.raises(UnclearDates):
        read_dates("when", ["25/03/2025", "03/26/2025", "03/04/2025"])


def test_two_digit_years_may_come_first():
    cells = ["25-03-04", "25-03-17", "25-04-28"]
    with pytest.raises(UnclearDates, match="year-first for 4 March 2025"):
        read_dates("when", cells)
    assert read_dates("when", cells, Order.YEAR_FIRST).days[2] == date(2025, 4, 28)


def test_dates_that_excel_has_half_converted_get_a_warning():
    american = [datetime(2025, 1, 1) + timedelta(day) for day in range(60)]
    cells = [day.strftime("%m/%d/%Y" if day.day > 12 else "%Y-%d-%m") for day in american]
    assert "mistakes day for month" in read_dates("when", cells).notes[-1]


@given(st.lists(st.dates(date(2024, 11, 1), date(2025, 9, 1)), min_size=1))
def test_weeks_and_months_are_the_calendars(days):
    _, labels, places = periods_of(days, Period.MONTH)
    assert [labels[place] for place in places] == [day.strftime("%b %Y") for day in days]
    _, labels, places = periods_of(days, Period.WEEK)
    mondays = [date.fromisocalendar(*day.isocalendar()[:2], 1) for day in days]
    assert [labels[place] for place in places] == [f"{day.day} {day:%b %Y}" for day in mondays]


@pytest.mark.parametrize(
    ("span", "period"), [(60, "week"), (700, "month"), (2000, "quarter"), (5000, "year")]
)
def test_the_period_fits_the_span(span, period):
    assert periods_of([date(2010, 1, 1) + timedelta(day) for day in range(span)])[0] == period


def test_a_mistyped_year_adds_one_group_and_an_empty_month_stays():
    days = [date(1975, 1, 5), *[date(2025, 1, 5), date(2025, 3, 5), date(2025, 6, 5)] * 3, date(2052, 1, 5)]
    _, labels, places = periods_of(days)
    assert labels[:3] == ["before Jan 2025", "Jan 2025", "Feb 2025"]
    assert (labels[-1], places[0], places[-1]) == ("after Jun 2025", 0, 7)
    years = [date(2010, 1, 1) + timedelta(day) for day in range(3000)]
    assert len(periods_of(years, Period.WEEK)[1]) == MOST_PERIODS + 1


@pytest.mark.parametrize(
    "cell",
    ["4", "4.0", "4,0", "4 stars", "4-Star", "Four stars", "4/5", "4 / 5", "4.0 out of 5 stars", "★★★★",
     "★★★★☆", "⭐️⭐️⭐️⭐️", "****", "4★", "Rated 4 out of 5", "4 - Good", "GOOD", "4 von 5 Sternen"],
)  # fmt: skip
def test_four_stars(cell):
    assert rating_of(cell).value == 4


@pytest.mark.parametrize("cell", ["", "3 nights", "Harbour", "4/5/2025", "2025"])
def test_what_is_no_rating(cell):
    assert rating_of(cell) is None


def test_numbers_as_people_type_them():
    cells = {"$1,200.50": 1200.5, "1.200,50 €": 1200.5, "1 200": 1200, "4,5": 4.5, "1.250": 1.25, "−3%": -3}
    assert {cell: number_of(cell) for cell in cells} == cells
    assert [number_of(cell) for cell in ("nan", "inf", "12b", "1-2")] == [None] * 4
