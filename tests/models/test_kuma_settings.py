import numpy as np
import torch

import tiny
from absalab.models.core.registry import find_recipe
from absalab.training.loop import Loop
from absalab.views.graphs import AS_TRAINED


def zero_share(encoder, **changes):
    recipe = find_recipe("kuma-gcn")
    settings = recipe.configure(
        "quick", {"encoder": encoder, "width": 16, "steps": 60, "lr": 0.05, **changes}
    )
    torch.manual_seed(0)
    model = recipe.build(settings, {})
    list(Loop(model, tiny.examples(), settings, 0).steps())
    shown = model.eval().graphs(tiny.examples(), [AS_TRAINED])
    return np.mean([np.mean(graphs.kuma.values == 0) for graphs in shown])


def test_the_penalty_empties_the_graph_only_if_the_scores_can_be_rescaled(encoder):
    assert zero_share(encoder, rescale=True, sparsity=1.0) > 0.9
    assert zero_share(encoder, rescale=False, sparsity=1.0) < 0.75
    assert zero_share(encoder, rescale=True, sparsity=0.0) < 0.75
