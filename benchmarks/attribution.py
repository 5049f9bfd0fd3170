"""Integrated gradients for 16 aspects, beside Captum on the stock transformers model, one at a time.

Both sides have the weights of the starter asc-bert. The stock side is told how many steps are enough.
Usage: python benchmarks/attribution.py
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor

from absalab.data.corpora import open_corpus
from absalab.data.example import POLARITIES, Example
from absalab.inference.attribution import integrated_gradients
from absalab.inference.predictor import Predictor
from absalab.runs.store import open_run
from absalab.tasks.base import Target
from absalab.tasks.polarity import term_target
from absalab.views.attribution import Attribution
from timing import Work, race, report

ASPECTS, ROUNDS = 16, 3


def questions() -> list[tuple[Example, Target]]:
    examples = open_corpus("sample").examples("test")
    return [(e, term_target(e, aspect)) for e in examples for aspect in e.aspects][:ASPECTS]


def ours(precision: str) -> Callable[[int], list[Attribution]]:
    predictor, asked = Predictor(open_run("asc-bert"), "cpu"), questions()
    predictor.run.info.settings["precision"] = precision
    return lambda number: [integrated_gradients(predictor, *question) for question in asked]


def stock(answers: list[Attribution]) -> Work:
    from captum.attr import IntegratedGradients
    from transformers import AutoModel

    predictor = Predictor(open_run("asc-bert"), "cpu")
    trained = predictor.model
    model = AutoModel.from_pretrained(predictor.run.info.encoder, add_pooling_layer=False).eval()
    model.load_state_dict(trained.get_submodule("encoder.transformer").state_dict())
    classifier = trained.get_submodule("classifier")
    inputs = [trained.prepare([predictor.focused(*question)]) for question in questions()]

    def log_odds(embeddings: Tensor, segments: Tensor, label: int) -> Tensor:
        logits = classifier(model(inputs_embeds=embeddings, token_type_ids=segments).last_hidden_state[:, 0])
        return logits[:, label] - logits[:, torch.arange(len(POLARITIES)) != label].logsumexp(1)

    def work(number: int) -> None:
        for pieces, answer in zip(inputs, answers, strict=True):
            text = model.get_input_embeddings()(pieces.ids).detach()[None]
            by_piece, _ = IntegratedGradients(log_odds).attribute(
                text,
                text * (pieces.owners < 0)[:, None],
                additional_forward_args=(pieces.segments[None], POLARITIES.index(answer.label)),
                n_steps=answer.steps,
                return_convergence_delta=True,
            )
            assert np.isclose(by_piece.sum().item(), answer.weights.sum(), atol=0.01)

    return work


if __name__ == "__main__":
    exact, fast = ours("float32")(0), ours("auto")(0)
    rivals: dict[str, Callable[[], Work]] = {
        "Captum, stock, float32": partial(stock, exact),
        "absalab, float32": partial(ours, "float32"),
        "absalab, bf16 if it gains": partial(ours, "auto"),
    }
    print(f"{ASPECTS} aspects a round, {torch.get_num_threads()} thread(s)")
    report(race(rivals, ROUNDS, warm_up=0), baseline="Captum, stock, float32")
    moved = [
        abs(a.weights - b.weights).max() / abs(a.weights).max() for a, b in zip(exact, fast, strict=True)
    ]
    print(
        f"bf16 moves a word's weight by {np.median(moved):.1%} of the largest, and {max(moved):.1%} at most."
    )
