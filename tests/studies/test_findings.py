"""Declarations, and what is concluded from trials that are made up here."""

import lzma

import numpy as np
import pytest

from absalab.errors import AbsaError
from absalab.models.core.recipe import PRESETS
from absalab.studies import claims
from absalab.studies.declaration import claim_homes, read_study, studies
from absalab.studies.findings import Findings
from absalab.studies.loss_map import LossMap, mapped_data
from absalab.studies.running import full_settings
from absalab.studies.scopes import Scope
from absalab.studies.trials import SHIPPED, Trial, read_trials, users_folder

STUDY = """
data = "sample"
every = { recipe = "lstm" }
search = { lr = [0.1, 0.2] }
arms = { plain = {}, wide = { hidden = [4, 8] } }
claims.X = { says = "Width helps.", contrasts = [{ says = "wide less plain", a = "wide", b = "plain" }] }
"""


@pytest.fixture
def declare(tmp_path):
    def declare(text=STUDY):
        (tmp_path / "mine.toml").write_text(text)
        return read_study(tmp_path / "mine.toml")

    return declare


def trials(dev, test, seeds=range(3), data="sample", **settings):
    right = (np.arange(1000) < 1000 * test).astype(int).tolist()
    return [
        Trial(
            command="", recipe="lstm", preset="quick", data=(data,), seed=seed, changed=list(settings),
            settings={"hidden": 128, "encoder": "e"} | settings, contents={data: "x"}, state="finished",
            hardware="", versions={}, seconds=1, headline="accuracy", dev=dev, epochs={},
            measures={data: {"accuracy": [[right, [1] * 1000]]}},
        )
        for seed in seeds
    ]  # fmt: skip


def grid(seeds=range(3)):
    """Dev and test disagree throughout."""
    return [
        *trials(0.5, 0.9, seeds, lr=0.1), *trials(0.6, 0.6, seeds, lr=0.2),
        *trials(0.8, 0.7, seeds, lr=0.1, hidden=4), *trials(0.7, 0.95, seeds, lr=0.2, hidden=4),
        *trials(0.1, 0.99, seeds, lr=0.1, hidden=8), *trials(0.2, 0.98, seeds, lr=0.2, hidden=8),
    ]  # fmt: skip


def judged(study, found):
    return claims.report(study, "X", {claims.USERS_RUNS: found})


def test_dev_chooses_each_arms_setting_and_each_sides_arm(declare):
    findings = Findings(declare(), "sample", "quick", grid())
    assert findings.table()[["arm", "chosen"]].to_numpy().tolist() == [
        ["plain", "lr=0.2"], ["wide hidden=4", "lr=0.1"], ["wide hidden=8", "lr=0.2"],
    ]  # fmt: skip
    (found,) = judged(declare(), grid()).judgements
    assert (found.compared, found.verdict) == ("wide hidden=4 − plain", "supported")
    assert found.effect.value == pytest.approx(10)


def test_only_seeds_that_every_arm_has_count(declare):
    (found,) = judged(declare(), grid(range(4))[1:]).judgements
    assert found.seeds == [1, 2, 3]
    assert judged(declare(), grid()[1:]).verdict == "not run"


@pytest.mark.parametrize(("seeds", "missing"), [(3, 2), (4, 1), (5, 0), (6, 0)])
def test_a_clear_gain_is_settled_only_once_the_planned_seeds_have_run(declare, seeds, missing):
    report = judged(declare("seeds = 5" + STUDY), grid(range(seeds)))
    settled = missing == 0
    assert report.summary()["missing_seeds"] == missing
    assert (report.verdict, report.is_settled) == ("supported", settled)
    assert list(claims.table([report]).settled == "yes") == [settled]


@pytest.mark.parametrize(
    ("planned", "said"),
    [
        ('data = "a"', "more runs"),
        ('data = "a"\nseeds = 4', "The rest of the planned runs may settle it."),
        ('data = ["a", "b"]', "The rest of the planned runs may settle it."),
    ],
)
def test_further_runs_are_counted_only_once_the_planned_ones_are_made(declare, planned, said):
    study = declare(f"""
        {planned}
        every = {{ recipe = "lstm" }}
        arms = {{ plain = {{}}, wide = {{ hidden = 4 }} }}
        claims.X = {{ says = "Width helps.", contrasts = [{{ says = "width", a = "wide", b = "plain" }}] }}
    """)
    found = trials(0.5, 0.5, data="a")
    for seed, score in enumerate([0.45, 0.5, 0.55]):
        found += trials(0.5, score, [seed], data="a", hidden=4)
    (judgement,) = judged(study, found).judgements
    assert said in judgement.in_words()


def test_a_claim_that_a_difference_is_small_says_how_small(declare):
    study = declare(STUDY.replace('b = "plain"', 'b = "plain", margin = 15'))
    (found,) = judged(study, grid()).judgements
    assert found.verdict == "supported"
    assert found.in_words().endswith("The claim allows a difference of 15.")


def test_seeds_that_are_asked_for_replace_those_that_the_study_plans(declare):
    (fewer,) = Scope(declare("seeds = 5" + STUDY), seeds=3).reports(grid())
    (more,) = Scope(declare(), seeds=5).reports(grid())
    assert (fewer.is_settled, more.is_settled) == (True, False)


