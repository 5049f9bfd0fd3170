"""One sentence from the shell, beside the time that Python takes just to import transformers' pipeline.

The first call, which makes the graph, is timed by itself in an empty home. The others take turns.
Usage: python benchmarks/predict_one_sentence.py [RUN] [--rounds N]
"""

import os
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from absalab.runs.store import DEFAULT_RUN
from timing import Timing, megabytes, report

SENTENCE = "The screen is sharp, but the battery drains fast."
BASELINE = "importing transformers"


def measure(arguments: list[str]) -> tuple[float, float]:
    """Seconds and peak megabytes of a new Python process."""
    start = perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed.")
    return perf_counter() - start, megabytes(usage)


def compare(run: str, rounds: int, home: Path) -> None:
    predict = ["-m", "absalab", "predict", "--run", run, "--device", "cpu", SENTENCE]
    ours = {"absalab predict": predict, "absalab predict --fast": [*predict, "--fast"]}
    for name, arguments in ours.items():
        seconds, peak = measure(arguments)
        stored = sum(file.stat().st_size for file in home.rglob("*") if file.is_file()) / 1e6
        print(f"First {name}: {seconds:.1f} s, peak {peak:.0f} MB. The cache then holds {stored:.0f} MB.")
    rivals = {BASELINE: ["-c", "from transformers import BertModel, pipeline"], **ours}
    results = [{name: measure(arguments) for name, arguments in rivals.items()} for _ in range(rounds)]
    timings = {
        name: Timing([result[name][0] for result in results], max(result[name][1] for result in results))
        for name in rivals
    }
    report(timings, BASELINE)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("run", nargs="?", default=DEFAULT_RUN, help="a run that ships with the product")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # pip compiles the code that it installs
    with TemporaryDirectory() as folder:
        os.environ["ABSALAB_HOME"] = folder
        compare(options.run, options.rounds, Path(folder))
