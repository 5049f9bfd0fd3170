import datetime
import io

import pytest
from openpyxl import Workbook

from absalab.data.formats import workbooks
from absalab.data.mapping import Mapping
from absalab.data.preview import preview
from absalab.data.readers import read_bytes
from absalab.errors import AbsaError

SOUP = "The soup at noon was lovely but the soup at night was cold."
RICE = "The price was fair but the rice was dry."
CLEAN = f"text,aspect,label\n{SOUP},soup,positive\n{RICE},rice,negative\n{SOUP},soup,negative\n"
EXPECTED = [(SOUP, [(4, 8, "positive"), (36, 40, "negative")]), (RICE, [(27, 31, "negative")])]
ROWS = CLEAN.partition("\n")[2]


def read(text, mapping=None):
    return read_bytes(text.encode(), "reviews.csv", mapping)


def labels(reading):
    return [
        (example.text, [(a.start, a.end, a.polarity) for a in example.aspects])
        for example in reading.examples
    ]


def workbook(**sheets):
    book, file = Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "Review;Feature;Rating\n"
        + ROWS.replace(",", ";").replace("positive", "+1").replace("negative", "-1.0"),
        CLEAN.replace(",", "\t").replace("positive", " POS ").replace("negative", "Negative."),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",\n,,,\n"),
        "sep=,\n" + CLEAN,
        "Reviews\nExported in May, by shop\n\n" + CLEAN,
        CLEAN + "text,aspect,label\nTotal,3,\n",
        "Kommentar,Thema,Urteil\n" + ROWS,
        ROWS,
        ROWS.replace("positive", "1").replace("negative", "-1").replace(",", "\t"),
        f"text,span,label,ordinal\n{SOUP},soup,negative,1\n{SOUP},soup,positive,0\n{RICE},rice,negative,0",
        f"to,from,Polarity,Sentence\n8,4,pos,{SOUP}\n40.0,36.0,neg,{SOUP}\n31,27,neg,{RICE}",
    ],
    ids=range(13),
)
def test_a_table_as_users_save_it_reads_like_a_clean_one(text):
    reading = read(text)
    assert labels(reading) == EXPECTED
    assert all(example.exhaustive for example in reading.examples)


def test_excel_with_a_cover_sheet_a_title_and_typed_cells():
    day = datetime.date(2024, 3, 1)
    rows = [["Spring"], [], [None, "Review", "Feature", "Rating", "Day"]]
    rows += [[None, SOUP, "soup", 1, day], [None, RICE, "rice", -1.0, day], [None, SOUP, "soup", -1, day]]
    reading = read_bytes(workbook(Cover=[["Made for the team"]], Data=rows), "reviews.bin")
    assert labels(reading) == EXPECTED
    assert (reading.receipt.unit, reading.examples[0].extra) == ("row", {"Day": "2024-03-01"})


def test_a_workbook_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(AbsaError, match="unpacks to over"):
        read_bytes(workbook(Data=[["text"], [RICE]]), "reviews.xlsx")


@pytest.mark.parametrize("title", ["", "Reviews\n", "# From the shop\n"])
def test_one_column_with_quoted_and_bare_commas(title):
    reading = read(f'{title}review\n"Cold soup,\nwarm beer"\nNice, small keyboard.\n')
    assert [example.text for example in reading.examples] == [
        "Cold soup,\nwarm beer",
        "Nice, small keyboard.",
    ]


def test_unlabelled_rows_keep_their_order_repeats_and_columns():
    reading = read(f"Category,Review,Rating,From\nBooks,{RICE},5,Ann\nToys,{RICE},2,Bo\n")
    assert [example.extra for example in reading.examples] == [
        {"Category": "Books", "Rating": "5", "From": "Ann"},
        {"Category": "Toys", "Rating": "2", "From": "Bo"},
    ]
    assert "--label 2=negative --label 5=positive" in reading.receipt.remarks[0]


def test_cells_that_differ_between_the_rows_of_a_text_are_all_kept():
    [example], _ = read(f"text,aspect,label,note\n{RICE},rice,neg,dry\n{RICE},price,pos,fair\n")
    assert example.extra == {"note": "dry | fair"}


def test_a_stray_quote_or_comma_costs_at_most_its_own_row():
    rows = ['"Fresh fish it was not,fish,neg', "Cold, thin soup,soup,neg", f'"{RICE}",rice,neg']
    reading = read("\n".join(["text,aspect,label", *rows]))
    assert labels(reading) == [('"Fresh fish it was not', [(7, 11, "negative")]), EXPECTED[1]]
    assert [note.line for note in reading.receipt.skipped] == [3]


def test_a_text_that_lost_a_row_or_has_no_aspect_does_not_claim_all_its_terms():
    reading = read(CLEAN + f"{RICE},price,postive\nWe left.,,\n")
    assert [example.exhaustive for example in reading.examples] == [True, False, False]
    assert "'postive'" in reading.receipt.skipped[0].reason


CODED = f"text,aspect,label\n{RICE},rice,0\n{RICE},price,2\n"


def test_ambiguous_codes_name_the_flags_that_settle_them():
    with pytest.raises(AbsaError, match="--label 0=negative --label 2=positive"):
        read(CODED)
    mapping = Mapping.from_options(labels=["0=Negative", "2=neutral"])
    assert labels(read(CODED, mapping)) == [(RICE, [(4, 9, "neutral"), (27, 31, "negative")])]


def test_an_ambiguous_text_column_names_the_flag_that_settles_it():
    text = f"Pros,Cons\n{SOUP},{RICE}\n"
    with pytest.raises(AbsaError, match="--column text=NAME"):
        read(text)
    assert read(text, Mapping.from_options(["text=cons"])).examples[0].extra == {"Pros": SOUP}
    assert read(text, Mapping.from_options(["text="])).receipt.format == "plain text"


@pytest.mark.parametrize(
    ("columns", "labels", "message"),
    [
        (["aspect=featur"], [], "Unknown column 'featur'"),
        (["body=text"], [], "Unknown column role"),
        (["text"], [], "equals sign"),
        ([], ["0=awful"], "Unknown polarity"),
    ],
)
def test_a_wrong_mapping_is_named(columns, labels, message):
    with pytest.raises(AbsaError, match=message):
        read(CLEAN, Mapping.from_options(columns, labels))


def test_the_preview_proposes_a_mapping_that_reads_the_file():
    seen = preview(CODED.encode(), "reviews.csv")
    assert (seen.columns, seen.rows[1]["aspect"]) == (["text", "aspect", "label"], "price")
    assert (seen.labels, bool(seen.question)) == ({"0": "negative", "2": "positive"}, True)
    assert labels(read(CODED, seen.mapping)) == [(RICE, [(4, 9, "positive"), (27, 31, "negative")])]


def test_the_preview_of_a_format_without_columns_shows_its_lines():
    seen = preview(RICE.encode(), "reviews.txt")
    assert (seen.format, seen.columns, seen.rows) == ("plain text", [], [{"line": 1, "text": RICE}])
