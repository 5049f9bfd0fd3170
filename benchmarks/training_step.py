"""A training step beside stock transformers, and the recorder's share of it.

Usage: python benchmarks/training_step.py [DATA]
"""

import os
import sys
import tempfile
from functools import partial
from itertools import islice
from time import perf_counter
from typing import Any

import numpy as np
import torch

from absalab.runs.info import RunInfo
from absalab.runs.writer import RunWriter
from absalab.training.loop import Loop
from absalab.training.plan import Plan, Request, make_plan
from absalab.training.watch import Probe
from timing import Work, race, report

STEPS_A_ROUND, ROUNDS = 4, 12


def plan_for(data: str, **settings: Any) -> Plan:
    return make_plan(Request("tagger-linear", [data], device="cpu", settings=settings))


def batches(plan: Plan, number: int) -> list[list[int]]:
    random = np.random.default_rng(number)
    size = plan.settings.batch
    return [random.choice(len(plan.splits.train), size, replace=False).tolist() for _ in range(STEPS_A_ROUND)]


def ours(data: str, precision: str) -> Work:
    plan = plan_for(data, precision=precision)
    loop = Loop(plan.model, plan.splits.train, plan.settings, seed=0)
    return lambda number: [loop.update(number, batch) for batch in batches(plan, number)]


def stock(data: str) -> Work:
    """Float32, padded to the batch's longest, with the same adapters. Its tokenising is not timed."""
    from peft import LoraConfig, get_peft_model
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    plan = plan_for(data)
    settings: Any = plan.settings
    task = plan.model.tasks[0]
    tokenizer = AutoTokenizer.from_pretrained(settings.encoder)
    model = get_peft_model(
        AutoModelForTokenClassification.from_pretrained(settings.encoder, num_labels=len(task.labels)),
        LoraConfig(
            task_type="TOKEN_CLS",
            r=settings.rank,
            lora_alpha=settings.rank,
            target_modules=["query", "key", "value", "dense"],
        ),
    ).train()
    trained = [p for p in model.parameters() if p.requires_grad]
    assert sum(map(torch.numel, trained)) == sum(
        p.numel() for p in plan.model.parameters() if p.requires_grad
    )
    plan.model.to("meta")  # so that its memory is not charged to the stock side
    optimiser = torch.optim.AdamW(trained, settings.lr)

    def encode(batch: list[int]) -> Any:
        examples = [plan.splits.train[index] for index in batch]
        words = [list(example.forms) for example in examples]
        inputs = tokenizer(words, is_split_into_words=True, padding=True, return_tensors="pt")
        inputs["labels"] = torch.full_like(inputs.input_ids, -100)
        for row, example in enumerate(examples):
            for word, tag in enumerate(task.gold(example)):
                if pieces := inputs.word_to_tokens(row, word):
                    inputs.labels[row, pieces.start] = tag
        return inputs

    encoded = [[encode(batch) for batch in batches(plan, number)] for number in range(ROUNDS + 2)]

    def work(number: int) -> None:
        for inputs in encoded[number]:
            model(**inputs).loss.backward()
            torch.nn.utils.clip_grad_norm_(trained, settings.clip)
            optimiser.step()
            optimiser.zero_grad()

    return work


def recorder_share(data: str) -> float:
    """Over one epoch: observing each step, scoring the probe, and building and writing the tables."""
    plan = plan_for(data, loss="ghm")
    loop = Loop(plan.model, plan.splits.train, plan.settings, seed=0)
    (recorder,) = loop.recorders.values()
    observe, spent = recorder.observe, 0.0

    def timed(*arguments: Any) -> None:
        nonlocal spent
        start = perf_counter()
        observe(*arguments)
        spent += perf_counter() - start

    recorder.__dict__["observe"] = timed
    start = perf_counter()
    steps = list(islice(loop.steps(), len(plan.splits.train) // plan.settings.batch))
    stepping = perf_counter() - start
    probe, start = Probe(loop, plan.probe), perf_counter()
    plan.model.eval()
    with loop.precision():
        probe.record(len(steps))
    with (
        tempfile.TemporaryDirectory() as os.environ["ABSALAB_HOME"],
        RunWriter("r", RunInfo(recipe="")) as run,
    ):
        probe.save_records(run)
        return (spent + perf_counter() - start) / (stepping - spent)


if __name__ == "__main__":
    data = sys.argv[1] if len(sys.argv) > 1 else "sample"
    rivals = {
        "stock transformers, float32": partial(stock, data),
        "absalab, float32": partial(ours, data, "float32"),
        "absalab, bf16": partial(ours, data, "bf16"),
    }
    print(f"{data}, {STEPS_A_ROUND} steps a round, {torch.get_num_threads()} thread(s)")
    report(race(rivals, ROUNDS, warm_up=2), baseline="stock transformers, float32")
    print(f"The recorder adds {recorder_share(data):.1%} to an epoch.")
