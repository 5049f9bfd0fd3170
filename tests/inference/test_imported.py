"""Checkpoints from elsewhere. The oracle is transformers' own pipeline."""

import json
import shutil

import pytest
from transformers import pipeline

import absalab
import checkpoints
import tiny
from absalab import AbsaError
from absalab.models.imported.labels import as_polarities, as_tags
from absalab.runs.store import open_run

TEXTS = [example.text for example in tiny.examples()] + ["  The CAFÉ's décor wasn't bad;   staff, meh…"]
pytestmark = [pytest.mark.usefixtures("home"), pytest.mark.filterwarnings("ignore::UserWarning")]


@pytest.fixture(scope="module")
def folders(tmp_path_factory, encoder):
    root = tmp_path_factory.mktemp("checkpoints")
    return {
        "tagger": checkpoints.save(root / "tagger", encoder, "Token", checkpoints.TAGS),
        "pair": checkpoints.save(root / "pair", encoder, "Sequence", checkpoints.POLARITY_LABELS),
        "sentence": checkpoints.save(root / "sentence", encoder, "Sequence", checkpoints.SIDES),
        "unnamed": checkpoints.save(root / "unnamed", encoder, "Sequence", 2),
    }


def imported(folders, kind):
    return absalab.import_run(f"hf:{folders[kind]}", name=kind, kind=kind)


def shares(answers):
    return pytest.approx({answer["label"].lower(): answer["score"] for answer in answers}, abs=1e-5)


def test_a_sentence_classifier_answers_as_transformers_does(folders):
    theirs = pipeline("text-classification", str(folders["sentence"]), top_k=None)(TEXTS)
    for record, answers in zip(imported(folders, "sentence").predict(TEXTS), theirs, strict=True):
        assert record["sentiment"] == answers[0]["label"].lower()
        assert record["soft_sentiment"] == shares(answers)
        assert record["aspects"] == []


def test_a_pair_classifier_answers_as_transformers_does(folders):
    classify = pipeline("text-classification", str(folders["pair"]), top_k=None)
    records = imported(folders, "pair").predict(TEXTS)
    assert sum(len(record["aspects"]) for record in records) > 5
    for record in records:
        for aspect in record["aspects"]:
            answers = classify({"text": record["text"], "text_pair": aspect["term"]})
            assert aspect["polarity"] == answers[0]["label"].lower()
            assert aspect["probabilities"] == shares(answers)


def test_a_tagger_answers_as_transformers_does(folders):
    theirs = pipeline("token-classification", str(folders["tagger"]), aggregation_strategy="first")(TEXTS)
    ours = imported(folders, "tagger").predict(TEXTS)
    assert sum(map(len, theirs)) > 10
    for record, entities in zip(ours, theirs, strict=True):
        found = [(term["start"], term["end"], term["polarity"][:3].upper()) for term in record["aspects"]]
        assert found == [(entity["start"], entity["end"], entity["entity_group"]) for entity in entities]


@pytest.mark.parametrize("kind", ["tagger", "pair", "sentence"])
def test_each_kind_is_scored_and_explained(folders, kind):
    model = imported(folders, kind)
    rows = absalab.read("sample")[:30]
    cases = model.errors(rows, question="terms", with_correct=True)
    assert model.evaluate(rows, question="terms")["accuracy"] == pytest.approx(
        (cases.outcome == "correct").mean()
    )
    words = model.explain("The soup was cold.", "soup")
    assert list(words.word) == ["The", "soup", "was", "cold", "."]
    assert (words[["attention", "integrated_gradients", "occlusion"]].abs().sum() > 0).all()


@pytest.mark.parametrize("kind", ["tagger", "pair", "sentence"])
def test_texts_longer_than_the_model_reads_and_empty_ones_keep_their_places(folders, kind):
    texts = ["The soup was cold and the staff were lovely. " * 70, "", "\ud83d 👍", "word " * 700]
    assert [record["text"] for record in imported(folders, kind).predict(texts)] == texts


