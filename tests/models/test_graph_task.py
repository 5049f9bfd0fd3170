"""Made-up tasks that only a working latent graph can pass. The oracle is the planted structure."""

import random
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from entmax import entmax15
from torch import nn

import tiny
from absalab.analysis import graph_pointing
from absalab.analysis.graph_statistics import AspectGraphs
from absalab.data.example import POLARITIES, Opinion
from absalab.models.core.registry import find_recipe
from absalab.nn.graphs import AttentionGraph, KumaGraph
from absalab.training.loop import Loop
from absalab.views.graphs import AS_TRAINED

pytestmark = pytest.mark.slow
OPINIONS = {"positive": ["good", "great", "lovely"], "negative": ["awful", "rude", "weak"]}
FILLERS = ["was", "room", "today", "really", "looked", "here"]
GROUPS, WORDS, WIDTH = 4, 8, 32


def two_opinions(count, seed):
    """One aspect is praised and one blamed, each after some filler. The parse has no edge.

    So a graph that is the same for both aspects gets one of them wrong, and the nearest word is no help.
    """
    draw, examples = random.Random(seed), []
    for _ in range(count):
        polarities = draw.sample(list(OPINIONS), 2)
        opinions = [draw.choice(OPINIONS[polarity]) for polarity in polarities]
        clauses = [
            " ".join([f"[{term}]", *draw.choices(FILLERS, k=draw.randint(1, 3)), opinion])
            for term, opinion in zip(draw.sample(["soup", "staff"], 2), opinions, strict=True)
        ]
        example = tiny.marked(" ".join([*clauses, *draw.choices(FILLERS, k=draw.randint(0, 2))]))
        aspects = [
            replace(
                aspect,
                polarity=polarity,
                opinions=(Opinion(words=example.words[example.forms.index(opinion)]),),
            )
            for aspect, polarity, opinion in zip(example.aspects, polarities, opinions, strict=True)
        ]
        examples.append(replace(example, aspects=tuple(aspects), heads=tuple(range(len(example.words)))))
    return examples


def accuracy_and_hits(name, encoder, **changes):
    """On new sentences, after training on polarities alone."""
    recipe = find_recipe(name)
    small = {
        "encoder": encoder,
        "backbone": "bilstm",
        "width": WIDTH,
        "steps": 250,
        "lr": 0.01,
        "dropout": 0.0,
    }
    settings = recipe.configure("quick", small | changes)
    torch.manual_seed(0)
    model = recipe.build(settings, {})
    list(Loop(model, two_opinions(400, seed=0), settings, 0).steps())
    examples = two_opinions(60, seed=1)
    aspects = [(example, aspect) for example in examples for aspect in example.aspects]
    shown = model.eval().graphs(examples, [AS_TRAINED])
    cases = [AspectGraphs(*aspect, graphs) for aspect, graphs in zip(aspects, shown, strict=True)]
    right = [POLARITIES[case.graphs.probabilities.argmax()] == case.aspect.polarity for case in cases]
    return np.mean(right), graph_pointing.hits(cases).mean()


def test_the_routed_model_finds_the_planted_opinion_untaught(encoder):
    accuracy, hits = accuracy_and_hits("routed-gcn", encoder, head_dropout=0.0)
    assert accuracy > 0.9
    assert hits[graph_pointing.STRONGEST] > 0.7
    assert hits[list(graph_pointing.BASELINES)].max() < 0.3


def test_with_no_latent_graph_the_two_aspects_get_one_answer(encoder):
    accuracy, _ = accuracy_and_hits("dep-gcn", encoder)
    assert accuracy == 0.5


def pairs_of_words(count):
    """Each word shows its group and a value of 1 or -1, and must learn its partner's value along an edge."""
    group = torch.rand(count, WORDS).argsort(1) % GROUPS
    values = torch.randint(2, (count, WORDS, 1)) * 2.0 - 1
    partners = (group[:, :, None] == group[:, None]).float() * (1 - torch.eye(WORDS))
    return nn.functional.one_hot(group).float(), values, partners


def share_of_partners_heard(make_layer):
    torch.manual_seed(0)
    embed, layer = nn.Linear(GROUPS, WIDTH), make_layer(WIDTH)
    optimiser = torch.optim.Adam([*embed.parameters(), *layer.parameters()], lr=0.01)

    def heard_and_planted(count):
        groups, values, partners = pairs_of_words(count)
        graph = layer(embed(groups), torch.ones(count, WORDS, dtype=torch.bool)).weights
        return (graph * (1 - torch.eye(WORDS))) @ values, partners @ values

    for _ in range(120):
        heard, planted = heard_and_planted(32)
        nn.functional.softplus(-8 * heard * planted).mean().backward()
        optimiser.step()
        optimiser.zero_grad()
    layer.eval()
    heard, planted = heard_and_planted(200)
    return (heard * planted > 0).float().mean()


@pytest.mark.parametrize(
    "make_layer",
    [
        partial(AttentionGraph, normalise=torch.softmax),
        partial(AttentionGraph, normalise=entmax15),
        partial(KumaGraph, residual=True, rescale=True),
    ],
    ids=["softmax", "entmax", "hardkuma"],
)
def test_each_of_the_papers_graphs_can_learn_planted_pairs(make_layer):
    assert share_of_partners_heard(make_layer) > 0.95


def test_an_even_graph_cannot():
    even = partial(AttentionGraph, normalise=lambda scores, axis: (0 * scores).softmax(axis))
    assert share_of_partners_heard(even) < 0.75
