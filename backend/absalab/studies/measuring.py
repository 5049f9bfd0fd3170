"""Carrying out one trial. It needs nothing from this machine's disk but the starters, and leaves nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

import numpy as np
import pandas as pd

from absalab.analysis.graph_statistics import attention_by_distance
from absalab.data.corpora import Corpus
from absalab.data.example import Example
from absalab.data.jsonl import to_line
from absalab.errors import AbsaError
from absalab.inference.graphs import all_graphs
from absalab.inference.predictor import Predictor
from absalab.models.core.answers import require_labels, scored_tasks
from absalab.models.core.registry import find_recipe
from absalab.runs.run import Run
from absalab.studies.declaration import Setup
from absalab.studies.trials import Trial
from absalab.training import session
from absalab.training.plan import Plan, Request, make_plan
from absalab.views.graphs import DependencyGraph
from absalab.views.layers import PROBE_CASES

_TOP_LAYERS = 4
_SEEDED = Lock()  # torch has one random generator a process, and a cluster's worker may have several threads


@dataclass(frozen=True)
class Order:
    setup: Setup
    seed: int
    corpora: Mapping[str, Corpus]  # in memory, under the setup's names for them
    device: str | None = None

    @property
    def request(self) -> Request:
        recipe, preset, data, settings, _ = self.setup
        return Request(recipe, data, preset=preset, seed=self.seed, device=self.device, settings=settings)

    def plan(self) -> Plan:
        plan = make_plan(self.request, [self.corpora[name] for name in self.setup.data])
        tested = self.corpora[self.setup.test].examples("test")
        require_labels(plan.model, tested, f"The test split of {self.setup.test}")
        if self.setup.test not in self.setup.data and any(e.overlap_key in plan.seen for e in tested):
            raise AbsaError(f"{self.setup.data[0]} holds test sentences of {self.setup.test}.")
        # A trial keeps no gradient records, and scores the test set itself.
        return replace(plan, probe=[], splits=replace(plan.splits, tests={}))


def carry_out(order: Order) -> Trial:
    with _SEEDED, TemporaryDirectory() as scratch:
        return measure(session.train(order.plan(), folder=Path(scratch, "run")), order)


def measure(run: Run, order: Order) -> Trial:
    info, setup = run.info, order.setup
    if not run.can_answer:
        raise AbsaError(f"`{info.command}` left no weights. {' '.join(info.warnings)}")
    predictor = Predictor(run, order.device)
    tested = [name for name in {setup.data[0], setup.test} if "test" in order.corpora[name].splits]
    tests = {name: _test_measures(predictor, order.corpora[name]) for name in sorted(tested)}
    if run.has_table(PROBE_CASES):
        tests[setup.test] |= _probe_measures(run.table(PROBE_CASES))
    preset = find_recipe(info.recipe).configure(info.preset).model_dump()
    epochs = run.table("epochs").set_index("step")
    return Trial(
        **info.model_dump(
            include={"command", "recipe", "preset", "seed", "settings", "hardware", "versions"}
        ),
        data=setup.data,
        changed=[key for key, value in setup.settings.items() if value != preset[key]],
        contents={name: contents(corpus) for name, corpus in order.corpora.items()},
        state=run.state,
        seconds=min(info.seconds, info.processor_seconds),
        headline=(headline := next(iter(tests[setup.test]))),
        dev=info.metrics.get("dev", {}).get(headline, 0),
        epochs=epochs.dropna(axis=1).round(4).to_dict("list"),
        measures={test: {name: own.tolist() for name, own in found.items()} for test, found in tests.items()},
    )


def contents(corpus: Corpus) -> str:
    lines = [to_line(example) for split in corpus.splits for example in corpus.examples(split)]
    return blake2b("\n".join(lines).encode(errors="surrogatepass"), digest_size=8).hexdigest()


def _test_measures(predictor: Predictor, corpus: Corpus) -> dict[str, np.ndarray]:
    """Each is `[classes, 2, sentences]`; the task's main score comes first."""
    examples = predictor.enrich([example for example in corpus.examples("test") if example.words])
    task = scored_tasks(predictor.model, examples)[0]
    examples = list(filter(task.teaches, examples))
    answers = [one[task.name] for one in predictor.answer(examples)]
    tallies = list(map(task.tally, examples, answers))
    found = {name: np.stack([tally[name] for tally in tallies], -1) for name in tallies[0]}
    if DependencyGraph.kind in predictor.run.info.views:
        found["attention_distance"] = _attention_distances(predictor, examples)
    return found


def _attention_distances(predictor: Predictor, examples: Sequence[Example]) -> np.ndarray:
    aspects = [len(example.aspects) for example in examples]
    distances = attention_by_distance(all_graphs(predictor, examples))["mean"]
    return np.array([[np.bincount(np.repeat(range(len(examples)), aspects), distances).round(2), aspects]])


def _probe_measures(cases: pd.DataFrame) -> dict[str, np.ndarray]:
    """On dev: the top four layers together, and those below them."""
    tallies = np.stack([own[["right", "of"]].to_numpy().T for _, own in cases.groupby("layer")])
    parts = {"probe_top": tallies[-_TOP_LAYERS:], "probe_rest": tallies[:-_TOP_LAYERS]}
    return {name: part.sum(0, keepdims=True) for name, part in parts.items()}
