"""Holding an exported model to the run's own logits."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from absalab.data.example import Aspect, Example
from absalab.errors import AbsaError
from absalab.exporting.formats import Logits
from absalab.models.core.model import Model
from absalab.nn.pretrained import load_tokenizer
from absalab.runs.run import Run

_TOLERANCE = 5e-3
_TRIALS = (  # before an aspect, the aspect, after it
    ("The ", "battery life", " isn’t great, but at 3.5 pounds it's light (and quiet)!"),
    ("", "Crème brûlée", " to die for."),
    ("We loved the ", "staff", ""),
    ("Slow, rude ", "service", "... never again"),
)


@torch.no_grad()
def require_same_logits(run: Run, model: Model[Any], exported: Logits, folder: Path) -> float:
    """Returns the largest difference on a few sentences."""
    examples = [
        Example.from_text(before + aspect + after, aspects=(Aspect(len(before), len(before + aspect)),))
        for before, aspect, after in _TRIALS
    ]
    task = model.tasks[0]
    ours = model(model.prepare(examples))[task.name].logits.numpy()
    theirs = _exported_logits(exported, load_tokenizer(str(folder)), task.unit)
    difference = float(np.abs(ours - theirs).max()) if ours.shape == theirs.shape else np.inf
    if not difference <= _TOLERANCE:
        raise AbsaError(
            f"Run {run.name!r} cannot be exported: in transformers' classes, its encoder "
            f"{run.info.encoder!r} would give other answers. Nothing was written."
        )
    return difference


def _exported_logits(exported: Logits, tokenizer: Any, unit: str) -> np.ndarray:
    """`[targets, labels]`, from raw text."""
    if unit == "term":
        texts = [f"{before}[{aspect}]{after}" for before, aspect, after in _TRIALS]
        inputs = tokenizer(texts, [aspect for _, aspect, _ in _TRIALS], padding=True, return_tensors="np")
    else:
        inputs = tokenizer(["".join(parts) for parts in _TRIALS], padding=True, return_tensors="np")
    logits = exported(dict(inputs))
    if unit != "word":
        return logits
    rows = []
    for text, parts in enumerate(_TRIALS):
        words = Example.from_text("".join(parts)).words
        rows += [logits[text, inputs.char_to_token(text, word.start) or 0] for word in words]
    return np.stack(rows)
