"""Columns into groups."""

import io
from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from absalab.data.mapping import Mapping
from absalab.data.reviews import open_reviews
from absalab.errors import AbsaError
from absalab.report.grouping import MOST_GROUPS, column_kinds, group_by, kind_of, usual_columns
from absalab.report.sheet import Sheet


def groups(name, cells):
    """Each group's size, by its label; and the grouping."""
    sheet = Sheet("file", ["text"], {name: list(map(str, cells))}, [["Fine."]] * len(cells))
    grouping = group_by(sheet, name)
    return dict(zip(grouping.labels, grouping.sizes.tolist(), strict=True)), grouping


def read(content, name, **mapping):
    reviews = open_reviews(content, name, Mapping(**mapping))
    return Sheet.of(reviews, reviews.read())


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("Stay", ["45700", "45731"], "date"),
        ("Zip", ["45700", "45731"], "name"),
        ("Price", ["45700", "45731"], "number"),
        ("reviewDate", ["2025-01-01", "soon"], "date"),
        ("Rating", ["1", "5"], "rating"),
        ("Q7", ["1 star", "★★★★"], "rating"),
        ("Q7", ["Poor", "Excellent"], "rating"),
        ("Q7", ["Yes", "No"], "name"),
        ("Nights", ["1", "5"], "number"),
        ("Average_Score", ["7.5", "9"], "number"),
        ("rating count", ["1", "5"], "number"),
        ("Score", ["340", "520"], "number"),
        ("score", ["0", "1"], "number"),
        ("store_id", ["101", "102"], "name"),
        ("Area", ["007", "012"], "name"),
        ("Guest", [f"guest {number}" for number in range(40)], None),
        ("Notes", ["", ""], None),
    ],
)
def test_a_columns_kind(name, cells, kind):
    assert kind_of(name, cells) == kind


def test_a_branch_in_any_case_and_spacing_is_one_group():
    content = "text,Branch\nFine.,Old Town\nFine.,OLD  TOWN \nFine.,Harbour\nFine.,Old Town\nFine.,n/a\n"
    grouping = group_by(read(content.encode(), "a.csv"), " branch")
    assert (grouping.labels, grouping.groups.tolist()) == (["Old Town", "Harbour"], [0, 0, 1, 0, -1])
    assert grouping.notes == ("1 review has no value, and is counted only in the totals.",)


def test_the_rarest_of_many_groups_share_one():
    sizes, grouping = groups("Town", [f"town {town}" for town in range(60) for _ in range(2 + (town < 23))])
    assert (len(sizes), sizes["37 others"], sum(sizes.values())) == (MOST_GROUPS, 74, 143)
    assert "60 different values" in grouping.notes[0]


def test_a_number_with_many_values_is_cut_into_bands():
    sizes, _ = groups("Age", [*range(1, 101), "old"])
    assert sizes == dict.fromkeys(["1 to 20", "21 to 40", "41 to 60", "61 to 80", "81 to 100"], 20)
    assert list(groups("Nights", [10, 2, 2, 1])[0]) == ["1", "2", "10"]
    assert sum(groups("Votes", [0] * 100 + list(range(20)))[0].values()) == 120


def test_ratings_are_ordered_however_they_are_written():
    sizes, grouping = groups("Rating", ["5", "4 stars", "4/5", "★★★★", "8/10", "1", "4.0", "1", "?"])
    assert sizes == {"1 ★": 2, "4 ★": 5, "5 ★": 1}
    np.testing.assert_allclose(grouping.marks, [1, 0.8, 0.8, 0.8, 0.8, 0.2, 0.8, 0.2, np.nan])
    words = ["Bad", "Good", "Excellent", "Average", "good", "Good"]
    assert list(groups("Rating", words)[0].items()) == [
        ("Bad", 1),
        ("Average", 1),
        ("Good", 3),
        ("Excellent", 1),
    ]
    sizes, grouping = groups("Score", [score / 10 for score in range(70, 101)])
    assert sizes == {"7 to 7.9 / 10": 10, "8 to 8.9 / 10": 10, "9 to 9.9 / 10": 10, "10 / 10": 1}


def test_excels_dates_and_rows_without_one():
    cells = [datetime(2025, 1, 31, 23, 59), 45717, "2 June 2025", None, "soon", datetime(2025, 1, 1)]
    table = pd.DataFrame(
        {"Posted": cells, "Review": ["The room was fine."] * 5 + [None], "Stars": [1, 5] * 3}
    )
    table.to_excel(file := io.BytesIO(), index=False)
    sheet = read(file.getvalue(), "a.xlsx")
    assert (len(sheet), sheet.empty_rows, sheet.places[0]) == (5, 1, "row 2")
    assert usual_columns(column_kinds(sheet)) == ["Posted", "Stars"]
    grouping = group_by(sheet, "posted")
    assert (grouping.labels[0], grouping.groups.tolist()) == ("Jan 2025", [0, 2, 5, -1, -1])
    assert grouping.notes[0].startswith("2 reviews have no date")
    assert "'soon'" in grouping.notes[0]


def test_a_sheet_for_each_month_is_a_column_in_the_calendars_order():
    with pd.ExcelWriter(file := io.BytesIO()) as book:
        for month, rows in (("January", 1), ("February", 3), ("March", 2)):
            pd.DataFrame({"Review": ["The room was fine."] * rows}).to_excel(
                book, sheet_name=month, index=False
            )
    sheet = read(file.getvalue(), "a.xlsx", sheets=("all",))
    assert group_by(sheet, "sheet").labels == ["January", "February", "March"]
    assert sheet.places[1] == "February, row 2"


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("Gust", "Did you mean 'Guest'"),
        ("TEXT", "holds the reviews"),
        ("Guest", "no groups"),
        ("Notes", "empty"),
    ],
)
def test_a_column_that_makes_no_groups_is_refused(column, message):
    content = "text,Guest,Notes\n" + "".join(f"Fine.,guest {number},\n" for number in range(40))
    with pytest.raises(AbsaError, match=message):
        group_by(read(content.encode(), "a.csv"), column)


def test_dates_that_cannot_be_read_are_named():
    with pytest.raises(AbsaError, match="such as 'week 0', which are not read as dates"):
        groups("Date", [f"week {week}" for week in range(40)])
