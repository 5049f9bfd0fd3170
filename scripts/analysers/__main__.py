"""Makes the analysers anew: `python -m analysers FOLDER`. It goes on from whatever is in the folder."""

import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from safetensors.numpy import save_file

from absalab.data.corpora import open_corpus
from absalab.data.writers import write_file
from absalab.inference.predictor import Predictor
from absalab.paths import STARTERS
from absalab.runs.run import INFO, WEIGHTS, Run
from absalab.runs.store import has_run, open_run
from absalab.tasks.tagging import OUTSIDE
from absalab.training import session
from absalab.training.plan import Request, make_plan
from analysers import mixes
from analysers.leaning import best_lean

SHARED = {"opinions": True, "batch": 24, "warmup": 0.06, "select": "last", "recorded": 0, "calibrate": True}
ENGLISH_TESTS = (*mixes.SEMEVAL, "dmaste/beauty")
MIXES: dict[str, Callable[[], mixes.Mix]] = {
    "review-mix": mixes.english,
    "taught-mix": lambda: mixes.taught_by("analyser-large-start"),
    "finishing-mix": mixes.finishing,
    "convention-mix": mixes.in_semevals_convention,
    "two-teachers-mix": lambda: mixes.taught_by_two("analyser-large-third"),
    "review-corpora": mixes.review_corpora,
    "closing-mix": lambda: mixes.closing("analyser-large"),
    "multilingual-mix": mixes.multilingual,
}


class Stage(NamedTuple):
    name: str
    mix: str
    settings: dict[str, Any]
    parent: str | None = None
    ships_as: str | None = None
    tests: tuple[str, ...] = ENGLISH_TESTS  # whose scores the starter keeps


STAGES = (
    Stage(
        "analyser-large-start",
        "review-mix",
        {"encoder": "FacebookAI/roberta-base", "rank": 16, "lr": 0.001, "o_bias": 0, "steps": 1570},
    ),
    Stage("analyser-large-second", "finishing-mix", {"lr": 0.0005, "steps": 420}, "analyser-large-start"),
    Stage("analyser-large-third", "convention-mix", {"lr": 0.0007, "steps": 1300}, "analyser-large-second"),
    Stage("large", "review-corpora", {"lr": 0.0002, "steps": 200}, "analyser-large-third", "analyser-large"),
    Stage("analyser-start", "review-mix", {"rank": 48, "lr": 0.002, "steps": 1570}),
    Stage("analyser-second", "taught-mix", {"lr": 0.002, "steps": 2200}, "analyser-start"),
    Stage("analyser-third", "two-teachers-mix", {"lr": 0.002, "steps": 5000}, "analyser-second"),
    Stage("analyser-fourth", "review-corpora", {"lr": 0.0005, "steps": 340}, "analyser-third"),
    Stage("small", "closing-mix", {"lr": 0.001, "steps": 3000}, "analyser-fourth", "analyser"),
    Stage(
        "multilingual",
        "multilingual-mix",
        {
            "encoder": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
            "rank": 16,
            "lr": 0.001,
            "head_lr": 0.004,
            "steps": 1580,
        },
        ships_as="analyser-multilingual",
        tests=tuple(f"m-absa/hotel/{language}" for language in mixes.LANGUAGES[1:]),
    ),
)


def write_mix(name: str) -> None:
    mix, folder = MIXES[name](), Path(name)
    folder.mkdir(exist_ok=True)
    write_file(mix.dev, folder / "dev.jsonl")
    write_file(mix.train, folder / "train.jsonl")


def train(stage: Stage) -> Run:
    if has_run(stage.name):
        run = open_run(stage.name)
        return session.resume(run) if run.can_resume else run
    if not Path(stage.mix, "train.jsonl").exists():
        write_mix(stage.mix)
    request = Request(
        "tagger-linear", [stage.mix], stage.name, stage.parent, settings=SHARED | stage.settings
    )
    corpus = replace(open_corpus(stage.mix), name=stage.mix)  # or the run would name it by its whole path
    return session.train(make_plan(request, [corpus]))


def thin_histograms(folder: Path) -> None:
    """Those of every tenth step are kept, since all would be as large as the weights."""
    for file in folder.glob("*.histograms.parquet"):
        kept = pd.read_parquet(file).query("step % 10 == 0")
        kept.to_parquet(file, index=False, compression="zstd", compression_level=15)


def ship(run: Run, name: str, stage: Stage) -> None:
    folder = STARTERS / name
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(run.folder, folder, ignore=shutil.ignore_patterns(".*"))
    thin_histograms(folder)
    dev = open_corpus(stage.mix).examples("dev")
    lean, weights = best_lean(Predictor(run), dev), run.weights()
    weights["classifier.bias"][OUTSIDE] -= lean
    save_file(weights, folder / WEIGHTS)
    predictor = Predictor(Run.read(folder))
    scored = {"dev": dev} | {data: open_corpus(data).for_scoring() for data in stage.tests}
    metrics = {data: predictor.evaluate(examples, data) for data, examples in scored.items()}
    info = run.info.model_copy(update={"metrics": metrics})
    (folder / INFO).write_text(info.model_dump_json(indent=1) + "\n", encoding="utf-8")
    print(f"{name} leans by {lean}: {Run.read(folder).headline()}")


if __name__ == "__main__":
    work = Path(sys.argv[1]).absolute()
    work.mkdir(exist_ok=True)
    os.chdir(work)
    os.environ["ABSALAB_HOME"] = str(work / "home")
    for stage in STAGES:
        trained = train(stage)
        if stage.ships_as:
            ship(trained, stage.ships_as, stage)
