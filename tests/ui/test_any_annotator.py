"""The pages that look into a model take imported ones too, and ask each the same questions."""

from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

import absalab
import checkpoints
import tiny
from absalab.analysis.questions import Question
from absalab.inference.pipeline import Pipeline
from absalab.runs.store import open_run
from absalab_ui.shared import predictions
from absalab_ui.shared.controls import page as script

KINDS = {
    "tagger": ("Token", checkpoints.TAGS),
    "pair": ("Sequence", checkpoints.POLARITY_LABELS),
    "sentence": ("Sequence", checkpoints.SIDES),
}
PICKERS = {
    "analyse": "run",
    "errors": "judged",
    "compare": "second",
    "stress": "stress_run",
    "attention": "attention_run",
    "explanations": "explanation_run",
}
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def imported(tmp_path_factory, encoder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ABSALAB_HOME", str(tmp_path_factory.mktemp("home")))
        patch.delenv("ABSALAB_DATA", raising=False)
        for kind, (head, labels) in KINDS.items():
            folder = checkpoints.save(tmp_path_factory.mktemp(kind), encoder, head, labels)
            absalab.import_run(f"hf:{folder}", name=kind, kind=kind)
        yield


def opened(page, **choices):
    app = AppTest.from_file(str(script(page)), default_timeout=300)
    app.query_params.update(choices)
    app.run()
    assert not app.exception
    assert not app.error
    return app


@pytest.mark.slow
@pytest.mark.parametrize("page", PICKERS)
@pytest.mark.parametrize("kind", KINDS)
def test_an_imported_model_answers_on_the_page(imported, page, kind):
    app = opened(page, **{PICKERS[page]: kind}, first="pair", scored="dev")
    assert app.selectbox(key=PICKERS[page]).value == kind
    assert any(f"imported\\-{kind}" in caption.value for caption in app.caption)


def test_errors_gives_a_tagger_the_score_that_python_does(imported):
    app = opened("errors", judged="tagger", scored="dev", question="Polarity of given terms")
    accuracy = absalab.load("tagger").evaluate("sample", "dev", question="terms")["accuracy"]
    assert app.subheader[0].value.startswith(f"Accuracy {100 * accuracy:.1f} ")
    assert any("told that the words are a term" in caption.value for caption in app.caption)


def test_a_remembered_answer_is_not_given_for_another_parse():
    run, chain = open_run("dep-gcn"), tiny.examples()[2]
    star = replace(chain, heads=(0,) * len(chain.words))
    for example in (chain, star):
        (remembered,) = predictions.score(Pipeline(run), Question.TERMS, [example], named=True).predicted
        (fresh,) = Pipeline(run).annotate([example], given_terms=True)
        assert remembered.aspects[0].probabilities == fresh.aspects[0].probabilities
    first, second = Pipeline(run).annotate([chain, star], given_terms=True)
    assert first.aspects[0].probabilities != pytest.approx(second.aspects[0].probabilities, abs=1e-6)
