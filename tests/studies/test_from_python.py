"""`absalab.study` and `absalab.claims`."""

import json
import random

import pytest
import torch
from torch import nn

import absalab
from absalab import AbsaError
from absalab.studies.trials import read_trials, users_folder


class Scaled(nn.Module):
    """Cross-entropy, or with a negative factor its opposite."""

    def __init__(self, factor):
        super().__init__()
        self.factor = factor

    def forward(self, logits, labels):
        return self.factor * nn.functional.cross_entropy(logits, labels, reduction="none")


@pytest.fixture
def shared(home, encoder):
    rows = absalab.read("sample", "train")[:80]
    return {"recipe": "td-lstm", "data": rows, "encoder": encoder, "steps": 6, "hidden": 8, "lr": 0.02}


def test_modules_are_told_apart_by_arm_and_never_taken_from_an_earlier_study(shared):
    arms = {"ce": {}, "same": {"loss": Scaled(1)}, "opposite": {"loss": Scaled(-1)}}
    states = random.getstate(), torch.get_rng_state()
    result = absalab.study(arms=arms, **shared)
    assert random.getstate() == states[0]
    assert torch.equal(torch.get_rng_state(), states[1])
    verdicts = result.verdicts.set_index("claim")
    assert verdicts.by_seed["same"] == [0, 0, 0]
    assert verdicts.ours["opposite"] < 0
    scores = result.scores.set_index("arm").test
    assert verdicts.ours["opposite"] == pytest.approx(scores["opposite"] - scores["ce"])
    assert "same beats ce. Not distinguishable." in repr(result)

    stored = {path: path.stat().st_mtime_ns for path in users_folder().iterdir()}
    assert [trial.settings["loss"] for trial in read_trials(users_folder())] == ["ce"] * 3
    edited = absalab.study(arms={"ce": {}, "same": {"loss": Scaled(-1)}}, **shared)
    assert edited.verdicts.by_seed[0] == verdicts.by_seed["opposite"]
    assert {path: path.stat().st_mtime_ns for path in users_folder().iterdir()} == stored


def test_a_declared_study_with_too_few_seeds_has_scores_and_no_verdict(shared, tmp_path):
    (tmp_path / "mine.toml").write_text(f"""
        data = "sst"
        every = {{ recipe = "td-lstm", encoder = "{shared["encoder"]}", steps = 2, hidden = 8 }}
        arms = {{ ce = {{}}, fine = {{ bins = 30 }} }}
        claims.X = {{ says = "Bins help.", contrasts = [{{ says = "More bins", a = "fine", b = "ce" }}] }}
    """)
    with pytest.warns(UserWarning, match="bins has no effect"):
        result = absalab.study(tmp_path / "mine.toml", data=shared["data"], seeds=1)
    assert result.scores[["data", "arm", "seeds"]].to_numpy().tolist() == [
        ["my/from-python", "ce", 1],
        ["my/from-python", "fine", 1],
    ]
    assert repr(result) == "Bins help. No verdict: it needs 3 seeds."


def test_one_arm_has_scores_and_no_claim(shared):
    result = absalab.study(arms={"mine": {"loss": Scaled(1)}}, seeds=1, jobs=2, **shared)
    assert result.verdicts.empty
    assert "accuracy" in repr(result)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"arms": None}, "Give either"),
        ({"name": "G2"}, "Give either"),
        ({"name": "G2", "arms": None}, "recipe cannot be set"),
        ({"arms": {"mine": Scaled(1)}}, "settings by name"),
        ({"arms": {"mine": {"loss": Scaled}}}, r"Write Scaled\(\)"),
        ({"arms": {"mine": {"loss": [Scaled(1)]}}}, "an arm of its own"),
        ({"arms": {"mine": {"loss": "module:mine"}}}, "module:mine"),
        ({"arms": {"mine": {"stepz": 1}}}, "stepz"),
        ({"data": None}, "Name the data"),
        ({"sheet": "A"}, "absalab.read"),
        ({"seeds": 0}, "from 1 to 1000"),
        ({"jobs": "2"}, "whole number"),
    ],
)
def test_a_mistake_gets_a_line_before_anything_is_trained(home, arguments, message):
    with pytest.raises(AbsaError, match=message):
        absalab.study(**{"arms": {"ce": {}}, "recipe": "td-lstm", "data": "sample"} | arguments)
    assert not users_folder().exists()


def test_the_claims_are_those_of_the_command(home, run):
    printed = json.loads(run("claims", "--json"))
    expected = [
        (
            claim["name"],
            contrast["verdict"],
            contrast["in_words"],
            bool(contrast["settled"]) and not claim["missing_data"] and not claim["missing_seeds"],
        )
        for claim in printed
        for contrast in claim["contrasts"]
        if contrast["decides"]
    ]
    found = absalab.claims()[["claim", "verdict", "in_words", "settled"]]
    assert list(found.itertuples(index=False, name=None)) == expected
