"""Between a model and the weights that its run stores: those that training changes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from absalab.errors import AbsaError
from absalab.models.core.model import Model
from absalab.models.core.registry import find_recipe
from absalab.nn.dense import use_onednn
from absalab.nn.encoder.lora import merge_adapters
from absalab.nn.pretrained import pinned
from absalab.runs.run import Run


def trained_weights(model: Model[Any]) -> dict[str, np.ndarray]:
    return {name: p.numpy(force=True).copy() for name, p in model.named_parameters() if p.requires_grad}


def load_weights(model: Model[Any], run: Run, stored: Mapping[str, np.ndarray] | None = None) -> None:
    """`stored` are the run's weights, if they have been read already."""
    stored = run.weights() if stored is None else stored
    wanted = {name: tuple(p.shape) for name, p in model.named_parameters() if p.requires_grad}
    if misfits := wanted.items() ^ {name: array.shape for name, array in stored.items()}.items():
        raise AbsaError(f"The weights of run {run.name!r} do not fit this model, first at {min(misfits)[0]}.")
    model.load_state_dict({name: torch.tensor(array) for name, array in stored.items()}, strict=False)


def restore(
    run: Run, device: torch.device | None = None, stored: Mapping[str, np.ndarray] | None = None
) -> Model[Any]:
    """The run's model in float32, frozen and ready to answer."""
    run.require_weights()
    recipe = find_recipe(run.info.recipe)
    settings = recipe.configure(run.info.preset, recipe.completed(run.info.settings))
    with pinned(run.info.encoder, run.info.encoder_revision):
        model = recipe.build(settings, run.info.vocabulary)
    load_weights(model, run, stored)
    merge_adapters(model)
    use_onednn(model)
    return model.requires_grad_(False).to(device).eval()
