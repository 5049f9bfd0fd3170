"""Predicting for 10,000 reviews, beside the transformers pipeline at its best batch size.

Both sides have the small analyser's weights, and go from raw text to spans. A round is a tenth of them.
Usage: python benchmarks/predict_speed.py
"""

from functools import partial
from time import perf_counter

import numpy as np
import torch

import absalab
from absalab.data.corpora import open_corpus
from absalab.inference.predictor import Predictor
from absalab.nn.devices import gains_from_bf16
from absalab.runs.store import DEFAULT_RUN, open_run
from timing import Work, race, report

ROUNDS, REVIEWS_A_ROUND = 10, 1000
BATCH_SIZES = (1, 4, 8, 16, 32, 64)


def reviews(number: int) -> list[str]:
    """Sentences of the sample, drawn at random."""
    sentences = [example.text for example in open_corpus("sample").examples("train")]
    return np.random.default_rng(number).choice(sentences, REVIEWS_A_ROUND).tolist()


def ours(fast: bool) -> Work:
    analyser, rounds = absalab.load(DEFAULT_RUN, device="cpu"), list(map(reviews, range(ROUNDS)))
    return lambda number: analyser.predict(rounds[number], fast=fast)


def stock(dtype: torch.dtype) -> Work:
    from transformers import AutoModelForTokenClassification, pipeline

    predictor = Predictor(open_run(DEFAULT_RUN), "cpu")
    encoder, labels = predictor.run.info.encoder, dict(enumerate(predictor.model.tasks[0].labels))
    model = AutoModelForTokenClassification.from_pretrained(encoder, id2label=labels)
    model.base_model.load_state_dict(predictor.model.get_submodule("encoder.transformer").state_dict())
    model.classifier = predictor.model.get_submodule("classifier")
    del predictor
    tag = pipeline(
        "token-classification", model.to(dtype), tokenizer=encoder, aggregation_strategy="first", device="cpu"
    )
    rounds = list(map(reviews, range(ROUNDS)))

    def seconds(size: int) -> float:
        start = perf_counter()
        tag(rounds[0][:256], batch_size=size)
        return perf_counter() - start

    best = min(BATCH_SIZES, key=seconds)
    print(f"In {dtype}, the pipeline is fastest in batches of {best}.", flush=True)
    return lambda number: tag(rounds[number], batch_size=best)


if __name__ == "__main__":
    print(f"{REVIEWS_A_ROUND:,} reviews a round, {torch.get_num_threads()} thread(s)")
    rivals = {"transformers pipeline": partial(stock, torch.float32), "absalab": partial(ours, fast=False)}
    if gains_from_bf16(torch.device("cpu")):
        rivals["transformers pipeline, bf16"] = partial(stock, torch.bfloat16)
        rivals["absalab, fast"] = partial(ours, fast=True)
    report(race(rivals, ROUNDS, warm_up=0), baseline="transformers pipeline")
