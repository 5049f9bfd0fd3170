"""All that a run needs to go on from a step exactly as if it had never stopped."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from absalab.paths import replacing
from absalab.training.loop import Loop, Step

_SEPARATOR = "/"


class Best(NamedTuple):
    merit: float
    step: int
    weights: dict[str, np.ndarray]


@dataclass
class History:
    steps: list[Step] = field(default_factory=list)
    epochs: list[dict[str, Any]] = field(default_factory=list)
    best: Best | None = None


def save_checkpoint(path: Path, loop: Loop, history: History) -> None:
    assert history.best
    best = {name: torch.tensor(array) for name, array in history.best.weights.items()}
    groups = loop.state() | {"best": best}
    tensors = {
        f"{group}{_SEPARATOR}{name}": tensor.detach().cpu().contiguous()
        for group, members in groups.items()
        for name, tensor in members.items()
    }
    notes = json.dumps([history.steps, history.epochs, history.best.merit, history.best.step])
    with replacing(path) as draft:
        draft.write_bytes(save(tensors, {"history": notes}))


def load_checkpoint(path: Path, loop: Loop) -> History:
    """With no readable checkpoint the run starts again, which leads to the same result."""
    groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
    try:
        with safe_open(path, "pt") as stored:
            steps, epochs, merit, best_step = json.loads(stored.metadata()["history"])
            for key in stored.keys():  # noqa: SIM118
                group, _, name = key.rpartition(_SEPARATOR)
                groups[group][name] = stored.get_tensor(key).clone()
    except (OSError, SafetensorError):
        return History()
    best = Best(merit, best_step, {name: tensor.numpy() for name, tensor in groups.pop("best").items()})
    loop.restore(groups, len(steps))
    return History([Step(*step) for step in steps], epochs, best)