def test_labels_that_say_nothing_are_asked_about(folders, run):
    source = f"hf:{folders['unnamed']}"
    assert "LABEL_0, LABEL_1 mean" in run("import", source, "--name", "theirs")
    assert "theirs" not in [listed["name"] for listed in absalab.runs()]
    assert (
        run("import", source, "--name", "theirs", "--label", "LABEL_0=pos", "--label", "1=Negative")
        == "theirs\n"
    )
    record = json.loads(run("predict", TEXTS[0], "--run", "theirs", "--json"))
    answers = pipeline("text-classification", str(folders["unnamed"]), top_k=None)(TEXTS[:1])[0]
    first = next(answer["score"] for answer in answers if answer["label"] == "LABEL_0")
    assert record["soft_sentiment"]["positive"] == pytest.approx(first, abs=1e-5)


def test_a_classifier_with_a_neutral_label_is_asked_what_it_reads(folders, run):
    assert "--kind pair or --kind sentence" in run("import", f"hf:{folders['pair']}")


@pytest.mark.parametrize(
    ("labels", "tags"),
    [
        (["O", "B-ASP", "I-ASP"], ["O", "B", "I"]),
        (["O", "B-ASP-Positive", "I-ASP-Positive"], ["O", "B-POS", "I-POS"]),
        (["T-NEG", "O", "T-NEU"], ["I-NEG", "O", "I-NEU"]),
        (["O", "U-negative", "L-negative"], ["O", "S-NEG", "E-NEG"]),
    ],
)
def test_tags_are_read_in_their_usual_spellings(labels, tags):
    assert as_tags(labels, {}) == tags


@pytest.mark.parametrize("labels", [["0", "1"], ["1 star", "5 stars"], ["joy", "anger"]])
def test_no_polarity_is_guessed(labels):
    with pytest.raises(AbsaError, match="What do the model's labels"):
        as_polarities(labels, {})


def test_what_is_no_classifier_is_refused(encoder, folders, tmp_path):
    with pytest.raises(AbsaError, match="--encoder"):
        absalab.import_run(f"hf:{encoder}")
    with pytest.raises(AbsaError, match="cannot be tagger"):
        absalab.import_run(f"hf:{folders['sentence']}", kind="tagger")
    cut = shutil.copytree(folders["sentence"], tmp_path / "cut") / "model.safetensors"
    cut.write_bytes(cut.read_bytes()[:5000])
    with pytest.raises(AbsaError, match="cut"):
        absalab.import_run(f"hf:{cut.parent}")


def test_code_in_a_checkpoint_never_runs(folders, tmp_path):
    folder = shutil.copytree(folders["sentence"], tmp_path / "with-code")
    (folder / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    config = json.loads((folder / "config.json").read_text())
    classes = {"AutoConfig": "custom.Config", "AutoModelForSequenceClassification": "custom.Model"}
    (folder / "config.json").write_text(json.dumps(config | {"model_type": "custom", "auto_map": classes}))
    with pytest.raises(AbsaError):
        absalab.import_run(f"hf:{folder}")
    assert not (tmp_path / "ran").exists()


def test_a_classroom_cannot_import(folders, monkeypatch):
    monkeypatch.setenv("ABSALAB_CLASSROOM", "1")
    with pytest.raises(AbsaError, match="import a model"):
        imported(folders, "sentence")


def test_the_run_outlives_its_source_and_travels_as_a_file(folders, tmp_path, run):
    source = shutil.copytree(folders["sentence"], tmp_path / "source")
    before = absalab.import_run(f"hf:{source}", name="theirs").predict(TEXTS)
    shutil.rmtree(source)
    run("export", "theirs", "--out", tmp_path / "sent.absarun")
    assert absalab.import_run(tmp_path / "sent.absarun").predict(TEXTS) == before


def test_replacing_keeps_the_old_run_if_the_new_one_fails(folders):
    absalab.import_run(f"hf:{folders['sentence']}", name="theirs")
    with pytest.raises(AbsaError, match="LABEL_0"):
        absalab.import_run(f"hf:{folders['unnamed']}", name="theirs", replace=True)
    assert open_run("theirs").abilities.judges_texts
    tagger = absalab.import_run(f"hf:{folders['tagger']}", name="theirs", replace=True)
    assert "sentiment" not in tagger.predict(TEXTS)[0]
