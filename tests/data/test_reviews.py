"""Reading to analyse: every row and cell comes back. A stand-in for a run marks each text's first word."""

import csv
import io
import json
from dataclasses import replace
from datetime import date, datetime, time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook
from openpyxl.styles import Font

from absalab.data.example import Aspect
from absalab.data.mapping import Mapping
from absalab.data.results import Per, Results
from absalab.data.reviews import Targets, answered, open_reviews
from absalab.errors import AbsaError

TEA, BUS = "The tea was stewed and bitter.", "Our bus left the stop on time."
GUESTS, MARKS = [["Al", "Ely", TEA], ["Bo", "Rye", BUS]], [[TEA, 1, 2], [BUS, 3, 4]]
SUMMARY = ["aspects", "positive", "neutral", "negative"]


def mark_first_words(chunks):
    for chunk in chunks:
        yield [
            replace(
                e, aspects=tuple(Aspect(*w, "neutral", probabilities={"neutral": 0.5}) for w in e.words[:1])
            )
            for e in chunk
        ]


def analysed(content, name="in.csv", per=Per.ASPECT, *flags, **choices):
    content = content.encode() if isinstance(content, str) else content
    reviews = open_reviews(content, name, Mapping.from_options(flags, **choices))
    return Results(reviews, [row for rows in answered(reviews.read(), mark_first_words) for row in rows], per)


def texts(content, name="in.csv", *flags, **choices):
    return [record["text"] for record in analysed(content, name, Per.ASPECT, *flags, **choices).records()]


def told(content, name="in.csv", **choices):
    reviews = open_reviews(
        content.encode() if isinstance(content, str) else content, name, Mapping(**choices)
    )
    list(reviews.read())
    return "\n".join(reviews.receipt.details())


def csv_rows(results):
    return list(csv.reader(io.StringIO(results.as_bytes("csv")[0].decode("utf-8-sig"), newline="")))


def book(results):
    return load_workbook(io.BytesIO(results.as_bytes("xlsx")[0]))


def workbook(change=lambda sheet: None, **sheets):
    made, file = Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = made.create_sheet(title)
        for row in rows:
            sheet.append(row)
        change(sheet)
    made.save(file)
    return file.getvalue()


NAMES = [
    "id",
    "ID",
    "aspect",
    "aspects",
    "polarity",
    "rating",
    "category",
    "start",
    "positive",
    "Shop",
    "label",
]
PIECES = ["tea", "Total", "text", "positive", "007", "1.50", "NULL", "['a']", "1" * 20, "\n", *'é屏😍,;"| ']
WORDS = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
TYPED = st.integers(-(10**14), 10**14) | st.booleans() | st.floats(-1e6, 1e6).map(lambda x: round(x, 6))
quick = settings(derandomize=True, deadline=None, database=None, max_examples=60)


@st.composite
def tables(draw, cells):
    names = draw(st.permutations(["text", *draw(st.lists(st.sampled_from(NAMES), max_size=4, unique=True))]))
    row = st.tuples(*(WORDS if name == "text" else cells for name in names)).map(list)
    return [list(names), *draw(st.lists(row, max_size=5)), [TEA] * len(names)]


@quick
@given(tables(WORDS), st.sampled_from(",;\t"))
def test_a_csv_less_our_columns_is_the_input(table, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter if len(table[0]) > 1 else ",").writerows(table)
    rows = csv_rows(analysed(file.getvalue(), per=Per.REVIEW))
    assert [row[: -len(SUMMARY)] for row in rows] == table
    assert len(set(rows[0])) == len(rows[0])


@settings(quick, max_examples=25)
@given(tables(WORDS | TYPED | st.none() | st.dates(date(1950, 1, 1)) | st.just(time(3, 4))))
def test_a_workbook_less_our_columns_is_the_input(table):
    content = workbook(Data=table)
    sheets = load_workbook(io.BytesIO(content))["Data"], book(analysed(content, per=Per.REVIEW))["Data"]
    before, after = (
        [[(cell.value, cell.number_format) for cell in row] for row in sheet.iter_rows(max_col=len(table[0]))]
        for sheet in sheets
    )
    assert after == before


