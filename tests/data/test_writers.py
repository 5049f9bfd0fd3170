import csv
import io
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from absalab.data.brackets import parse_brackets
from absalab.data.example import CONFLICT, POLARITIES, Aspect, Category, Example, Opinion
from absalab.data.jsonl import to_record
from absalab.data.readers import read_bytes
from absalab.data.words import Span
from absalab.data.writers import WRITERS, write_bytes, write_file
from absalab.errors import AbsaError

PIECES = ["soup", "NULL", "####", "\r\n", *"0é屏😍,;\"'=@-<&|(  \n\t\u2028"]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join)
POLARITY = st.sampled_from([*POLARITIES, CONFLICT])


@st.composite
def example(draw, id):
    base = Example.from_text(draw(TEXTS) + f" {id}" + draw(st.sampled_from(["", " ", "\n"])), id)
    spans = sorted(draw(st.sets(st.sampled_from(base.words), min_size=1, max_size=3)))
    names = sorted(draw(st.sets(st.sampled_from(["food", "=x", "fan#noise"]), max_size=2)))
    category = st.sampled_from([None, "food"])
    return replace(
        base,
        aspects=tuple(Aspect(*span, draw(POLARITY), draw(category)) for span in spans),
        categories=tuple(Category(name, draw(POLARITY)) for name in names),
        sentiment=draw(st.sampled_from([None, *POLARITIES])),
        exhaustive=True,
        extra={"shop": draw(TEXTS) + "x"},
    )


EXAMPLES = st.tuples(example("a"), example("b")).map(list)
quick = settings(derandomize=True, deadline=None, database=None, max_examples=40)


def round_trip(examples, format):
    content, losses = write_bytes(examples, format)
    reading = read_bytes(content, "export")
    assert not reading.receipt.skipped
    return reading.examples, losses


@pytest.mark.parametrize("format", ["jsonl", "csv", "xlsx"])
@quick
@given(EXAMPLES)
def test_what_is_written_reads_back_the_same(format, examples):
    assert round_trip(examples, format) == (examples, [])


@quick
@given(EXAMPLES)
def test_xml_reads_back_all_but_what_it_reports(examples):
    again, losses = round_trip(examples, "xml")
    assert again == [replace(example, sentiment=None, extra={}) for example in examples]
    assert "SemEval XML cannot hold cells of your own columns (2)." in losses
    assert any("sentiments" in loss for loss in losses) == any(example.sentiment for example in examples)


@quick
@given(EXAMPLES)
def test_placeholders_read_back_terms_and_polarities(examples):
    again, losses = round_trip(examples, "raw")
    judged = [
        [[(example.term(a), a.polarity) for a in example.aspects] for example in side]
        for side in (again, examples)
    ]
    assert judged[0] == judged[1]
    same_texts = [example.text for example in again] == [example.text for example in examples]
    assert same_texts != any("line breaks" in loss for loss in losses)


def test_json_lines_holds_everything():
    shares = {"negative": 0.75, "positive": 0.25}
    aspect = Aspect(0, 7, "negative", opinions=(Opinion(words=Span(8, 15)),), probabilities=shares)
    tree = parse_brackets("(1 (2 fan-lid) (1 rattles))")
    full = replace(tree, id="7", aspects=(aspect,), heads=(1, 1), soft_sentiment=shares, extra={"n": [1]})
    [again], losses = round_trip([full], "jsonl")
    assert (again, again.aspects[0].probabilities, losses) == (full, shares, [])


def test_the_record_of_the_command_line():
    soup = Example.from_text("The soup", aspects=(Aspect(4, 8, "negative"),), exhaustive=True)
    aspect = {"start": 4, "end": 8, "term": "soup", "polarity": "negative"}
    assert to_record(soup) == {"text": "The soup", "aspects": [aspect]}


FORMULAS = [Example.from_text(text, extra={"=own": text}) for text in ("=SUM(A1)", "@cafe", "-1+2", "\tx")]


def test_formulas_stay_text_in_csv():
    content, _ = write_bytes(FORMULAS, "csv")
    cells = [cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))) for cell in row]
    assert "'=SUM(A1)" in cells
    assert not any(cell.startswith(("=", "@", "-", "\t")) for cell in cells)


def test_formulas_stay_text_in_excel():
    sheet = load_workbook(io.BytesIO(write_bytes(FORMULAS, "xlsx")[0])).active
    assert sheet["B2"].value == "=SUM(A1)"
    assert not any(cell.data_type == "f" for row in sheet for cell in row)


def test_a_column_of_the_users_that_has_one_of_our_names_is_kept():
    [again], _ = round_trip([Example.from_text("Nice.", extra={"Category": "Toys"})], "csv")
    assert again.extra == {"Category (original)": "Toys"}


@pytest.mark.parametrize(
    ("format", "text", "loss"),
    [
        ("xml", "fan\x07", "characters that XML forbids"),
        ("xlsx", "fan " * 9000, "longer than 32,767"),
        ("raw", "fan $T$", "themselves hold $T$"),
        ("csv", "fan", "opinion words (1)"),
    ],
    ids=["xml", "xlsx", "raw", "csv"],
)
def test_what_a_format_cannot_hold_is_reported(format, text, loss):
    example = Example.from_text(
        text, aspects=(Aspect(0, 3, "neutral", opinions=(Opinion(words=Span(0, 3)),)),)
    )
    assert any(loss in line for line in write_bytes([example], format)[1])


@pytest.mark.parametrize("format", WRITERS)
def test_a_failed_write_leaves_the_old_file(format, tmp_path):
    def failing():
        yield FORMULAS[0]
        raise AbsaError("stopped")

    path = tmp_path / f"out{WRITERS[format].suffixes[0]}"
    path.write_text("old")
    with pytest.raises(AbsaError, match="stopped"):
        write_file(failing(), path)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]
