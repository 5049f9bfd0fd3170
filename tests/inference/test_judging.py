"""Judging given terms, and scoring explanations, with real models."""

from dataclasses import replace

import pytest

import absalab
from absalab.analysis.explanations import BASELINES, DELETED, cases
from absalab.data.example import POLARITIES, Aspect, Example, Opinion
from absalab.errors import AbsaError
from absalab.inference.differentiable import DifferentiableAnswer
from absalab.inference.explanations import explain
from absalab.inference.judging import judge
from absalab.inference.predictor import Predictor
from absalab.runs.store import open_run
from absalab.tasks.polarity import term_target
from tiny import marked

TEXT = marked("The [wine list] was wonderful but our [waiter] seemed rude")
pytestmark = [pytest.mark.usefixtures("home"), pytest.mark.filterwarnings("ignore:The run collapsed")]


@pytest.fixture(scope="module")
def tagger():
    return Predictor(open_run("analyser"), "cpu")


def barely_trained(recipe, encoder):
    return Predictor(open_run(absalab.train(recipe, "sample", encoder=encoder, steps=1).name), "cpu")


def test_a_tagger_judges_given_terms_as_the_attention_page_does(tagger):
    judged = judge(tagger, [TEXT])
    assert [aspect.polarity for aspect in judged] == ["positive", "negative"]
    for aspect in judged:
        shares = DifferentiableAnswer(tagger, TEXT, term_target(TEXT, aspect)).probabilities()
        total = sum(shares[polarity] for polarity in POLARITIES)
        assert aspect.probabilities == pytest.approx({p: shares[p] / total for p in POLARITIES}, abs=1e-4)


def test_a_run_that_only_finds_terms_is_refused(encoder):
    with pytest.raises(AbsaError, match="does not judge the polarity"):
        judge(barely_trained("cnn-extractor", encoder), [TEXT])


def test_deleting_gives_the_answer_on_the_shorter_text(encoder):
    predictor = barely_trained("atae-lstm", encoder)
    waiter = replace(TEXT.aspects[1], opinions=(Opinion(words=TEXT.words[-1]),))
    (explained,) = explain(predictor, cases([replace(TEXT, aspects=(waiter,))]))
    assert list(explained.rankings) == ["Attention", "Integrated gradients", "Occlusion", *BASELINES]
    for method, order in explained.rankings.items():
        for count, after in zip(DELETED, explained.after[method], strict=True):
            text = " ".join(form for word, form in enumerate(TEXT.forms) if word not in order[:count])
            typed = Example.from_text(text, aspects=(Aspect(text.index("waiter"), text.index("waiter") + 6),))
            assert after.probabilities == pytest.approx(judge(predictor, [typed])[0].probabilities, abs=1e-6)
            assert after.probabilities != pytest.approx(explained.answer.probabilities, abs=1e-6)


def test_occlusion_finds_a_plain_opinion_word(tagger):
    example = marked("We went on Sunday and the [waiter] there was rude to everyone.")
    rude = example.forms.index("rude")
    example = replace(
        example, aspects=(replace(example.aspects[0], opinions=(Opinion(words=example.words[rude]),)),)
    )
    (explained,) = explain(tagger, cases([example]))
    assert explained.rankings["Occlusion"][0] == rude
