"""Predicting for many reviews, beside the transformers pipeline at its best batch size.

Both sides have the analyser's weights, and go from raw text to spans; only ours also finds opinion words.
The reviews are sentences of SemEval-2014, and none is used twice until all have been.
Usage: python benchmarks/predict_speed.py [RUN...] [--reviews N] [--threads N] [--bf16]
"""

import os
from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial
from multiprocessing import get_context
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

import absalab
from absalab.data.corpora import open_corpus
from absalab.runs.store import DEFAULT_RUN, LARGE_ANALYSER, open_run
from timing import Work, race, report

CORPORA = ("semeval/2014/laptop", "semeval/2014/restaurant")
BATCH_SIZES, TRIED_ON = (1, 4, 8, 16, 32, 64), 128
BASELINE = "transformers pipeline"


def rounds_of(reviews: int, rounds: int) -> list[list[str]]:
    corpora = map(open_corpus, CORPORA)
    texts = {e.text for corpus in corpora for split in ("train", "test") for e in corpus.examples(split)}
    shuffled = np.random.default_rng(0).permutation(np.array(sorted(texts), object))
    return [part.tolist() for part in np.array_split(np.resize(shuffled, reviews), rounds)]


def ours(run: str, rounds: list[list[str]], fast: bool) -> Work:
    analyser = absalab.load(run, device="cpu")
    analyser.predict("This loads the graph.", fast=fast)
    return lambda number: analyser.predict(rounds[number], fast=fast)


def stock(rounds: list[list[str]], folder: str, dtype: str, batch_size: int | None) -> Work:
    from transformers import pipeline

    tag = pipeline("token-classification", folder, aggregation_strategy="first", device="cpu", dtype=dtype)
    tag(rounds[0][:8])

    def seconds(size: int) -> float:
        start = perf_counter()
        tag(rounds[0][:TRIED_ON], batch_size=size)
        return perf_counter() - start

    best = batch_size or min(BATCH_SIZES, key=seconds)
    print(f"In {dtype}, the pipeline takes batches of {best}.", flush=True)
    return lambda number: tag(rounds[number], batch_size=best)


def prepare(run: str, folder: str) -> None:
    """Writes the run as a transformers checkpoint and fills our cache, so that neither counts in a peak."""
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    from absalab.inference.predictor import Predictor

    tagger, encoder = Predictor(open_run(run), "cpu").model, open_run(run).info.encoder
    labels = dict(enumerate(tagger.tasks[0].labels))
    model = AutoModelForTokenClassification.from_pretrained(encoder, id2label=labels)
    model.base_model.load_state_dict(tagger.get_submodule("encoder.transformer").state_dict())
    model.classifier = tagger.get_submodule("classifier")
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(encoder, add_prefix_space=True).save_pretrained(folder)
    for fast in (False, True):
        absalab.load(run, device="cpu").predict("This makes the graph.", fast=fast)


def compare(run: str, rounds: list[list[str]], bf16: bool, batch_size: int | None) -> None:
    with TemporaryDirectory() as folder:
        with get_context("spawn").Pool(1) as apart:
            apart.apply(prepare, (run, folder))
        rivals: dict[str, Callable[[], Work]] = {
            BASELINE: partial(stock, rounds, folder, "float32", batch_size),
            "absalab": partial(ours, run, rounds, fast=False),
            "absalab --fast": partial(ours, run, rounds, fast=True),
        }
        if bf16:
            rivals[f"{BASELINE}, bf16"] = partial(stock, rounds, folder, "bfloat16", None)
        report(race(rivals, len(rounds), warm_up=0), BASELINE)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", default=[DEFAULT_RUN, LARGE_ANALYSER])
    parser.add_argument("--reviews", type=int, default=10_000, help="in all the rounds together")
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--threads", type=int, default=os.cpu_count(), help="by default, one for each core")
    parser.add_argument("--batch-size", type=int, help="the pipeline's, if an earlier run has found the best")
    parser.add_argument("--bf16", action="store_true", help="also time the pipeline in bf16")
    options = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = os.environ["RAYON_NUM_THREADS"] = str(options.threads)
    for name in options.runs:
        print(
            f"\n{name}: {options.reviews:,} reviews in {options.rounds} rounds, {options.threads} thread(s)"
        )
        compare(name, rounds_of(options.reviews, options.rounds), options.bf16, options.batch_size)
