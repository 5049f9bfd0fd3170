"""Awkward files at one size and at ten times that: time and memory should grow no faster than the job.

Usage: python benchmarks/file_scale.py
"""

import io
import json
import multiprocessing
import resource
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from time import process_time

from openpyxl import Workbook
from openpyxl.styles import Font

import absalab
from absalab.data.readers import read_bytes
from absalab.data.results import Per, Results
from absalab.data.reviews import open_reviews
from timing import megabytes

SENTENCE = "The soup was cold. "
Job = Callable[[], object]
_load = cache(partial(absalab.load, device="cpu"))


def mentions(count: int) -> Job:
    record = {"text": SENTENCE * count, "aspects": [{"term": "soup", "polarity": "negative"}] * count}
    return partial(read_bytes, json.dumps(record).encode(), "mentions.jsonl")


def long_text(run: str, sentences: int) -> Job:
    return partial(_load(run).predict, SENTENCE * sentences)


def many_terms(run: str, terms: int) -> Job:
    aspects = [
        {"start": start + 4, "end": start + 8} for start in range(0, terms * len(SENTENCE), len(SENTENCE))
    ]
    return partial(_load(run).predict, [{"text": SENTENCE * terms, "aspects": aspects}])


def long_cell(characters: int) -> Job:
    cell = "Fine, I say.\n" * (characters // 13)
    return partial(give_back, f'id,text\n1,"{cell}"\n'.encode(), "csv", 1)


def csv_rows(rows: int) -> Job:
    return partial(give_back, ("id,text\n" + f"007,{SENTENCE}\n" * rows).encode(), "csv", rows)


def styled_rows(rows: int) -> Job:
    book, file = Workbook(), io.BytesIO()
    for number in range(1, rows + 2):
        book.active.cell(number, 1, SENTENCE if number > 1 else "text")
        book.active.cell(number, 16_384).font = Font(bold=True)
    book.save(file)
    return partial(give_back, file.getvalue(), "xlsx", rows)


def give_back(content: bytes, format: str, expected_rows: int) -> None:
    """Read the rows and write them again, with no model between."""
    reviews = open_reviews(content, f"reviews.{format}")
    rows = list(reviews.read())
    assert len(rows) == expected_rows
    Results(reviews, rows, Per.REVIEW).as_bytes(format)


CASES: dict[str, tuple[Callable[[int], Job], int]] = {
    "mentions of one term, without offsets": (mentions, 200),
    "sentences in one text, analyser": (partial(long_text, "analyser"), 400),
    "given terms in one text, atae-lstm": (partial(many_terms, "atae-lstm"), 400),
    "characters in one cell": (long_cell, 200_000),
    "rows of a CSV": (csv_rows, 10_000),
    "rows with a style in Excel's last column": (styled_rows, 100),
}


def measure(set_up: Callable[[int], Job], size: int) -> list[tuple[float, float]]:
    """CPU seconds, and the process's peak megabytes so far, at each size."""
    measured = []
    for job in map(set_up, (size // 10, size, 10 * size)):  # the first only warms up
        start = process_time()
        job()
        measured.append((process_time() - start, megabytes(resource.getrusage(resource.RUSAGE_SELF))))
    return measured[1:]


if __name__ == "__main__":
    print(f"{'':52}{'CPU seconds':>16}{'times':>7}{'peak MB':>14}")
    for name, (set_up, size) in CASES.items():
        with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as fresh:
            (small, small_peak), (large, large_peak) = fresh.submit(measure, set_up, size).result()
        seconds = f"{small:8.3f}{large:8.3f}{large / small:7.1f}"
        print(f"{size:>8,} {name:43}{seconds}{small_peak:7.0f}{large_peak:7.0f}", flush=True)