def test_with_search_seeds_the_first_seeds_choose_and_all_of_the_winners_count(declare):
    study = declare("search_seeds = 1" + STUDY)
    loser = [*trials(0.5, 0.9, [0], lr=0.1), *trials(0.99, 0.9, [1], lr=0.1)]
    winner = [*trials(0.6, 0.6, [0], lr=0.2), *trials(0.1, 0.3, [1, 2], lr=0.2)]
    (row,) = Findings(study, "sample", "quick", loser + winner).table().itertuples()
    assert (row.chosen, row.seeds, row.test) == ("lr=0.2", 3, pytest.approx(40))
    assert Findings(study, "sample", "quick", winner).table().empty


def test_the_deciding_effect_is_the_mean_over_the_data_sets_beside_the_papers(declare):
    study = declare("""
        data = ["a", "b"]
        every = { recipe = "lstm" }
        arms = { plain = {}, wide = { hidden = 4, on = { b = { hidden = 8 } } } }
        [claims.X]
        says = "Width helps."
        contrasts = [
            { says = "both", a = "wide", b = "plain", published = { a = 1, b = 2 } },
            { says = "one figure", a = "wide", b = "plain", published = { a = 1 } },
            { says = "one set", a = "wide", b = "plain", only = "b", decides = false },
        ]
    """)
    on_a = [*trials(0.5, 0.5, data="a"), *trials(0.5, 0.6, data="a", hidden=4)]
    on_b = [*trials(0.5, 0.5, data="b"), *trials(0.5, 0.8, data="b", hidden=8)]
    whole = judged(study, on_a + on_b).summary()
    assert [contrast["ours"] for contrast in whole["contrasts"]] == pytest.approx([20, 20, 30])
    assert [contrast["published"] for contrast in whole["contrasts"]] == [1.5, None, None]
    assert whole["contrasts"][0]["by_data"]["a"]["ours"] == pytest.approx(10)
    part = judged(study, on_a).summary()
    assert (part["verdict"], part["missing_data"], part["contrasts"][0]["published"]) == (
        "supported",
        ["b"],
        1,
    )
    assert (whole["settled"], part["settled"]) == (True, False)


def test_the_map_sets_each_loss_beside_cross_entropy_at_the_rate_that_dev_prefers():
    found = []
    for cell in studies()["loss-map"].cells("sample", "quick"):
        wins = cell.point["loss"] == "ghm" and cell.point.get("noise") == 0.4
        for number, setup in enumerate(cell.candidates):
            dev, test = (0.6, 0.5 + 0.1 * wins) if number == 1 else (0.5, 0.9)
            histogram = {"phase": [0, 0], "bin": [0, 9], "kind": ["O", "aspect"], "count": [9, 1]}
            made = {"recipe": setup.recipe, "gradients": histogram | {"gradient": [0.5, 0.5]}}
            found += [trial.model_copy(update=made) for trial in trials(dev, test, **setup.settings)]
    assert mapped_data(found) == ["sample"]
    loss_map = LossMap.of("sample", found)
    assert loss_map.dev_f1_by_rate("noise=0.4", "ghm") == {0.0015: 50, 0.003: 60, 0.006: 50}
    gains = loss_map.gains
    assert (len(gains), set(gains.lr), gains["training data"][0]) == (
        21,
        {0.003},
        "unchanged: 90% of the words are O",
    )
    (won,) = gains[gains.verdict != "not distinguishable"].itertuples()
    assert (won.condition, won.loss, won.gain) == ("noise=0.4", "ghm", pytest.approx(10))


def test_the_users_runs_replace_ours_only_once_they_are_enough(declare):
    for users, source in ((grid(range(2)), claims.SHIPPED_RESULTS), (grid(), claims.USERS_RUNS)):
        assert (
            claims.report(declare(), "X", {claims.USERS_RUNS: users, claims.SHIPPED_RESULTS: grid()}).source
            == source
        )


def test_a_damaged_trial_hides_no_other(home):
    for trial in trials(0.5, 0.5, lr=0.1):
        trial.save()
    min(users_folder().iterdir()).write_text("{")
    assert sorted(trial.seed for trial in read_trials(users_folder())) == [1, 2]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('a = "wide"', 'a = "wde"', "Unknown arm 'wde'"),
        ("data =", "date =", "mine.toml, data: Field required"),
        ("[4, 8]", "[]", "arms.wide.hidden"),
        ("[4, 8]", "[4, 8", "Cannot read the study mine.toml"),
        ("plain = {}", "plain = { lr = 1 }", "sets lr, which the search is to choose"),
        ("[4, 8]", f"{[*range(200)]}, batch = {[*range(200)]}", "10,000 combinations"),
    ],
)
def test_a_faulty_study_is_refused_with_its_cause(declare, old, new, cause):
    with pytest.raises(AbsaError, match=cause):
        declare(STUDY.replace(old, new))


def test_the_shipped_studies_are_valid_in_both_presets_and_hold_the_21_claims():
    for study in studies().values():
        for cell in (cell for data in study.data for preset in PRESETS for cell in study.cells(data, preset)):
            assert full_settings(cell.candidates[0]).items() >= cell.candidates[0].settings.items()
    counts = {"G": 6, "L": 3, "M": 3, "K": 5, "T": 4}
    assert list(claim_homes()) == [f"{paper}{n + 1}" for paper, count in counts.items() for n in range(count)]


def test_every_shipped_trial_opens():
    lines = sum(len(lzma.decompress(path.read_bytes()).splitlines()) for path in SHIPPED.iterdir())
    assert len(read_trials(SHIPPED)) == lines > 0
