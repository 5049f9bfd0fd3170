from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.special import softmax

import tiny
from absalab.data.example import Aspect, Example, Opinion
from absalab.data.words import Span
from absalab.models.core.answers import answer
from absalab.models.core.model import Gold, Scores
from absalab.models.core.registry import find_recipe
from absalab.models.graphs.opinions import OpinionWords, lend_opinions, opinion_loss
from absalab.nn.graphs import FAR_BELOW
from absalab.training.loop import Loop
from absalab.views.graphs import AS_TRAINED, EdgeEdit, Intervention

#                                          0    1    2     3   4   5   6 7    8
NEGATED = tiny.with_structure(tiny.marked("The [wine list] was not good, we said"))


def built(encoder, **changes):
    recipe = find_recipe("routed-gcn")
    settings = recipe.configure("quick", {"encoder": encoder, "width": 16, **changes})
    torch.manual_seed(0)
    return recipe.build(settings, {}).eval(), settings


@pytest.fixture(scope="module", params=["bilstm", "transformer"])
def model(request, encoder):
    return built(encoder, backbone=request.param)[0]


def graphs(model, *edits, example=NEGATED):
    return model.graphs([example], [Intervention(edits)])[0]


def test_edges_run_only_from_the_aspect_to_words_and_from_words_to_negations(model):
    allowed = np.zeros((9, 9), bool)
    allowed[2, [0, 3, 5, 7, 8]] = allowed[[0, 3, 5, 7, 8], 4] = True
    latent = graphs(model).latent.weights
    assert latent[2].any()
    assert latent[5, 4] > 0
    assert not latent[~allowed].any()
    np.testing.assert_allclose(graphs(model, EdgeEdit(True, 5, 8, True)).latent.weights, latent, atol=1e-6)


def test_the_answer_is_the_votes_that_the_edges_reach(model):
    shown = graphs(model)
    latent, votes = shown.latent.weights, np.log(shown.votes.alone)
    negated = latent[:, [4]]
    sent = (1 - negated) * votes + negated * votes[:, ::-1]
    logits = latent[2] @ sent + (1 - latent[2].sum()) * np.array([0, 2, 0])
    np.testing.assert_allclose(shown.votes.sent, softmax(sent, 1), atol=1e-5)
    np.testing.assert_allclose(shown.probabilities, softmax(logits), atol=1e-5)
    np.testing.assert_allclose(
        answer(model, [NEGATED])[0]["terms"].probabilities[0], softmax(logits), atol=1e-5
    )


def test_a_vote_knows_nothing_of_the_other_words(model):
    elsewhere = graphs(model, example=tiny.with_structure(tiny.marked("Awful [soup], good")))
    np.testing.assert_allclose(elsewhere.votes.alone[3], graphs(model).votes.alone[5], atol=1e-6)


def test_an_aspect_with_no_edge_is_neutral(model):
    cut = graphs(model, *(EdgeEdit(True, 2, word, False) for word in (0, 3, 5, 7, 8)))
    alone = graphs(model, example=tiny.with_structure(tiny.marked("[Soup]!")))
    np.testing.assert_allclose([cut.probabilities, alone.probabilities], [softmax([0, 2, 0])] * 2, atol=1e-6)


def test_each_aspect_can_have_edits_of_its_own(model):
    edits = ((EdgeEdit(True, 2, 5, False),), (), (EdgeEdit(False, 2, 3, False), EdgeEdit(True, 4, 5, False)))
    together = model.graphs([NEGATED] * 3, [Intervention(edits_by_aspect=edits)])
    for shown, alone in zip(together, edits, strict=True):
        np.testing.assert_allclose(shown.latent.weights, graphs(model, *alone).latent.weights, atol=1e-5)


def test_the_opinion_loss_skips_aspects_with_no_opinion_in_reach():
    logits = torch.tensor([[0.0, 1, 2], [5, 0, 0], [FAR_BELOW, 0, 0], [1, 2, 3]])
    marked = torch.tensor([[1.0, 1, 0], [0, 0, 0], [1, 0, 0], [torch.nan] * 3])
    loss = opinion_loss(Scores(logits), Gold(torch.full((4,), -1), marked, [4]))
    assert loss.item() == pytest.approx(-np.log(softmax([0, 2, 4])[:2].sum()))


def test_teaching_draws_the_edge_to_the_marked_word(encoder):
    for word in (0, 8):
        aspect = replace(NEGATED.aspects[0], opinions=(Opinion(words=NEGATED.words[word]),))
        model, settings = built(encoder, teaching=1.0, steps=25, lr=0.02)
        list(Loop(model, [replace(NEGATED, aspects=(aspect,))], settings, 0).steps())
        assert model.eval().graphs([NEGATED], [AS_TRAINED])[0].attention.weights[word] > 0.8


def test_opinions_are_lent_across_spacing_and_only_to_the_same_aspect():
    lender = Example.from_text("The soup ( ok ) was n't good , the tea too .")
    lender = replace(lender, aspects=(Aspect(4, 8, opinions=(Opinion(words=Span(20, 28)),)),))
    same, other = lend_opinions(
        [tiny.marked("The [soup] (ok) wasn't good, the [tea] too."), tiny.marked("The [soup] wasn't good.")],
        [lender],
    )
    assert [[same.term(span) for span in aspect.opinion_words] for aspect in same.aspects] == [
        ["n't good"],
        [],
    ]
    assert np.argwhere(OpinionWords().soft(same)).tolist() == [[0, 6], [0, 7]]
    assert OpinionWords().soft(other) is None
