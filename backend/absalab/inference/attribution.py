"""Which words an answer rests on, for every model. A blank word has zeros for its input vectors.

Nothing here sets a hook on the model or changes it, so other threads may use it meanwhile.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock

import torch
from torch import Tensor

from absalab.data.example import Example
from absalab.errors import unknown
from absalab.inference.differentiable import DifferentiableAnswer
from absalab.inference.predictor import Predictor
from absalab.tasks.base import Target
from absalab.views.attribution import Attribution, Explanation
from absalab.views.base import SelfAttention, WordWeights

STEPS = (16, 64, 256)  # tried in turn until the error is small
TOLERANCE = 0.05  # of the change in log-odds, or of 1 if that is more
_UNITS_A_BATCH = 1000
_CUDNN = Lock()


def explain_answer(predictor: Predictor, example: Example, focus: Target) -> Explanation:
    asked = predictor, example, focus
    return Explanation(attention(*asked), integrated_gradients(*asked), occlusion(*asked))


def integrated_gradients(
    predictor: Predictor, example: Example, focus: Target, label: str | None = None
) -> Attribution:
    """Along the straight path from all words blank to the text. By default, for the likeliest label."""
    from captum.attr import IntegratedGradients

    answer = DifferentiableAnswer(predictor, example, focus)
    label, log_odds, change = _log_odds(answer, label)
    text, blank = answer.embeddings[None], _blank(answer)
    for steps in STEPS:
        with _differentiable_rnns(text.device), predictor.fast_precision():
            by_unit = IntegratedGradients(log_odds).attribute(
                text, blank, n_steps=steps, internal_batch_size=_copies(answer)
            )
        error = by_unit.sum().item() - change  # `change` is in float32, so this covers bf16's rounding too
        if abs(error) <= TOLERANCE * max(abs(change), 1):
            break
    weights = (answer.spells @ by_unit[0].sum(-1).float()).numpy(force=True)
    return Attribution(
        "Integrated gradients", answer.words, weights, True,
        label=label, change=change, error=error, steps=steps,
    )  # fmt: skip


@torch.no_grad()
def occlusion(predictor: Predictor, example: Example, focus: Target, label: str | None = None) -> Attribution:
    """What the log-odds lose when each word alone is blank. It keeps its place, also in a parse or a tree."""
    answer = DifferentiableAnswer(predictor, example, focus)
    label, log_odds, change = _log_odds(answer, label)
    kept = (1 - answer.spells)[..., None]  # [words, units, 1]
    without = torch.cat([log_odds(masks * answer.embeddings) for masks in kept.split(_copies(answer))])
    weights = (log_odds(answer.embeddings[None]) - without).numpy(force=True)
    return Attribution("Occlusion", answer.words, weights, True, label=label, change=change)


def attention(predictor: Predictor, example: Example, focus: Target) -> WordWeights | None:
    """The model's own weights on words; else the last layer's, from the aspect's words; else None."""
    views = predictor.views(example, focus)
    weights = next((view for view in views if isinstance(view, WordWeights)), None)
    matrix = next((view for view in views if isinstance(view, SelfAttention)), None)
    if weights or not matrix:
        return weights
    rows = [row for row, word in enumerate(matrix.words) if word in focus.words]
    return WordWeights("Attention from the aspect", matrix.words, matrix.weights[-1][:, rows].mean((0, 1)))


def _log_odds(
    answer: DifferentiableAnswer, label: str | None
) -> tuple[str, Callable[[Tensor], Tensor], float]:
    """The label, its log-odds, and their change from all words blank to the text.

    Log-odds still move where a probability is stuck near 1.
    """
    with torch.no_grad():
        ends = answer.log_probabilities(torch.cat([answer.embeddings[None], _blank(answer)]))
    if label is None:
        label = answer.labels[int(ends[0].argmax())]
    if label not in answer.labels:
        raise unknown("label", label, answer.labels)
    chosen = answer.labels.index(label)
    others = [column for column in range(len(answer.labels)) if column != chosen]

    def odds(logs: Tensor) -> Tensor:
        return logs[:, chosen] - logs[:, others].logsumexp(1)

    of_text, of_blank = odds(ends).tolist()
    return label, lambda embeddings: odds(answer.log_probabilities(embeddings)), of_text - of_blank


def _blank(answer: DifferentiableAnswer) -> Tensor:
    """Units that spell no word, such as [CLS], stay as they are."""
    return (answer.embeddings * (1 - answer.spells.sum(0))[:, None])[None]


def _copies(answer: DifferentiableAnswer) -> int:
    return max(_UNITS_A_BATCH // len(answer.embeddings), 1)


@contextmanager
def _differentiable_rnns(device: torch.device) -> Iterator[None]:
    """cuDNN's RNNs have no backward pass outside training, and training mode would reach other threads."""
    if device.type != "cuda":
        yield
        return
    with _CUDNN, torch.backends.cudnn.flags(enabled=False):
        yield
