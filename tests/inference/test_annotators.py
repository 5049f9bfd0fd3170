"""Functions, files and runs answer the same questions, and are scored alike."""

import json
import pickle

import pytest

import absalab
from absalab import AbsaError
from absalab.data.corpora import open_corpus
from absalab.inference import pool
from absalab.inference.judging import judge
from absalab.runs.store import open_run

ROWS = [
    {"text": "The soup was cold.", "aspects": [{"term": "soup", "polarity": "negative"}], "branch": "north"},
    {"text": "Lovely soup, rude staff.", "aspects": [
        {"term": "soup", "polarity": "positive"}, {"term": "staff", "polarity": "negative"},
    ], "branch": "south"},
    {"text": "We had no soup.", "aspects": [], "branch": "south"},
]  # fmt: skip
pytestmark = [pytest.mark.usefixtures("home"), pytest.mark.filterwarnings("ignore::UserWarning")]


def hates_soup(texts):
    return [{"aspects": [{"term": "soup", "polarity": "negative"}]} for _ in texts]


def test_a_function_has_its_errors_listed_with_the_users_columns():
    errors = absalab.load(hates_soup).errors(ROWS)
    assert errors[["term", "gold", "predicted", "outcome", "branch"]].to_numpy().tolist() == [
        ["soup", "positive", "negative", "wrong polarity", "south"],
        ["staff", "negative", "none", "missed", "south"],
        ["soup", "none", "negative", "spurious", "south"],
    ]
    assert absalab.load(hates_soup).evaluate(ROWS) == pytest.approx(
        {"precision": 1 / 3, "recall": 1 / 3, "f1": 1 / 3}
    )


def test_a_function_of_whole_texts_is_asked_about_whole_texts():
    rows = [{"text": "Good.", "sentiment": "positive"}, {"text": "Bad.", "sentiment": "negative"}]
    cheerful = absalab.load(lambda texts: [{"sentiment": "positive"} for _ in texts])
    assert cheerful.evaluate(rows)["accuracy"] == 0.5
    assert [record["sentiment"] for record in cheerful.predict(["Good.", "Bad."])] == ["positive"] * 2


@pytest.mark.parametrize("returned", [None, [], ["positive"] * 3, [{"aspects": [{"term": "absent"}]}] * 3])
def test_a_function_that_returns_something_else_is_told_so(returned):
    with pytest.raises(AbsaError, match="<lambda>"):
        absalab.load(lambda texts: returned).evaluate(ROWS)


def test_a_function_cannot_be_explained():
    with pytest.raises(AbsaError, match="no model here"):
        absalab.load(hates_soup).explain("The soup was cold.", "soup")


def test_a_file_of_a_runs_predictions_scores_as_the_run_does(tmp_path, run):
    analyser, rows = absalab.load("analyser"), absalab.read("sample")[:40]
    gold, predicted = tmp_path / "gold.jsonl", tmp_path / "predicted.jsonl"
    gold.write_text("\n".join(map(json.dumps, rows)))
    predicted.write_text("\n".join(map(json.dumps, analyser.predict([row["text"] for row in rows]))))
    scores = json.loads(run("evaluate", predicted, "--data", gold, "--json"))
    assert scores == pytest.approx(
        {name: analyser.evaluate(gold)[name] for name in ("precision", "recall", "f1")}
    )
    comparison = absalab.compare("analyser", predicted, gold)
    assert (comparison.difference, comparison.verdict) == (0, "Not distinguishable")


def test_the_better_of_two_is_named():
    comparison = absalab.compare(hates_soup, "analyser", ROWS[:2], question="spans")
    assert comparison.scores == pytest.approx((4 / 5, 1))
    assert comparison.cases.change.tolist() == ["both right", "both right", "fixed"]
    against_nothing = absalab.compare(
        "analyser", lambda texts: [{} for _ in texts], absalab.read("sample")[:40]
    )
    assert against_nothing.verdict == "analyser is better"
    assert against_nothing.low < against_nothing.difference < against_nothing.high < 0


def test_a_tagger_is_told_the_given_terms_wherever_they_are_asked_about():
    examples, rows = open_corpus("sample").for_scoring()[:60], absalab.read("sample")[:60]
    gold = [aspect.polarity for example in examples for aspect in example.aspects]
    judged = judge(pool.loaded(open_run("analyser")), examples)
    right = [
        answer.polarity == wanted for answer, wanted in zip(judged, gold, strict=True) if wanted != "conflict"
    ]
    analyser = absalab.load("analyser")
    assert analyser.evaluate(rows, question="terms")["accuracy"] == pytest.approx(sum(right) / len(right))
    assert set(analyser.errors(rows, question="terms").outcome) == {"wrong polarity"}


def test_a_question_that_cannot_be_asked_names_those_that_can():
    with pytest.raises(AbsaError, match="find, spans, terms"):
        absalab.load("analyser").errors("sample", question="categories")


def test_a_prediction_shows_itself_as_marked_text_and_stays_plain_data():
    records = absalab.load("analyser").predict(["The soup was <b>cold</b>."] * 51)
    assert ">soup</mark>" in records[0]._repr_html_()
    assert "<b>" not in records._repr_html_()
    assert "and 1 more" in records._repr_html_()
    assert json.loads(json.dumps(records)) == records == pickle.loads(pickle.dumps(records))
