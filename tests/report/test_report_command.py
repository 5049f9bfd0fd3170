"""`absalab report`, with word lists in place of the two models. The reviews are model-written."""

import csv
import re
import sys
from dataclasses import replace
from functools import partial
from html.parser import HTMLParser

import numpy as np
import pytest
from openpyxl import load_workbook

import absalab.cli
from absalab import classroom
from absalab.analysis.count_checks import CheckedCount, Estimate, Stratum
from absalab.cli import report_steps
from absalab.data.corpora import open_corpus
from absalab.data.example import Aspect, Example, Opinion
from absalab.data.words import Span
from absalab.inference.pipeline import Pipeline
from absalab.report import analysing, cache
from absalab.report.content import Making
from absalab.report.packing import pack, unpack
from absalab.topics.matcher import Matcher

SAID = re.compile(r"(\w+) (?:was|were) (filthy|rude|spotless|kind)")
MEANINGS = ({"cleanliness", "filthy", "spotless"}, {"staff", "rude", "kind"})
DIRTY, KIND = "The room was filthy, and the rooms were filthy.", "The staff were kind."
TOPICS = ("--topics", "cleanliness, staff")


def annotate(example):
    aspects = []
    for said in SAID.finditer(example.text):
        polarity = "negative" if said[2] in ("filthy", "rude") else "positive"
        term = Span(*said.span(1))
        aspects.append(Aspect.of(term, [Opinion(term, Span(*said.span(2)), polarity=polarity)]))
    return replace(example, aspects=tuple(aspects))


@pytest.fixture
def models(monkeypatch):
    """Lists the texts that each of them reads."""
    read = {"analyser": [], "matcher": []}

    def analyse(self, examples, fast=False):
        read["analyser"] += [example.text for example in examples]
        return list(map(annotate, examples))

    def word_states(examples):
        read["matcher"] += [example.text for example in examples if " " in example.text]
        words = [form.lower() for example in examples for form in example.forms]
        return np.array([[*(word in meaning for meaning in MEANINGS), 0.01] for word in words], np.float32)

    matcher = Matcher("word-lists", "1", word_states, np.zeros((3, 3)), np.array([0, 1, 0]), 0.6)
    monkeypatch.setattr(Pipeline, "annotate", analyse)
    monkeypatch.setattr(Pipeline, "cautions", lambda *_: [])
    monkeypatch.setattr(report_steps, "matcher_for", lambda run: matcher)
    monkeypatch.setattr(analysing, "_BLOCK_TEXTS", 50)
    return read


