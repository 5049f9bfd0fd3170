import pandas as pd
import pytest

from absalab.analysis.suspects import by_last_loss, evidence, suspects
from absalab.runs import records
from absalab.runs.store import open_run

LABELS = ["O", "S-NEG", "B-POS", "E-POS", "S-POS"]


def recording(*words):
    """Each word is its sentence, its place, its gold label, and the (g, label) of each visit."""
    targets = pd.DataFrame(
        [(example, 5 * place, 5 * place + 4, LABELS.index(gold)) for example, place, gold, _ in words],
        columns=["example", "start", "end", "gold"],
    )
    visits = pd.DataFrame(
        [
            (target, step, g, LABELS.index(said))
            for target, (*_, seen) in enumerate(words)
            for step, (g, said) in enumerate(seen)
        ],
        columns=["target", "step", "g", "predicted"],
    )
    return evidence(targets.assign(truth=targets.gold, probe=False), visits.sort_values("step"), LABELS)


def test_a_steady_rival_outranks_a_wavering_one_and_a_term_that_was_never_learnt():
    table = recording(
        (1, 0, "S-POS", [(0.99, "O")] * 4),
        (2, 0, "S-POS", [(0.95, "O"), (0.95, "O"), (0.95, "O"), (0.95, "O"), *[(0.95, "S-NEG")] * 2]),
        (3, 0, "O", [(0.9, "S-NEG")] * 4),
        (4, 0, "B-POS", [(0.98, "S-POS")] * 4),
        (5, 0, "S-NEG", [(0.99, "O"), (0.9, "O"), (0.2, "S-NEG"), (0.1, "S-NEG")]),
    )
    assert suspects(table).example.tolist() == [3, 2, 1, 4]
    assert by_last_loss(table).example.tolist() == [1, 4, 2, 3]
    assert by_last_loss(table, rivals_first=True).example.tolist() == [2, 3, 1, 4]


def test_the_words_of_one_term_are_one_suspect():
    ranked = suspects(recording((1, 2, "O", [(0.7, "B-POS")]), (1, 3, "O", [(0.9, "E-POS")])))
    assert ranked[["start", "end", "mean_g"]].to_numpy().tolist() == [[10, 19, pytest.approx(0.9)]]


def test_a_run_that_believes_every_label_has_no_suspect():
    assert suspects(recording((1, 0, "O", [(0.1, "O")]))).empty


def test_70_of_the_noisy_starters_top_100_are_planted():
    run = open_run("ce-noisy-rest14")
    (task,) = run.info.tasks
    table = evidence(records.read_targets(run, task.name), records.read_visits(run, task.name), task.labels)
    assert suspects(table).planted.head(100).sum() >= 70
