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

from absalab.nn.devices import gains_from_bf16
from absalab.nn.encoder import loading
from absalab.nn.encoder.plain import PlainEncoder
from absalab.runs.info import RunInfo
from absalab.runs.writer import RunWriter
from absalab.training.loop import Loop
from absalab.training.plan import Plan, Request, make_plan
from absalab.training.watch import Probe
from timing import Work, race, report

STEPS_A_ROUND, ROUNDS, WARM_UP = 4, 12, 2


def plan_for(data: str, device: str = "cpu", **settings: Any) -> Plan:
    return make_plan(Request("tagger-linear", [data], device=device, settings=settings))


def batches(plan: Plan, number: int) -> list[list[int]]:
    random = np.random.default_rng(number)
    size = plan.settings.batch
    return [random.choice(len(plan.splits.train), size, replace=False).tolist() for _ in range(STEPS_A_ROUND)]


def ours(data: str, **choices: Any) -> Work:
    plan = plan_for(data, **choices)
    loop = Loop(plan.model, plan.splits.train, plan.settings, seed=0)
    return lambda number: [loop.update(number, batch) for batch in batches(plan, number)]


def on_the_plain_path(data: str, **choices: Any) -> Work:
    """The same encoder, run as one that cannot be packed would be."""
    loading.PATHS = (PlainEncoder,)
    return ours(data, **choices)


def stock(data: str, rounds: int, device: str = "cpu", **choices: Any) -> Work:
    """Padded to the batch's longest, with the same adapters. Its tokenising is not timed.

    Float32 on a CPU; on a GPU, bf16 and fused AdamW.
    """
    from peft import LoraConfig, get_peft_model
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    plan, on_gpu = plan_for(data, **choices), device != "cpu"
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
    )
    model.train().to(device)
    trained = [p for p in model.parameters() if p.requires_grad]
    assert sum(map(torch.numel, trained)) == sum(
        p.numel() for p in plan.model.parameters() if p.requires_grad
    )
    plan.model.to("meta")  # so that its memory is not charged to the stock side
    optimiser = torch.optim.AdamW(trained, settings.lr, fused=on_gpu or None)

    def encode(batch: list[int]) -> Any:
        examples = [plan.splits.train[index] for index in batch]
        words = [list(example.forms) for example in examples]
        inputs = tokenizer(words, is_split_into_words=True, padding=True, return_tensors="pt")
        inputs["labels"] = torch.full_like(inputs.input_ids, -100)
        for row, example in enumerate(examples):
            for word, tag in enumerate(task.gold(example)):
                if pieces := inputs.word_to_tokens(row, word):
                    inputs.labels[row, pieces.start] = tag
        return inputs.to(device)

    encoded = [[encode(batch) for batch in batches(plan, number)] for number in range(rounds)]

    def work(number: int) -> None:
        for inputs in encoded[number]:
            with torch.autocast(device, torch.bfloat16, enabled=on_gpu):
                loss = model(**inputs).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(trained, settings.clip)
            optimiser.step()
            optimiser.zero_grad()
        loss.item()  # waits for the device, once a round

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
        "stock transformers, float32": partial(stock, data, WARM_UP + ROUNDS),
        "absalab, float32": partial(ours, data, precision="float32"),
        "absalab, plain path, float32": partial(on_the_plain_path, data, precision="float32"),
    }
    if gains_from_bf16(torch.device("cpu")):
        rivals["absalab, bf16"] = partial(ours, data, precision="bf16")
        rivals["absalab, plain path, bf16"] = partial(on_the_plain_path, data, precision="bf16")
    print(f"{data}, {STEPS_A_ROUND} steps a round, {torch.get_num_threads()} thread(s)")
    report(race(rivals, ROUNDS, WARM_UP), baseline="stock transformers, float32")
    print(f"The recorder adds {recorder_share(data):.1%} to an epoch.")
