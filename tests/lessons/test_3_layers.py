import numpy as np

from absalab.analysis.layers import with_intervals
from absalab.runs.store import open_run
from absalab.studies.claims import SHIPPED_RESULTS, report
from absalab.studies.declaration import studies
from absalab.studies.trials import SHIPPED, read_trials
from absalab.views.layers import PROBE
from statements import Checked

lesson = Checked(
    "3-layers",
    background=[
        "A Transformer rewrites",
        "The usual classifier reads",
        "freeze the trained model",
        "A probe shows what can be read",
        "One sentence cannot rank",
        "also make the model larger",
        "A gain might come from size",
    ],
)


def branches(run, text, aspect=None):
    """The view, each branch's label, and the model's."""
    view = lesson.shown(text, run=run).view(aspect=aspect)
    labels = np.array(view.labels)
    return view, list(labels[view.probabilities[:, 0].argmax(1)]), labels[view.combined[0].argmax()]


def test_nothing_is_said_unchecked():
    assert lesson.unchecked() == []


@lesson.answers("has six layers. Whose probes", "The upper three")
@lesson.holds("Each of the upper three beats each", "intervals of neighbouring layers overlap")
def test_the_upper_layers_probe_better():
    probe = with_intervals(lesson.shown("probe").run().table(PROBE))
    assert list(probe.layer) == [1, 2, 3, 4, 5, 6]
    assert probe.score[3:].min() > probe.score[:3].max() + 0.03
    assert (probe.low.to_numpy()[1:] < probe.high.to_numpy()[:-1]).all()
    assert (probe.low.to_numpy()[:-1] < probe.high.to_numpy()[1:]).all()


@lesson.answers("Where will the four branches differ", "On an opinion that is put indirectly")
@lesson.holds("P-SUM passes each of the top four", "a kind of vote: negative", "all four are sure")
def test_psums_branches_differ_on_the_indirect_opinion():
    food, _, answer = branches("asc-psum", "The view")
    view, votes, _ = branches("asc-psum", "The view", "view")
    assert (food.wiring, food.layers) == ("parallel", (6, 5, 4, 3))
    assert answer == "negative"
    assert food.probabilities.max() < 0.85
    assert np.ptp(food.probabilities, axis=0).max() > 0.15 > np.ptp(view.probabilities, axis=0).max()
    assert votes == ["positive"] * 4
    assert view.probabilities.max(-1).min() > 0.9


@lesson.holds("as the slanting arrows show", "every branch takes food for positive", "and calls it negative")
def test_hsum_errs_on_one_sentence_and_not_on_the_other():
    view, votes, _ = branches("asc-hsum", "The view")
    assert view.wiring == "hierarchical"
    assert votes == ["positive"] * 4
    assert branches("asc-hsum", "The soup")[2] == "negative"


@lesson.holds("each from one seed")
def test_the_three_scores_are_on_one_test_set():
    infos = [open_run(name).info for name in ("asc-bert", "asc-psum", "asc-hsum")]
    assert len({(*info.metrics, info.encoder) for info in infos}) == 1


@lesson.holds("The choice of baseline matters", "stopped at its lowest dev loss", "and the gain is gone")
def test_the_gain_of_combining_layers_depends_on_the_baseline():
    found = report(studies()["layers-polarity"], "L2", {SHIPPED_RESULTS: read_trials(SHIPPED)})
    against = {judgement.compared: judgement for judgement in found.judgements}
    (deciding,) = found.deciding
    assert (deciding.compared, deciding.verdict) == ("mean(psum, hsum) − lowest-loss", "supported")
    assert abs(against["mean(psum, hsum) − 4-epochs"].effect.value) < 0.25
