"""A tiny network on imbalanced points in a plane, some wrongly labelled, under the product's own losses."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from sklearn.datasets import make_moons
from torch import Tensor

from absalab.models.core.settings import Training
from absalab.nn.loss_registry import make_loss

POINTS, STEPS, FRAMES = 1000, 400, 10
XS, YS = np.linspace(-1.8, 2.8, 70), np.linspace(-1.3, 1.8, 50)
_WIDTH, _SPREAD, _FRESH_POINTS = 24, 0.22, 1000


class Frame(NamedTuple):
    step: int
    plane: np.ndarray  # [ys, xs], the probability of the rare class
    points: pd.DataFrame  # x, y, label, truth, g, weight
    recall: np.ndarray  # of the common and the rare class, on fresh points with true labels
    xs: np.ndarray = XS
    ys: np.ndarray = YS


def play(rare_share: float, settings: Training, seed: int = 0, device: str = "cpu") -> list[Frame]:
    """It draws from generators of its own, so that threads which play at once get the same as alone."""
    random = np.random.default_rng(seed)
    rare = max(round(rare_share * POINTS), 1)
    places, truth = make_moons((POINTS - rare, rare), noise=_SPREAD, random_state=seed)
    fresh, fresh_truth = make_moons(2 * _FRESH_POINTS, noise=_SPREAD, random_state=seed + 1)
    labels, wrong = truth.copy(), round(settings.noise * rare)
    for kind in (0, 1):  # as many lose the rare label as gain it
        labels[random.choice(np.flatnonzero(truth == kind), wrong, replace=False)] = 1 - kind

    shapes = [(2, _WIDTH), (_WIDTH,), (_WIDTH, _WIDTH), (_WIDTH,), (_WIDTH, 2), (2,)]
    precision = torch.float32 if device == "mps" else torch.float64  # MPS has no float64
    on_device = partial(torch.as_tensor, dtype=precision, device=device)
    weights = [on_device(random.normal(0, shape[0] ** -0.5, shape)).requires_grad_() for shape in shapes]
    loss = make_loss(dict(settings), np.bincount(labels, minlength=2)).to(device)
    optimiser = torch.optim.Adam(weights, lr=0.01)
    plane = np.stack(np.meshgrid(XS, YS), -1)

    def logits(points: np.ndarray) -> Tensor:
        hidden = on_device(points)
        for matrix, bias in zip(weights[:-2:2], weights[1:-2:2], strict=True):
            hidden = (hidden @ matrix + bias).tanh()
        return hidden @ weights[-2] + weights[-1]

    def rare_probability(points: np.ndarray) -> np.ndarray:
        return logits(points).softmax(-1)[..., 1].numpy(force=True)

    frames = []
    for step in range(1, STEPS + 1):
        optimiser.zero_grad()
        loss(logits(places), torch.as_tensor(labels, device=device)).backward()
        if step % (STEPS // FRAMES) == 0:
            assert loss.weights is not None
            points = pd.DataFrame(places, columns=["x", "y"]).assign(
                label=labels,
                truth=truth,
                g=abs(labels - rare_probability(places)),
                weight=loss.weights.numpy(force=True),
            )
            right = (rare_probability(fresh) > 0.5) == fresh_truth
            frames.append(
                Frame(step, rare_probability(plane), points, np.bincount(fresh_truth, right) / _FRESH_POINTS)
            )
        optimiser.step()
    return frames
