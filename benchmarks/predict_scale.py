"""`absalab predict --file` on 10,000 reviews and on 100,000: the time should grow no faster than the file.

Usage: python benchmarks/predict_scale.py
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np

from absalab.data.corpora import open_corpus
from timing import megabytes

SIZES = (1, 10_000, 100_000)  # the first is the cost of starting up


def measure(reviews: int, folder: Path) -> tuple[float, float]:
    """Seconds and peak megabytes. Each review is a sentence of the sample, drawn at random."""
    sentences = [example.text for example in open_corpus("sample").examples("train")]
    source, answers = folder / "reviews.jsonl", folder / "answers.jsonl"
    drawn = np.random.default_rng(0).integers(len(sentences), size=reviews)
    source.write_text("".join(json.dumps({"text": sentences[index]}) + "\n" for index in drawn))
    start = perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "absalab", "predict", "--run", "analyser", "--file", source, "--out", answers]
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds = perf_counter() - start
    if status or answers.read_bytes().count(b"\n") != reviews:
        sys.exit("predict did not answer for every review.")
    return seconds, megabytes(usage)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        results = [measure(size, Path(folder)) for size in SIZES]
    for size, (seconds, peak) in zip(SIZES, results, strict=True):
        print(f"{size:>8,} reviews {seconds:8.1f} s {peak:6.0f} MB")
    start_up, small, large = (seconds for seconds, _ in results)
    print(f"Ten times the reviews take {large / small:.1f} times as long,", end=" ")
    print(f"or {(large - start_up) / (small - start_up):.1f} times without the start-up.")
