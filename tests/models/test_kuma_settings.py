import numpy as np
import torch

import tiny
from absalab.models.core.registry import find_recipe
from absalab.models.core.weights import restore, trained_weights
from absalab.runs.info import RunInfo
from absalab.runs.run import Run
from absalab.runs.writer import RunWriter
from absalab.training.loop import Loop
from absalab.views.graphs import AS_TRAINED


def zero_share(encoder, **changes):
    recipe = find_recipe("kuma-gcn")
    settings = recipe.configure(
        "quick",
        {
            "encoder": encoder,
            "width": 16,
            "residual": False,
            "steps": 80,
            "lr": 0.05,
            "schedule": "constant",
            **changes,
        },
    )
    torch.manual_seed(0)
    model = recipe.build(settings, {})
    list(Loop(model, tiny.examples(), settings, 0).steps())
    shown = model.eval().graphs(tiny.examples(), [AS_TRAINED])
    between_words = [graphs.kuma.values[~np.eye(len(graphs.kuma.words), dtype=bool)] for graphs in shown]
    return np.mean(np.concatenate(between_words) == 0)


def test_the_penalty_empties_the_graph_once_the_scores_can_be_rescaled(encoder):
    assert zero_share(encoder, rescale=True, sparsity=1.0) > 0.9
    assert zero_share(encoder, rescale=False, sparsity=1.0) < 0.5
    assert zero_share(encoder, rescale=True, sparsity=0.0) < 0.5


def test_a_run_stored_before_these_settings_is_restored_as_the_paper_wrote_it(encoder, home):
    recipe = find_recipe("kuma-gcn")
    as_written = {"residual": False, "rescale": False, "sparsity": 0.0}
    settings = recipe.configure("quick", {"encoder": encoder, "width": 16, **as_written})
    model = recipe.build(settings, {}).half().float().eval()  # weights are stored in float16
    info = RunInfo(recipe=recipe.name, settings=settings.model_dump(exclude=set(as_written)), selected_step=1)
    with RunWriter("earlier", info) as writer:
        writer.write_weights(trained_weights(model))
    restored = restore(Run.read(writer.folder))
    before, after = (m.graphs(tiny.examples()[:1], [AS_TRAINED])[0] for m in (model, restored))
    np.testing.assert_allclose(after.kuma.a, before.kuma.a, atol=0.02)
    np.testing.assert_allclose(after.probabilities, before.probabilities, atol=1e-3)
