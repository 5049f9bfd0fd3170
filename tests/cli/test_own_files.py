"""A user's files and frames, through the command line and Python."""

import io
import json
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import absalab.cli
from absalab.data import reviews
from absalab.data.corpora import open_corpus
from absalab.data.example import Aspect, Example
from absalab.data.mapping import Mapping
from absalab.inference.pipeline import Pipeline
from absalab.models.core import answers
from absalab.runs.store import open_run
from absalab.training.plan import Request

PASTA, STAFF = "The pasta was awful.", "The staff were wonderful."
PREDICT = ("predict", "--run", "analyser")


@pytest.fixture(scope="module")
def analyser():
    return absalab.load("analyser")


@pytest.fixture
def command(analyser, monkeypatch, capsys):
    """Runs the command on a run that is loaded already; returns its exit status, output and notes."""
    monkeypatch.setattr(Pipeline, "named", lambda *_: analyser.annotator)

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["absalab", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            absalab.cli.main()
        return ended.value.code, *capsys.readouterr()

    return command


@pytest.fixture
def file(tmp_path):
    (tmp_path / "in.csv").write_text(f"id,Said,rating\n007,{PASTA},Dire\n007,,\n,{STAFF},Fine\n")
    return tmp_path / "in.csv"


def test_a_row_for_each_review_and_a_copy_of_the_old_file(command, file):
    (out := file.with_name("out.csv")).write_text("my labels")
    status, _, notes = command(*PREDICT, "--file", file, "--per", "review", "--out", out)
    written = pd.read_csv(out, dtype=str)
    pd.testing.assert_frame_equal(written.iloc[:, :3], pd.read_csv(file, dtype=str))
    assert written.aspects.fillna("").tolist() == ["pasta: negative", "", "staff: positive"]
    assert (status, out.with_name("out.csv.bak").read_text(), "out.csv.bak" in notes) == (
        0,
        "my labels",
        True,
    )


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--json --out out.csv", "would write JSON into"),
        ("--per review --out out.xml", "CSV, Excel or JSON Lines"),
        ("--out nowhere/out.csv", "folder is missing"),
        ("--column text=Sayd", "Unknown column 'Sayd'"),
        ("--encoding klingon", "Unknown encoding"),
    ],
)
def test_a_mistake_writes_nothing(command, file, monkeypatch, flags, cause):
    monkeypatch.chdir(file.parent)
    assert cause in command(*PREDICT, "--file", file, *flags.split())[0]
    assert list(file.parent.iterdir()) == [file]


def test_a_text_that_names_a_file_gets_a_hint(command, analyser, file):
    assert "give --file" in command(*PREDICT, file)[2]
    with pytest.warns(UserWarning, match="pathlib.Path"):
        analyser.predict(str(file))


@pytest.mark.parametrize("flags", [(), ("-",), ("--file", "-")])
def test_standard_input(command, file, monkeypatch, flags):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(file.read_bytes())))
    lines = command(*PREDICT, "--json", *flags)[1].splitlines()
    assert [json.loads(line)["text"] for line in lines] == [PASTA, "", STAFF]


def test_ctrl_c_keeps_what_was_finished_under_another_name(command, file, monkeypatch):
    analyse = Pipeline.annotate

    def until_the_staff(pipeline, examples, *options):
        if examples[0].text == STAFF:
            raise KeyboardInterrupt
        return analyse(pipeline, examples, *options)

    monkeypatch.setattr(reviews, "_CHUNK_ROWS", 2)
    monkeypatch.setattr(Pipeline, "annotate", until_the_staff)
    (out := file.with_name("out.xlsx")).write_text("old")
    status, _, notes = command(*PREDICT, "--file", file, "--out", out)
    assert (status, out.read_text(), "Stopped after 2 rows" in notes) == (130, "old", True)
    assert pd.read_excel(file.with_name("out.partial.xlsx")).aspect.fillna("").tolist() == ["pasta", ""]


def test_a_frame_comes_back_with_its_index_and_types(analyser):
    frame = pd.DataFrame(
        {
            "review": [PASTA, None, f"{PASTA} {STAFF}"],
            "n": [2**60 + 1, 2, 3],
            5: pd.to_datetime(["2024"] * 3),
        },
        index=["b", "a", "a"],
    )
    answered = analyser.predict(frame)
    pd.testing.assert_frame_equal(answered.iloc[:, :3], frame)
    assert answered.negative.tolist() == [1, pd.NA, 1]
    long = analyser.predict(frame, per="aspect")
    assert (long.index.tolist(), long.start.tolist()) == (["b", "a", "a", "a"], [4, pd.NA, 4, 25])
    assert analyser.predict(frame.iloc[:0]).empty


