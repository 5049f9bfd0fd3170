"""Trains LoRA adapters on a sentence encoder, and a small head for the polarity of a clause."""

from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from rich.progress import track
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize, softplus

from absalab.data.example import POLARITIES, Example
from absalab.models.core.settings import Training
from absalab.nn.devices import gains_from_bf16
from absalab.nn.encoder import Passage, load_encoder
from absalab.topics.matcher import phrases_of, pooled, topic_sums
from absalab.topics.statements import Statement
from absalab.training.optimisation import halve_frozen_layers, rate_factor
from topic_matcher.batches import NO, YES, Batch, draw_batch
from topic_matcher.domains import Domain

_DOMAINS_A_STEP = 3
_SCALE, _BAR = 12.0, 0.45  # training moves a cosine to the right side of the bar
_POLARITY_WEIGHT = 0.5
_NO_POLARITY = -100


class Student(nn.Module):
    def __init__(self, encoder: str, rank: int) -> None:
        super().__init__()
        self.encoder = load_encoder(encoder, rank)
        self.polarity = nn.Linear(self.encoder.width, len(POLARITIES))

    def vectors(self, examples: Sequence[Example], statements: Sequence[Sequence[Statement]]) -> Tensor:
        pieces = self.encoder.prepare([Passage(example, range(len(example.words))) for example in examples])
        states = pieces.word_means(self.encoder(pieces).states[-1].float())
        return normalize(torch.stack(pooled(states, examples, statements)))

    def loss(self, batch: Batch) -> Tensor:
        phrases, whole = phrases_of(batch.topics)
        with torch.autocast("cpu", torch.bfloat16, enabled=gains_from_bf16(torch.device("cpu"))):
            vectors = self.vectors([*batch.examples, *phrases], [*batch.statements, *whole])
        said, worded = vectors[: -len(phrases)], vectors[-len(phrases) :]
        topics = normalize(torch.stack(topic_sums(worded, batch.topics)))
        logits = _SCALE * (said @ topics.T - _BAR)
        belongs = torch.tensor(batch.belongs)
        missed = (softplus(-logits) * (belongs == YES)).sum(1)
        # One term for all the wrong topics, so that their number does not outweigh the right one.
        mistaken = softplus(logits.masked_fill(belongs != NO, -1e4).logsumexp(1))
        gold = [POLARITIES.index(side) if side in POLARITIES else _NO_POLARITY for side in batch.polarities]
        judged = cross_entropy(self.polarity(said), torch.tensor(gold), reduction="none")
        return (missed + mistaken + _POLARITY_WEIGHT * judged).mean()


def train(student: Student, domains: Sequence[Domain], shares: Sequence[float], settings: Training) -> None:
    assert settings.steps is not None
    chooser = Random(0)
    if gains_from_bf16(torch.device("cpu")):
        halve_frozen_layers(student)
    adapters = [parameter for parameter in student.encoder.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(adapters, settings.lr, weight_decay=0, fused=True)
    optimiser.add_param_group({"params": student.polarity.parameters(), "lr": settings.head_lr})
    steps = settings.steps
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda done: rate_factor(settings, steps, done))
    student.train()
    for _ in track(range(steps), "Training"):
        for domain in chooser.choices(domains, shares, k=_DOMAINS_A_STEP):
            student.loss(draw_batch(domain, chooser)).backward()
        nn.utils.clip_grad_norm_(adapters, settings.clip)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()


def stored_weights(student: Student) -> dict[str, np.ndarray]:
    trained = {name: weights for name, weights in student.named_parameters() if weights.requires_grad}
    return {name: weights.detach().half().numpy() for name, weights in trained.items()}
