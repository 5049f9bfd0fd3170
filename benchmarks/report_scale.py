"""`absalab report` on a file and on one ten times its size: the time should grow no faster than the file.

Usage: python benchmarks/report_scale.py [--size 10000] [--stand-ins] [FLAG OF absalab report ...]

Each size is run with an empty cache, and then again with other topics and another grouping.
With --stand-ins the two models give made-up answers at no cost, which leaves the time of all the rest.
"""

import argparse
import csv
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from time import perf_counter
from typing import NamedTuple
from unittest.mock import patch
from zlib import crc32

import numpy as np

from absalab.data.corpora import open_corpus
from absalab.data.example import Example
from timing import megabytes

FIRST = ("--topics", "cleanliness, staff, price, noise, food, location, battery, screen, size, delivery")
SECOND = ("--topics", "comfort, service, value", "--by", "date", "--every", "week", "--by", "branch")
_WIDTH = 384  # of the real matcher's vectors
_AS_COMMAND = "--as-command"


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float


def write_reviews(file: Path, size: int) -> None:
    """Each is a sentence of the sample, with a number to make it unique, and with made-up columns."""
    sentences = [example.text for example in open_corpus("sample").examples("train")]
    drawn = np.random.default_rng(0).integers([len(sentences), 730, 5, 40], size=(size, 4)).tolist()
    with file.open("w", newline="", encoding="utf-8") as opened:
        writer = csv.writer(opened)
        writer.writerow(["review", "date", "rating", "branch"])
        for number, (sentence, day, stars, branch) in enumerate(drawn):
            posted = date(2024, 1, 1) + timedelta(day)
            writer.writerow(
                [f"{sentences[sentence]} #{number}", f"{posted:%d/%m/%Y}", stars + 1, f"B{branch}"]
            )


def measure(command: Sequence[str | Path], home: Path) -> Cost:
    start = perf_counter()
    process = subprocess.Popen(
        command, env=os.environ | {"ABSALAB_HOME": str(home)}, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("absalab report failed.")
    return Cost(perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes(usage))


def run_with_stand_ins() -> None:
    """The analyser answers with the sample's labels, and the matcher gives each word a random vector."""
    from absalab.cli import main
    from absalab.topics.matcher import Matcher

    labels = {example.text: example.aspects for example in open_corpus("sample").examples("train")}
    vectors = np.random.default_rng(0).normal(size=(4096, _WIDTH)).astype(np.float32)

    def annotate(_: object, examples: Sequence[Example], fast: bool) -> list[Example]:
        return [replace(example, aspects=labels[example.text.rpartition(" #")[0]]) for example in examples]

    def word_states(examples: Sequence[Example]) -> np.ndarray:
        return vectors[
            [crc32(form.encode()) % len(vectors) for example in examples for form in example.forms]
        ]

    matcher = Matcher("stand-in", "stand-in", word_states, vectors[:3], np.zeros(3), cut=0.05)
    with (
        patch("absalab.inference.pipeline.Pipeline.annotate", annotate),
        patch("absalab.cli.report_steps.matcher_for", lambda run: matcher),
    ):
        main()


def compare_sizes() -> None:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--size", type=int, default=10_000, help="of the smaller file")
    parser.add_argument("--stand-ins", action="store_true")
    given, flags = parser.parse_known_args()
    program = [sys.executable, *([__file__, _AS_COMMAND] if given.stand_ins else ["-m", "absalab"])]
    firsts = []
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        command = [*program, "report", str(home / "reviews.csv"), "--out", str(home / "report.html"), *flags]
        write_reviews(home / "reviews.csv", 10)
        measure([*command, *FIRST, "--dates", "day-first"], home)  # what a model does only at its first use
        for size in (given.size, 10 * given.size):
            write_reviews(home / "reviews.csv", size)
            shutil.rmtree(home / "cache" / "reports")
            costs = {"first": measure([*command, *FIRST], home), "again": measure([*command, *SECOND], home)}
            for turn, (seconds, processor, peak) in costs.items():
                print(
                    f"{size:>8,} reviews, {turn}: {seconds:7.1f} s, {processor:7.1f} s of CPU, {peak:5.0f} MB"
                )
            firsts.append(costs["first"])
    small, large = firsts
    print(f"Ten times the reviews take {large.seconds / small.seconds:.1f} times as long,", end=" ")
    print(f"and {large.processor_seconds / small.processor_seconds:.1f} times the CPU.")


if __name__ == "__main__":
    if _AS_COMMAND in sys.argv:
        sys.argv.remove(_AS_COMMAND)
        run_with_stand_ins()
    else:
        compare_sizes()
