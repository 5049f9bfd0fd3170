"""A tagger that finds opinion words, from training to what the commands say."""

import csv
import json
from dataclasses import replace

import pytest

import absalab
import tiny
from absalab import AbsaError
from absalab.analysis import outcomes
from absalab.analysis.matching import match_predictions
from absalab.analysis.questions import Question
from absalab.data.example import Example
from absalab.data.language import has_other_language
from absalab.runs.cautions import is_foreign_to
from absalab.runs.store import open_run
from absalab.tasks.triplets import triplet_scores
from tiny import opined

TASTY = opined("Tasty but cold soup .", ("soup", "Tasty", "positive"), ("soup", "cold", "negative"))
TEXTS = [
    replace(TASTY, aspects=(replace(TASTY.aspects[0], polarity="negative"),)),
    opined(
        "Great food and wine , rude staff .",
        ("food", "Great", "positive"),
        ("wine", "Great", "positive"),
        ("staff", "rude", "negative"),
    ),
    opined("I love them .", (None, "love", "positive")),
]
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    return tiny.save_splits(tmp_path_factory.mktemp("opinions"), TEXTS)


@pytest.fixture(scope="module")
def tagger(tmp_path_factory, encoder, labelled):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ABSALAB_HOME", str(tmp_path_factory.mktemp("home")))
        settings = {
            "opinions": True,
            "keep_overlap": True,
            "steps": 120,
            "batch": 6,
            "lr": 0.01,
            "dropout": 0,
            "select": "last",
        }
        yield absalab.train("tagger-linear", labelled, name="why", encoder=encoder, **settings)


def said(record, opinions):
    return [(record["text"][opinion["start"] : opinion["end"]], opinion["polarity"]) for opinion in opinions]


def test_it_learns_opinions_on_both_sides_shared_ones_and_those_with_no_term(tagger, labelled):
    tasty, great, love = tagger.predict([example.text for example in TEXTS])
    assert said(tasty, tasty["aspects"][0]["opinions"]) == [("Tasty", "positive"), ("cold", "negative")]
    assert [said(great, aspect["opinions"])[0][0] for aspect in great["aspects"]] == [
        "Great",
        "Great",
        "rude",
    ]
    assert (love["aspects"], said(love, love["opinions_without_term"])) == ([], [("love", "positive")])
    assert (
        tagger.evaluate(labelled)["triplets_f1"] == tagger.evaluate(labelled, question="triplets")["f1"] == 1
    )


def test_a_long_text_is_answered_as_its_sentences_are(tagger):
    sentence = TEXTS[1].text + " "
    (record,) = tagger.predict(sentence * 200)
    assert len(record["aspects"]) == 600
    assert record["aspects"][-1]["opinions"][0]["start"] == 199 * len(sentence) + sentence.index("rude")


def test_training_further_needs_no_opinion_words(tagger, tmp_path):
    terms_alone = tuple(replace(aspect, opinions=()) for aspect in TEXTS[1].aspects)
    data = tiny.save_splits(tmp_path, [replace(TEXTS[1], aspects=terms_alone)])
    child = absalab.train("tagger-linear", data, parent="why", steps=2, loss="weighted", keep_overlap=True)
    assert child.annotator.run.state == "finished"
    assert child.annotator.abilities.finds_opinions


def test_the_commands_give_the_words_that_say_so(tagger, run, tmp_path):
    texts = [example.text for example in TEXTS]
    printed = run("predict", *texts, "--run", "why")
    assert 'for "Tasty" (positive), "cold"' in printed
    assert 'no term: positive, for "love"' in printed
    run("predict", *texts, "--run", "why", "--out", tmp_path / "out.csv")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [row["opinion_words"] for row in rows] == ["Tasty; cold", "Great", "Great", "rude", ""]
    assert rows[-1]["said_of_no_term"] == "love: positive"
    assert sum(len(record["aspects"]) for record in absalab.read(tmp_path / "out.csv")) == 4


def test_a_named_term_is_judged_wherever_it_stands_and_no_other_is(tagger):
    with pytest.warns(UserWarning, match="'tea' is in no text"):
        great, twice = tagger.predict([TEXTS[1].text, "Staff, staff, staffroom"], aspect=["STAFF", "tea"])
    (staff,) = great["aspects"]
    assert (staff["term"], staff["polarity"], said(great, staff["opinions"])[0][0]) == (
        "staff",
        "negative",
        "rude",
    )
    assert [aspect["start"] for aspect in twice["aspects"]] == [0, 7]


def test_given_terms_come_from_the_file_and_their_labels_do_not(tagger, run, tmp_path):
    file = tmp_path / "labelled.csv"
    file.write_text(f'text,aspect,polarity\n"{TEXTS[1].text}",wine,negative\n')
    (aspect,) = json.loads(run("predict", "--file", file, "--given", "--run", "why", "--json"))["aspects"]
    assert (aspect["term"], aspect["polarity"]) == ("wine", "positive")
    assert "either" in run("predict", "--file", file, "--given", "--aspect", "wine", "--run", "why")


def test_a_run_that_gives_no_polarity_cannot_be_told_a_term():
    with pytest.raises(AbsaError, match="cannot be told"):
        absalab.load(lambda texts: [{} for _ in texts]).predict("Cold soup.", aspect="soup")


def test_the_cases_of_triplets_add_up_to_their_score():
    text = "Tasty but cold soup , very rude staff , dear wine"
    gold = opined(
        text,
        ("soup", "Tasty", "positive"),
        ("soup", "cold", "negative"),
        ("staff", "rude", "negative"),
        ("wine", "dear", "negative"),
    )
    predicted = opined(
        text,
        ("soup", "Tasty", "positive"),
        ("staff", "rude", "neutral"),
        ("staff", "very", "neutral"),
        ("wine", "dear", "negative"),
    )
    wine = predicted.aspects[-1]
    wider = replace(wine, start=gold.words[8].start)
    predicted = replace(predicted, aspects=(*predicted.aspects[:-1], wider))
    cases = outcomes.cases(Question.TRIPLETS, [gold], [predicted])
    assert cases.outcome.tolist() == ["correct", "missed", "wrong polarity", "wrong boundary", "spurious"]
    assert outcomes.metrics(Question.TRIPLETS, cases) == triplet_scores([gold], [predicted])
    assert outcomes.with_texts(cases, [gold]).opinion.tolist() == ["Tasty", "cold", "rude", "dear", "very"]
    assert len(outcomes.paired(cases, cases)) == len(cases)


def test_another_tools_opinion_words_are_moved_onto_the_gold_text():
    gold = opined("Cold,  nasty soup!", ("soup", "nasty", "negative"))
    (moved,) = match_predictions([gold], [opined("cold , nasty soup !", ("soup", "nasty", "negative"))])
    assert moved.opinions == gold.opinions


@pytest.mark.parametrize(
    "text", ["Das Zimmer war schmutzig.", "La sopa estaba fría.", "Le service était lent."]
)
def test_another_language_in_the_same_script_is_noticed(text):
    assert is_foreign_to(open_run("analyser"), [Example.from_text(text)])


@pytest.mark.parametrize(
    "text",
    ["ok", "", "5/5", "\u200b", "Nice 👍👍👍🔥🔥", "Great pizza", "The crème brûlée wasn't good.", "\ud83d"],
)
def test_short_english_is_not(text):
    assert not has_other_language([text])


def test_a_run_trained_on_a_users_file_is_not_taken_to_be_english(tagger):
    assert not is_foreign_to(open_run("why"), [Example.from_text("Das Zimmer war schmutzig.")])