@quick
@given(tables(WORDS | TYPED | st.none() | st.integers() | st.lists(WORDS, max_size=2)), st.booleans())
def test_json_less_our_keys_is_the_input(table, as_lines):
    records = [dict(zip(table[0], row, strict=True)) for row in table[1:]]
    content = "\n".join(map(json.dumps, records)) if as_lines else json.dumps(records)
    written = analysed(content, "in.json", Per.REVIEW).as_bytes("jsonl")[0].decode().splitlines()
    assert [{name: json.loads(line)[name] for name in table[0]} for line in written] == records


def test_labels_that_analysis_does_not_use_cost_no_row():
    rows = [
        [TEA, "Login", "Dreadful", "Drinks"],
        [TEA, "tea", "good", "Drinks"],
        ["", "", "3", ""],
        ["Total"] * 4,
    ]
    content = "\n".join(map(",".join, [["Review", "Feature", "Rating", "category"], *rows]))
    header, *written = csv_rows(analysed(content))
    assert header[:7] == ["id", "text", "aspect", "start", "end", "polarity", "confidence"]
    assert [row[7:] for row in [header, *written]] == [["Review", "Feature", "Rating", "category"], *rows]
    assert [row[2] for row in written] == ["The", "The", "", "Total"]


def test_our_columns_give_way_to_the_users():
    results = analysed(
        f"id,text,polarity,confidence,confidence (absalab)\n9,{TEA},a,b,c\n9,{BUS},,,\n,{TEA},,,\n"
    )
    header, *rows = csv_rows(results)
    first = dict(zip(header, rows[0], strict=True))
    assert [first[name] for name in ("polarity", "confidence", "confidence (absalab)")] == ["a", "b", "c"]
    assert (first["polarity (absalab)"], first["confidence (absalab) (absalab)"]) == ("neutral", "0.5")
    assert [row[0] for row in rows] == ["9", "9", ""]
    assert "'polarity (absalab)'" in results.notes()[0]


def test_in_our_own_format_aspects_are_the_answers_and_the_labels_stay_beside_them():
    gold = [{"term": "coffee", "polarity": "soggy"}]
    [record] = analysed(json.dumps({"text": TEA, "aspects": gold})).records()
    assert (record["aspects"][0]["term"], record["aspects (original)"]) == ("The", gold)


@pytest.mark.parametrize("per", Per)
def test_cells_keep_their_types_and_number_formats(per):
    def style(sheet):
        sheet["B2"].number_format, sheet["D2"].number_format = "0000", "0.0%"
        sheet["G2"].data_type = "s"

    row = [TEA, 42, datetime(2023, 5, 6, 7, 8), 0.25, "#DIV/0!", "=2*3", "=typed"]
    results = analysed(workbook(style, Data=[["text", *"bcdefg"], row]), per=per)
    header, cells = book(results).active.rows
    back = [cell for name, cell in zip(header, cells, strict=True) if name.value in tuple("bcdefg")]
    assert [(cell.value, cell.data_type) for cell in back] == list(zip(row[1:], "ndnefs", strict=True))
    assert (back[0].number_format, back[2].number_format) == ("0000", "0.0%")
    assert {"0042", "2023-05-06 07:08:00"} <= set(csv_rows(results)[1])


def test_a_formula_that_would_point_elsewhere_becomes_text():
    content = workbook(Data=[["text", "n", "twice"], [TEA, 2, "=B2*2"]])
    kinds = [
        next(c.data_type for c in book(analysed(content, per=per)).active[2] if c.value == "=B2*2")
        for per in Per
    ]
    assert kinds == ["s", "f"]


def test_a_list_is_tokens_only_beside_its_tags():
    assert texts("text\n['Fine']\n") == ["['Fine']"]
    assert texts("Words,Tags\n['Fine' 'tea'],[0 1]\n") == ["Fine tea"]


def test_long_numbers_keep_every_digit_in_excel():
    content = '{"text": "", "a": 98765432109876543210, "b": 0.1234567890123456789, "c": 0.30000000000000004}'
    _, row = book(analysed(content, per=Per.REVIEW)).active.values
    assert row[1:4] == ("98765432109876543210", "0.1234567890123456789", 0.1 + 0.2)


