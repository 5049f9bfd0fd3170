"""A training step on CUDA, with GHM and the recorder, beside stock transformers with bf16 and fused AdamW.

The encoder has the quick one's shape and random weights, so nothing is downloaded.
It uses the first card; CUDA_VISIBLE_DEVICES chooses another.
Usage: python benchmarks/cuda_step.py [DATA]
"""

import sys
from functools import partial
from tempfile import TemporaryDirectory

import torch

from absalab.data.corpora import open_corpus
from absalab.doctor.tiny import save_random_encoder
from absalab.nn.devices import working_gpus
from timing import race, report
from training_step import STEPS_A_ROUND, ours, stock

ROUNDS, WARM_UP = 50, 20  # the warm-up captures the common shapes
BASELINE = "stock transformers, bf16"
SHAPE = {"hidden_size": 384, "num_hidden_layers": 6, "num_attention_heads": 12, "intermediate_size": 1536}


def compare(data: str, device: str, rounds: int, warm_up: int) -> None:
    with TemporaryDirectory() as encoder:
        save_random_encoder(encoder, open_corpus(data).examples("train"), **SHAPE)
        our_step = partial(ours, data, device=device, encoder=encoder, precision="bf16", loss="ghm")
        rivals = {
            BASELINE: partial(stock, data, warm_up + rounds, device, encoder=encoder),
            "absalab, eager": partial(our_step, capture=False),
            "absalab, CUDA graphs": our_step,
        }
        report(race(rivals, rounds, warm_up), BASELINE)


if __name__ == "__main__":
    if "cuda:0" not in working_gpus():
        sys.exit("This benchmark needs a CUDA device that works. `absalab doctor` lists the devices.")
    data = sys.argv[1] if len(sys.argv) > 1 else "sample"
    print(f"{data}, {STEPS_A_ROUND} steps a round, {torch.cuda.get_device_name()}")
    compare(data, "cuda", ROUNDS, WARM_UP)
