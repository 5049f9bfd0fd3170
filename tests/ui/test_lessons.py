import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from absalab.models.core.settings import Training
from absalab.training.playground import play
from absalab_ui.controls import page
from absalab_ui.learn.lessons import Ask, Claims, Try, lesson_files, read_lesson

OWN = """# Mine
The analyser has {{ score analyser }}.

```ask
question = "Ready?"
options = ["Yes", "No"]
```
Then read on.
"""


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


@pytest.mark.parametrize("name", lesson_files())
def test_a_lesson_can_be_worked_through_to_its_claims(learn, name):
    parts = read_lesson(lesson_files()[name]).parts
    assert {Ask, Try, Claims} <= set(map(type, parts))
    app = learn(name)
    for answered in range(sum(isinstance(part, Ask) for part in parts)):
        assert len(app.radio) == answered + 1
        app.radio[-1].set_value(app.radio[-1].options[0]).run()
    said = " ".join(one.value for one in app.markdown)
    assert not app.exception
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
        ("score analyser", "scor analyser", "Did you mean 'score'"),
        ("score analyser", "score", "missing a required argument"),
    ],
)
def test_a_fault_in_a_lesson_is_named(learn, home, old, new, cause):
    write(home, OWN.replace(old, new))
    app = learn("7-mine")
    assert cause in [*app.error, *app.exception][0].value.replace("\\", "")


def test_the_playground_weighs_points_as_the_loss_says_and_lifts_the_rare_class():
    plain, ghm, weighted = (
        play(0.03, Training(loss=loss, noise=0.2, momentum=0))[-1] for loss in ("ce", "ghm", "weighted")
    )
    points = ghm.points
    assert ((points.label != points.truth).sum(), points.label.sum()) == (12, 30)
    bins = (points.g * 10).astype(int).clip(upper=9)
    np.testing.assert_allclose(points.weight, 1000 / (10 * bins.map(bins.value_counts())))
    assert weighted.recall[1] > plain.recall[1]