def test_several_text_columns():
    content, flags = f"Pros,Cons\n{BUS},{TEA}\n,{TEA}\n", ("text=Pros", "text=Cons")
    records = analysed(content, "in.csv", Per.ASPECT, *flags).records()
    assert [(record["column"], record["text"]) for record in records] == [
        ("Pros", BUS),
        ("Cons", TEA),
        ("Cons", TEA),
    ]
    header, *rows = csv_rows(analysed(content, "in.csv", Per.REVIEW, *flags))
    assert [row[header.index("aspects in Pros")] for row in rows] == ["Our: neutral", ""]
    assert [row[header.index("neutral in Cons")] for row in rows] == ["1", "1"]


@pytest.mark.parametrize(
    "content",
    [
        f"When,What did you make of the trip?,Again?\n1.5.2024,{TEA},No\n2.5.2024,{BUS},Yes\n",
        f"No;Please tell us about your day.\n1;{TEA}\n2;{BUS}\n",
        f"Who,Please describe your day with us\nAl,{TEA}\nBo,{BUS}\n",
        json.dumps([[TEA, 1], [BUS, 2]]),
        f'Day, How was it?\n1, "{TEA}"\n2, {BUS}\n',
        f"Anything to add?\n{TEA}\n{BUS}\n",
        f"Content,Message\nshort video,{TEA}\nphoto,{BUS}\n",
        f"Review,Said\n17,{TEA}\n18,{BUS}\n",
        f",text\n0,{TEA}\n1,{BUS}\n",
        f"Exported,2024-05-01\n\nid,review\n1,{TEA}\n2,{BUS}\n",
        f"1,{TEA}\n2,{BUS}\n",
        json.dumps({"Said": {"0": TEA, "1": BUS}, "n": {"0": 1, "1": 2}}),
        json.dumps({"review": {"a": TEA, "b": BUS}}),
        json.dumps({"columns": ["n", "text"], "index": [0, 1], "data": [[1, TEA], [2, BUS]]}),
        json.dumps([{"id": 1, "data": {"said": TEA}}, {"id": 2, "data": {"said": BUS}}]),
        workbook(S=[["Spring"], ["Who", None, "Feedback"], ["Name", "Town", "Said"], *GUESTS]),
        workbook(lambda s: s.merge_cells("A1:A2"), S=[["Review", "Marks"], [None, "Food", "Room"], *MARKS]),
        workbook(Cover=[["For the team"]], Data=[["Gesagt", "Note"], [TEA, 1], [BUS, 2]]),
    ],
    ids=range(18),
)  # fmt: skip
def test_the_text_is_found(content):
    assert texts(content) == [TEA, BUS]


def test_a_short_column_with_a_texts_name_is_not_taken_on_trust():
    with pytest.raises(AbsaError, match=r"--column text=NAME.*'Said', 'Content'"):
        texts(f"Content,Said\nvideo,{TEA}\nphoto,{BUS}\n")


def test_a_text_column_that_begins_empty_is_still_the_text():
    assert texts("Shop,Comment\n" + "High Street North,\n" * 300 + f"Low Road,{TEA}\n")[-2:] == ["", TEA]


@pytest.mark.parametrize("name", ["in.txt", "in.csv"])
def test_a_review_that_reads_like_a_header_costs_none_above_it(name):
    lines = ["Nice spot", TEA, "Feedback", BUS]
    assert texts("\n".join(lines), name) == lines


def test_the_header_can_be_chosen():
    content = f"Gesagt\n{TEA}\n"
    assert (texts(content), texts(content, header=1)) == (["Gesagt", TEA], [TEA])
    assert "--header" in told(content)
    assert texts(f"text\n{TEA}\n", header=0) == ["text", TEA]
    with pytest.raises(AbsaError, match="No row begins on line 7"):
        texts(content, header=7)


MONTHS = workbook(
    May=[["Review"], [TEA]], June=[["Title"], ["Comment", "n"], [BUS, 1]], July=[["Review"], [BUS]]
)


def test_sheets_are_chosen_and_those_left_out_are_named():
    alike = workbook(May=[["Review"], [TEA]], June=[["Review"], [BUS]])
    assert (texts(alike), texts(alike, sheets=["June"])) == ([TEA], [BUS])
    assert "not 'June'; --sheet" in told(alike)
    with pytest.raises(AbsaError, match="--sheet NAME"):
        texts(MONTHS)
    with pytest.raises(AbsaError, match="Did you mean 'June'"):
        texts(MONTHS, sheets=["Junee"])