@pytest.fixture
def report(models, home, monkeypatch, capsys):
    """Runs the command; returns its exit status, output and notes."""

    def report(file, *flags, out="report.html"):
        arguments = ["report", file, "--run", "analyser", "--out", file.parent / out, *flags]
        monkeypatch.setattr(sys, "argv", ["absalab", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            absalab.cli.main()
        return ended.value.code, *capsys.readouterr()

    return report


@pytest.fixture
def write(tmp_path):
    def write(*rows, name="hotels.csv"):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
        return tmp_path / name

    return write


@pytest.fixture
def hotels(write):
    """Of 40 reviews a month, 2 are dirty in January and February, and 20 in March and April."""
    rows = [
        (
            f"2025-{month:02}-{1 + place % 28:02}",
            "AB"[place % 2],
            *((1, DIRTY) if place < dirty else (5, KIND)),
        )
        for month, dirty in ((1, 2), (2, 2), (3, 20), (4, 20))
        for place in range(40)
    ]
    return write(("Date", "Branch", "Stars", "Review"), *rows, ("", "A", 5, DIRTY), ("", "A", 3, ""))


class Document(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, attribute):
        return {attributes[attribute] for _, attributes in self.tags if attribute in attributes}


def test_it_says_how_many_complain_and_that_it_is_getting_worse(report, hotels):
    status, findings, _ = report(hotels, *TOPICS, "--every", "month")
    assert status == 0
    assert "Most criticised is cleanliness, in 45 reviews (28%)." in findings  # of 90 mentions
    assert "cleanliness rose from 5% of reviews before Mar 2025 to 50% since." in findings
    assert "disagree: 1 rated high but complaining." in findings
    document = Document(hotels.with_name("report.html"))
    wanted = ("1 review has no date", "1 row with no text", "“analyser”", "“word-lists”", DIRTY, "line 162")
    for words in (*findings.splitlines(), *wanted):
        assert words in document.text


def test_the_document_fetches_nothing_and_its_links_lead_somewhere(report, hotels):
    report(hotels, *TOPICS, "--by", "date", "--by", "branch")
    document = Document(hotels.with_name("report.html"))
    assert not {"script", "link", "img", "iframe"} & {tag for tag, _ in document.tags}
    assert not re.search(r"url\(|@import|https?:|\bnan\b", hotels.with_name("report.html").read_text("utf-8"))
    assert {"#trust", "#said-0"} <= document.values("href") <= {f"#{id}" for id in document.values("id")}
    assert "Nothing differs by Branch" in document.text


def test_the_workbook_has_the_counts_as_numbers(report, hotels):
    report(hotels, *TOPICS, "--every", "month", out="report.xlsx")
    book = load_workbook(hotels.with_name("report.xlsx"))
    assert list(book["Topics"].values)[1][:4] == ("cleanliness", 161, 45, pytest.approx(45 / 161, abs=1e-6))
    assert list(book["Aspects"].values)[1][:3] == ("room", 161, 45)
    by_month = [row[2:7] for row in book["By month"].values if row[:2] == ("topic", "cleanliness")]
    assert by_month[1:3] == [("Feb 2025", 40, None, 2, 0.05), ("Mar 2025", 40, None, 20, 0.5)]
    assert list(book["Disagreements"].values)[1:] == [("line 162", "5", "mostly complains", DIRTY)]


def test_users_text_stays_text(report, write):
    review, branch, column = (
        '=SUM(<script>a</script> & "\x07" room was filthy',
        "=1+1<img src=x>",
        "@a/<b>[c]?",
    )
    file = write(("text", column, "stars"), *[(review, branch, 5), (KIND, "{{ 7 * 7 }}\u202e", 4)] * 2)
    flags = ("--topics", "cleanliness, =<i>staff", "--by", column)
    assert report(file, *flags)[0] == report(file, *flags, out="report.xlsx")[0] == 0
    document = Document(file.with_name("report.html"))
    assert not {"script", "img"} & {tag for tag, _ in document.tags}
    for words in (review.replace("\x07", ""), branch, column, "=<i>staff", "{{ 7 * 7 }}"):
        assert words in document.text
    assert "\u202e" not in document.text
    cells = [
        cell for sheet in load_workbook(file.with_name("report.xlsx")) for row in sheet.rows for cell in row
    ]
    assert {branch, column, "=<i>staff"} <= {cell.value for cell in cells}
    assert "f" not in {cell.data_type for cell in cells}


def test_a_row_with_two_texts_is_one_review(report, write):
    file = write(("liked", "disliked"), (KIND, "The porter was rude."), (KIND, KIND))
    _, findings, _ = report(file, *TOPICS, "--column", "text=liked", "--column", "text=disliked")
    assert "Most praised is staff, in 2 reviews (100%)." in findings
    assert "The <mark>porter was rude</mark>." in file.with_name("report.html").read_text("utf-8")


@pytest.mark.parametrize("out", ["report.html", "report.xlsx"])
def test_one_review_with_no_opinion_makes_a_report(report, write, out):
    file = write(("text", "date", "stars"), ("We came by train.", "2025-01-01", 3))
    status, findings, _ = report(file, "--by", "date", out=out)
    assert (status, findings.splitlines()[0]) == (0, "No aspect is criticised.")


def test_a_users_check_is_quoted(report, hotels, monkeypatch):
    check = CheckedCount("cleanliness", "negative", 45, Estimate(60, 50, 70, (Stratum(161, 40, 15),)))
    monkeypatch.setattr(report_steps, "Making", partial(Making, checks=[check]))
    report(hotels, *TOPICS)
    text = Document(hotels.with_name("report.html")).text
    assert check.sentence() in text
    assert "Nobody has checked" not in text


def test_suggested_topics_are_said_to_be(report, hotels):
    _, _, notes = report(hotels)
    assert re.search(r'suggested: --topics ".*cleanliness', notes)
    assert "suggested from the reviews" in Document(hotels.with_name("report.html")).text


@pytest.mark.parametrize(
    ("flags", "out", "message"),
    [
        (["--by", "Brunch"], "r.html", "Did you mean 'Branch'"),
        (["--by", "when"], "r.html", "--dates day-first"),
        ([], "r.html", "--dates month-first"),
        (["--by", "Branch", "--every", "week"], "r.html", "--every needs a column of dates"),
        (["--dates", "day-first", "--device", "abacus"], "r.html", "no device 'abacus'"),
        (["--dates", "day-first", "--run", "nobody"], "r.html", "nobody"),
        (["--topics", "price (cheap"], "r.html", "brackets"),
        ([], "r.pdf", "print the .html"),
        ([], "missing/r.html", "folder is missing"),
        ([], "hotels.xlsx", "is the file being read"),
    ],
)
def test_a_mistake_is_refused_before_the_analyser_runs(report, write, models, flags, out, message):
    rows = [("text", "Branch", "when"), (KIND, "A", "03/04/25"), (DIRTY, "B", "05/04/25")]
    file = write(*rows, name="hotels.xlsx")
    before = file.read_bytes()
    assert message in report(file, *flags, out=out)[0]
    assert (models["analyser"], file.read_bytes()) == ([], before)


def test_other_topics_and_groups_read_nothing_again(report, hotels, models):
    first = report(hotels, *TOPICS)[1]
    read = {model: list(texts) for model, texts in models.items()}
    assert report(hotels, "--topics", "staff", "--by", "Branch", out="r.xlsx")[0] == 0
    assert (report(hotels, *TOPICS)[1], models) == (first, read)
    report(hotels, *TOPICS, "--fast")
    assert len(models["analyser"]) == 2 * len(read["analyser"])


def test_added_rows_leave_the_earlier_blocks_read(report, write, models):
    rows = [("text",), *((f"{KIND} {number}",) for number in range(120))]
    report(write(*rows[:101]), *TOPICS)
    assert "120 reviews" in report(write(*rows), *TOPICS)[1]
    assert len(models["analyser"]) == 120


def test_the_cache_holds_no_text_and_a_damaged_one_is_made_again(report, hotels, home):
    first = report(hotels, *TOPICS)[1]
    files = list((home / "cache" / "reports").iterdir())
    assert files
    for place, file in enumerate(files):
        content = file.read_bytes()
        assert b"filthy" not in content
        file.write_bytes([b"", content[:300], content[:200] + b"\x07" * 8 + content[208:]][place % 3])
    assert report(hotels, *TOPICS)[1] == first


def test_a_cache_that_cannot_be_written_is_done_without(report, hotels, home, models):
    home.mkdir()
    (home / "cache").write_text("in the way")
    assert (report(hotels)[0], len(models["analyser"])) == (0, 161)


def test_the_cache_is_bounded_and_not_for_a_classroom(report, hotels, home, monkeypatch):
    monkeypatch.setenv(classroom.SWITCH, "1")
    cache.cached("key", lambda: {"zeros": np.zeros(3)})
    assert not (home / "cache").exists()
    monkeypatch.delenv(classroom.SWITCH)
    monkeypatch.setattr(cache, "MOST_BYTES", 10_000)
    report(hotels, *TOPICS)
    assert 0 < sum(file.stat().st_size for file in (home / "cache" / "reports").iterdir()) <= 10_000


def test_answers_come_back_from_their_arrays():
    def plain(answer):
        opinions = [replace(opinion, category=None) for opinion in answer.opinions]
        return [(aspect.span, aspect.polarity) for aspect in answer.aspects], opinions, answer.sentiment

    sure = Aspect(0, 4, "positive", probabilities={"negative": 0.25, "neutral": 0.0, "positive": 0.75})
    no_term = (Opinion(None, Span(5, 9), polarity="negative"),)
    answers = [
        *open_corpus("sample").examples("test"),
        Example.from_text("Soup dear", aspects=(sure,), opinions_without_term=no_term),
    ]
    restored = unpack([answer.text for answer in answers], pack(answers))
    assert list(map(plain, restored)) == list(map(plain, answers))
    assert restored[-1].aspects[0].probabilities == sure.probabilities


@pytest.mark.slow
def test_the_real_models_write_a_report(run, write, home):
    file = write(("text", "stars"), ("The staff were rude.", 1), ("The staff were wonderful.", 5))
    findings = run("report", file, "--run", "analyser", *TOPICS, "--out", file.with_name("report.html"))
    assert "Most criticised is staff, in 1 review (50%)" in findings
