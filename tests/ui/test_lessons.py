import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from absalab.models.core.settings import Training
from absalab.training.playground import play
from absalab_ui.learn.lessons import AskBlock, ClaimsBlock, TryBlock, lesson_files, read_lesson
from absalab_ui.shared.controls import page

OWN = """# Mine
The analyser has {{ score analyser }}.

```ask
question = "Ready?"
options = ["Yes", "No"]
```
Then read on.
"""
PLAYGROUND = '```try\nshow = "playground"\n```\n'
PROBE = '```try\nshow = "probe"\nruns = ["asc-bert"]\n```\n'


@pytest.fixture
def learn(monkeypatch):
    def opened(lesson):
        app = AppTest.from_file(page("learn"), default_timeout=180)
        app.query_params["lesson"] = lesson
        return app.run()

    monkeypatch.setattr("streamlit.page_link", lambda *_, **__: None)  # it needs the whole dashboard
    return opened


def write(home, text, name="7-mine"):
    (home / "lessons").mkdir(parents=True)
    (home / "lessons" / f"{name}.md").write_text(text.replace("\n", "\r\n"), encoding="utf-8-sig")


@pytest.mark.slow
@pytest.mark.parametrize("name", lesson_files())
def test_a_lesson_can_be_worked_through_to_its_claims(learn, name):
    parts = read_lesson(lesson_files()[name]).parts
    assert {AskBlock, TryBlock, ClaimsBlock} <= set(map(type, parts))
    app = learn(name)
    for answered in range(sum(isinstance(part, AskBlock) for part in parts)):
        assert len(app.radio) == answered + 1
        app.radio[-1].set_value(app.radio[-1].options[0]).run()
    said = " ".join(one.value for one in app.markdown)
    assert not app.exception
    assert not app.error
    assert "{{" not in said
    assert f"**{parts[-2].names[-1]}**" in said


def test_a_teachers_lesson_replaces_ours_and_waits_for_the_prediction(learn, home):
    write(home, OWN, "1-aspects")
    app = learn("1-aspects")
    assert app.title[0].value == "Mine"
    assert [one.value.strip()[:20] for one in app.markdown] == ["The analyser has F1 "]
    assert "Then read on." in app.radio[0].set_value("No").run().markdown[-1].value


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("options", "choices", "7-mine.md has a fault at options"),
        ('"Ready?"', "Ready?", "7-mine.md is not TOML"),
        ('"No"]', '"No"]\nanswer = "Maybe"', "the answer must be one of the options"),
        ("The analyser", "```claims\nnames = []\n```\n", "has a fault at names: List should have at least 1"),
        ("The analyser", '```claims\nnames = ["Z9"]\n```\n', "Z9"),
        ("The analyser", '```try\nshow = "answer"\nruns = ["gone"]\n```\n', "gone"),
        ("The analyser", '```try\nshow = "playgrund"\n```\n', "Did you mean 'playground'"),
        ("The analyser", '```try\nshow = "soft_labels"\n```\n', "analyser does not judge whole phrases"),
        ("score analyser", "scor analyser", "Did you mean 'score'"),
        ("score analyser", "score", "missing a required argument"),
    ],
)
def test_a_fault_in_a_lesson_is_named_and_the_rest_is_shown(learn, home, old, new, cause):
    write(home, OWN.replace(old, new))
    app = learn("7-mine")
    if app.radio:
        app.radio[0].set_value("Yes").run()
    assert not app.exception
    assert cause in app.error[0].value.replace("\\", "")
    assert "Then read on." in app.markdown[-1].value


def test_the_answer_is_told_after_the_model_has_been_seen(learn, home):
    write(home, OWN.replace('"No"]\n```\n', f'"No"]\nanswer = "Yes"\n```\nLook.\n{PROBE}'))
    app = learn("7-mine")
    for guess, outcome in [
        ("No", "✗ **Not quite.** The answer is: Yes"),
        ("Yes", "✓ **You were right.** The answer is: Yes"),
    ]:
        said = [one.value for one in app.radio[0].set_value(guess).run().markdown]
        assert said[1] == "Look."
        assert said[-2:] == [outcome, "Then read on."]


@pytest.mark.slow
def test_two_playgrounds_keep_their_own_choices(learn, home):
    write(home, f"# Mine\n{PLAYGROUND}{PLAYGROUND}")
    app = learn("7-mine").slider(key="7-mine.2_noise").set_value(0).run()
    assert not app.exception
    assert ["wrong label" in one.value for one in app.markdown] == [True, False]


def test_an_emptied_sentence_box_leaves_the_rest_of_the_lesson(learn, home):
    write(home, '# Mine\n```try\nshow = "answer"\nexamples = ["Good soup."]\n```\nThen read on.')
    app = learn("7-mine").text_area[0].set_value(" ").run()
    assert "Then read on." in app.markdown[-1].value
    assert app.button(key="7-mine.1 text 1").click().run().text_area[0].value == "Good soup."


def test_the_playground_weighs_points_as_the_loss_says_and_lifts_the_rare_class():
    plain, ghm, weighted = (
        play(0.03, Training(loss=loss, noise=0.2, momentum=0))[-1] for loss in ("ce", "ghm", "weighted")
    )
    points = ghm.points
    assert ((points.label != points.truth).sum(), points.label.sum()) == (12, 30)
    bins = (points.g * 10).astype(int).clip(upper=9)
    np.testing.assert_allclose(points.weight, 1000 / (10 * bins.map(bins.value_counts())))
    assert weighted.recall[1] > plain.recall[1]