def test_every_sheet_comes_back_lined_up():
    records = analysed(MONTHS, sheets=["all"]).records()
    assert [(record["sheet"], record["text"]) for record in records] == [
        ("May", TEA),
        ("June", BUS),
        ("July", BUS),
    ]
    results = analysed(MONTHS, per=Per.REVIEW, sheets=["all"])
    title, header, row = book(results)["June"].values
    assert (title[0], list(header), row[:3]) == (
        "Title",
        ["Comment", "n", *SUMMARY],
        (BUS, 1, "Our: neutral"),
    )
    assert csv_rows(results)[0] == ["Review", "Comment", "n", "sheet", *SUMMARY]


def test_a_merged_text_is_analysed_once_and_stays_merged():
    content = workbook(
        lambda s: s.merge_cells("A2:A3"), S=[["text", "aspect"], ["Tea, then a bus.", "Tea"], [None, "bus"]]
    )
    sheet = book(analysed(content, per=Per.REVIEW)).active
    assert ([row[2] for row in sheet.values], str(sheet.merged_cells)) == (
        ["aspects", "Tea: neutral", None],
        "A2:A3",
    )
    rows = open_reviews(content, "in.xlsx").read(Targets(terms=True))
    assert [[a.start for a in row.examples["text"].aspects] for row in rows] == [[0], [12]]


def test_a_style_far_to_the_right_adds_no_column():
    content = workbook(lambda sheet: setattr(sheet["XFD2"], "font", Font(bold=True)), S=[["text"], [TEA]])
    assert open_reviews(content, "in.xlsx").tables[0].names == ["text"]


def test_a_run_that_judges_is_given_each_rows_own_target():
    content = f"text,aspect,category,label\n{TEA},tea,drinks,?\n{TEA},milk,,bad\n{BUS},bus,travel,\n"
    reviews = open_reviews(content.encode(), "in.csv")
    examples = [row.examples["text"] for row in reviews.read(Targets(terms=True))]
    assert [[(e.term(a), a.polarity) for a in e.aspects] for e in examples] == [
        [("tea", None)],
        [],
        [("bus", None)],
    ]
    assert [note.line for note in reviews.receipt.repaired] == [3]


@pytest.mark.parametrize("delimiter", "\t,")
def test_two_stray_quotes_do_not_swallow_the_rows_between(delimiter):
    lines = ['"Fresh it was not', TEA, 'A gap of 2"', BUS]
    content = f"id{delimiter}text\n" + "".join(f"{n}{delimiter}{line}\n" for n, line in enumerate(lines))
    assert texts(content) == lines
    assert "Line 2" in told(content)


def test_a_row_with_a_cell_too_many_comes_back_with_it():
    content = f"id,text\n1,Cold, thin soup\n2,{TEA}\n"
    assert csv_rows(analysed(content, per=Per.REVIEW))[1][:3] == ["1", "Cold", " thin soup"]
    assert "line 2: The row has 3 cells" in told(content)


def test_a_cell_past_every_limit_stays_one_row():
    long = "Fine, I say.\n" * 12_000
    content = f'id,text\n1,"{long}"\n2,{TEA}\n'
    assert texts(content) == [long, TEA]
    assert "comes back without an answer" in told(content)


@pytest.mark.parametrize(
    ("text", "encoding"), [("Чай остыл.", "cp1251"), ("茶凉了", "gbk"), ("Zimná káva", "cp1250")]
)
def test_any_encoding_but_utf8_is_named_and_can_be_set(text, encoding):
    content = f"id,text\n1,{text}\n".encode(encoding)
    assert f"Read as cp1252, not UTF-8: '1,{text.encode(encoding).decode('cp1252')}'" in told(content)
    assert (texts(content, encoding=encoding), told(content, encoding=encoding)) == ([text], "")


def test_a_stray_byte_costs_one_character_once_the_encoding_is_given():
    content = "text\nThé à l’eau\n".encode() + b"caf\xe9\n"
    assert texts(content, encoding="UTF8") == ["Thé à l’eau", "caf\ufffd"]
    assert "1 character could not be read" in told(content, encoding="utf-8")
    with pytest.raises(AbsaError, match="Unknown encoding"):
        texts(content, encoding="rot13")
