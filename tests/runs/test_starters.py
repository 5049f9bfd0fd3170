"""The starters are also the fixtures of the stored format: every later release must open them."""

import json
import shutil
import unicodedata

import pytest

import absalab
from absalab.models.core.registry import find_recipe
from absalab.paths import STARTERS
from absalab.runs import records
from absalab.runs.run import Run
from absalab.runs.store import open_run

RUNS = [Run.read(folder) for folder in sorted(STARTERS.iterdir())]


@pytest.fixture(scope="module", params=["analyser", "analyser-large"])
def analyser(request):
    return absalab.load(request.param)


def spans(analyser, text):
    return [(a["start"], a["end"], a["polarity"]) for a in analyser.predict(text)[0]["aspects"]]


@pytest.mark.parametrize("run", RUNS, ids=lambda run: run.name)
def test_a_starter_is_whole_and_says_how_it_was_made(run):
    assert (run.state, run.can_answer) == ("finished", True)
    assert run.info.command.startswith(f"absalab train {run.info.recipe} ")
    assert find_recipe(run.info.recipe).configure(run.info.preset, run.info.settings)
    assert run.weights()
    assert records.read_histograms(run, records.recorded_tasks(run)[0]).step.max() == run.info.steps


@pytest.mark.parametrize(
    ("text", "opinions"),
    [
        ("The pasta was wonderful, but the waiter ignored us all evening.", {"pasta": 3, "waiter": 8}),
        ("The bread was delicious and the coffee was awful.", {"bread": 3, "coffee": 8}),
    ],
)
def test_the_multi_task_starters_attention_moves_to_each_aspects_own_opinion(text, opinions):
    run = absalab.load("asa-mtl")
    for aspect, word in opinions.items():
        weights = run.inspect(text, aspect)["views"][0]["weights"]
        assert weights.index(max(weights)) == word


def test_the_starters_stay_under_60_mb():
    assert sum(file.stat().st_size for file in STARTERS.rglob("*")) < 60e6


def test_the_large_analyser_is_the_default_and_under_6_mb(run):
    assert sum(file.stat().st_size for file in (STARTERS / "analyser-large").iterdir()) <= 6e6
    assert (large := absalab.load()).name == "analyser-large"
    assert [json.loads(run("predict", "Fine soup.", "--json"))] == large.predict("Fine soup.")


def test_the_small_analyser_answers_where_the_large_encoder_cannot_be_had(monkeypatch, caplog):
    def offline(encoder):
        raise absalab.AbsaError("no network")

    monkeypatch.setattr("absalab.inference.default.is_downloaded", lambda encoder, revision: False)
    monkeypatch.setattr("absalab.nn.encoder.load_encoder", offline)
    assert absalab.load().name == "analyser"
    assert "The download failed" in caplog.text


def test_a_users_run_keeps_the_large_analysers_name_and_is_not_made_the_default(home):
    shutil.copytree(STARTERS / "atae-lstm", home / "runs" / "analyser-large")
    assert (open_run("analyser-large").info.recipe, absalab.load().name) == ("atae-lstm", "analyser")


def test_two_mentions_of_one_word_are_judged_apart(analyser):
    found = spans(analyser, "The soup at noon was lovely, but the soup at night was cold.")
    assert [span[:2] for span in found] == [(4, 8), (37, 41)]


def test_the_tail_of_a_long_text_is_analysed(analyser):
    assert spans(analyser, "We walked on. " * 200 + "The pasta was awful.") == [(2804, 2809, "negative")]


def test_accents_give_one_answer_however_they_are_typed(analyser):
    typed = [unicodedata.normalize(form, "The crème brûlée wasn’t good.") for form in ("NFC", "NFD")]
    first, second = (record["aspects"][0] for record in analyser.predict(typed))
    assert first["probabilities"] == pytest.approx(second["probabilities"], abs=1e-4)
    assert unicodedata.normalize("NFC", second["term"]) == first["term"] == "crème brûlée"


@pytest.mark.parametrize("text", ["", "  ", "\u200b", "?!"])
def test_nothing_much_gets_an_empty_answer(analyser, text):
    assert spans(analyser, text) == []


def test_contrast_opinions_on_both_sides_and_those_with_no_term(analyser):
    contrast, both, bare = analyser.predict(
        ["The soup was cold but the staff were lovely.", "Tasty but cold soup.", "I love them"]
    )
    assert [aspect["polarity"] for aspect in contrast["aspects"]] == ["negative", "positive"]
    assert [opinion["term"] for opinion in both["aspects"][0]["opinions"]] == ["Tasty", "cold"]
    assert (bare["aspects"], bare["opinions_without_term"][0]["polarity"]) == ([], "positive")


@pytest.mark.slow
@pytest.mark.filterwarnings("error::UserWarning")
def test_the_multilingual_analyser_reads_german_and_chinese():
    multilingual = absalab.load("analyser-multilingual")
    assert spans(multilingual, "Das Zimmer war schmutzig.") == [(4, 10, "negative")]
    assert spans(multilingual, "早餐很好吃。") == [(0, 2, "positive")]


def test_another_script_is_warned_of(analyser):
    with pytest.warns(UserWarning, match="English-only"):
        analyser.predict("屏幕很清楚，但是电池不耐用。")