def test_a_series_records_and_a_path_are_taken(analyser, file):
    def found(records):
        return [[aspect["term"] for aspect in record["aspects"]] for record in records]

    series = pd.Series([PASTA, np.nan, STAFF], index=[3, 1, 2])
    records = [{"Said": text} for text in (PASTA, None, STAFF)]
    expected = [["pasta"], [], ["staff"]]
    assert found(analyser.predict(series)) == found(analyser.predict(records)) == expected
    assert found(analyser.predict(file, columns="Said")) == expected
    assert analyser.predict(series, per="review").index.tolist() == [3, 1, 2]
    assert analyser.predict(file, columns="Said", per="review").id.tolist() == ["007", "007", ""]
    assert found(analyser.predict({"text": [PASTA, None, STAFF]})) == expected
    assert found(analyser.predict(None)) == [[]]
    labelled = absalab.read("sample")[:3]
    assert found(analyser.predict(labelled)) == found(analyser.predict([one["text"] for one in labelled]))


def test_python_is_asked_in_its_own_terms(analyser):
    frame = pd.DataFrame({"liked": [STAFF], "disliked": [PASTA]})
    with pytest.raises(absalab.AbsaError, match="columns="):
        analyser.predict(frame)
    both = analyser.predict(frame, columns=["liked", "disliked"], per="aspect")
    assert both[["column", "aspect"]].to_numpy().tolist() == [["liked", "staff"], ["disliked", "pasta"]]
    with pytest.raises(absalab.AbsaError, match="Did you mean 'columns'"):
        analyser.predict(frame, column="liked")


def test_what_is_skipped_is_counted_where_it_is_scored(command, analyser, tmp_path):
    frame = pd.DataFrame(
        {"text": [PASTA, STAFF], "aspect": ["pasta", "staff"], "polarity": ["negative", "postive"]}
    )
    frame.to_csv(file := tmp_path / "gold.csv", index=False)
    for data in (frame, file, frame.to_dict("records")):
        with pytest.warns(UserWarning, match="1 skipped|Scored 1 of 1 texts read; 1 row"):
            scores = analyser.evaluate(data)
        assert (scores["f1"], scores.scored, scores.skipped) == (1, 1, 1)
    with pytest.warns(UserWarning, match="1 skipped") as caught:
        assert len(absalab.read(frame)) == 1
    assert caught[0].filename == __file__
    assert analyser.evaluate(frame, labels={"postive": "positive"}).scored == 2
    assert "Scored 1 of 1 texts" in command("evaluate", "analyser", "--data", file)[2]


def test_training_on_a_frame_and_scoring_it_on_the_same_sentences(home, encoder):
    examples = open_corpus("sample").examples("train")[:60]
    frame = pd.DataFrame([(e.text, e.term(a), a.start, a.polarity) for e in examples for a in e.aspects])
    columns = {"text": 0, "aspect": 1, "start": 2, "polarity": 3}
    with pytest.warns(UserWarning, match="trained on"):  # noqa: PT031
        run = absalab.train("tagger-linear", frame, name="mine", columns=columns, encoder=encoder, steps=2)
        run.evaluate(frame, columns=columns)
    (stored,) = open_run("mine").info.data
    assert absalab.read(stored) == absalab.read(frame, columns=columns)


def test_a_runs_command_and_record_keep_every_choice():
    flags = [
        "--column=text=A",
        "--column=text=B",
        "--sheet=May",
        "--header=2",
        "--encoding=gbk",
        "--complete",
    ]
    mapping = Mapping.from_options(["text=A", "text=B"], None, ["May"], 2, "gbk", True)
    assert Request("lstm", ["x"], mapping=mapping).arguments()[-6:] == flags
    assert Mapping(**json.loads(json.dumps(vars(mapping)))) == mapping


@pytest.mark.parametrize("name", ["analyser", "atae-lstm"])
def test_a_long_text_is_read_in_parts_with_the_same_answers(name, monkeypatch):
    model = absalab.load(name).annotator.predictor.model
    text = Example.from_text(f"{PASTA} {STAFF} " * 12)
    long = replace(text, aspects=tuple(Aspect(*word) for word in text.words[1::5]))
    [whole] = answers.answer(model, [long])
    monkeypatch.setattr(answers, "_WORDS_A_BATCH", 32)
    monkeypatch.setattr(answers, "_TERMS_A_PART", 5)
    assert len(answers._parts(model, long)) > 3
    [joined] = answers.answer(model, [long])
    task = model.tasks[0].name
    np.testing.assert_allclose(joined[task].probabilities, whole[task].probabilities, atol=1e-4)
