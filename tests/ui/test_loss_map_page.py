"""The map of losses on the Gradients page, drawn from the shipped trials."""

import json

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from absalab.studies.trials import SHIPPED, read_trials
from absalab_ui.gradients import map_wording
from absalab_ui.shared.controls import page as script
from browser import click_mark, expect, keyed, settle, visit


def opened(**choices):
    app = AppTest.from_file(script("gradients"), default_timeout=180)
    app.query_params.update(section="map", **choices)
    assert not app.run().exception
    return app


def f1_by_seed(loss):
    """On the unchanged data, at the rate that did best on dev with seed 0."""
    trials = [
        trial
        for trial in read_trials(SHIPPED)
        if (trial.recipe, trial.settings.get("steps"), trial.settings.get("loss"))
        == ("tagger-linear", 400, loss)
        and set(trial.changed) <= {"steps", "loss", "lr"}
    ]
    best = max((trial for trial in trials if trial.seed == 0), key=lambda trial: trial.dev)
    chosen = sorted((t for t in trials if t.settings["lr"] == best.settings["lr"]), key=lambda t: t.seed)
    sums = [trial.tallies("e2e/laptop14", "f1")[0].sum(-1) for trial in chosen]
    return pd.Series([100 * above / below for above, below in sums])


def test_the_map_is_full_and_opens_on_ghm_with_the_gains_of_its_trials(home):
    app = opened()
    grid, *histograms = app.get("plotly_chart")
    assert (len(json.loads(grid.proto.spec)["layout"]["annotations"]), len(histograms)) == (21, 2)
    first, second = (json.loads(chart.proto.spec)["layout"] for chart in histograms)
    assert all(first[axis]["range"] == second[axis]["range"] for axis in ("yaxis", "yaxis2"))
    said = " ".join(line.value for line in app.markdown)
    ghm, ce = f1_by_seed("ghm"), f1_by_seed("ce")
    gains = ", ".join(f"{gain:+.1f}" for gain in ghm - ce)
    assert f"Cross-entropy has F1 {ce.mean():.1f}. Seed by seed, the gain is {gains}." in said
    assert "absalab study" in app.code[0].value


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        ("???", "nowhere, and is clearly worse nowhere."),
        ("+?-", "in 1 of the 3 conditions (a), and is clearly worse in 1 of the 3 conditions (c)."),
        ("-?-", "nowhere, and is clearly worse in 2 of the 3 conditions."),
        ("+++", "in all 3 conditions, and is clearly worse nowhere."),
    ],
)
def test_a_loss_wins_only_where_its_interval_excludes_zero(verdicts, expected):
    names = {"+": "supported", "-": "contradicted", "?": "not distinguishable"}
    gains = pd.DataFrame(
        {"loss": "focal", "training data": list("abc"), "verdict": [*map(names.get, verdicts)]}
    )
    assert map_wording.record(gains, "focal") == f"Focal clearly beats cross-entropy {expected}"


@pytest.mark.slow
@pytest.mark.browser
def test_a_clicked_cell_opens_its_histograms_and_outlives_a_reload(page, site):
    visit(page, f"{site}/gradients?section=map")
    click_mark(page, keyed(page, "loss-map").locator(".trace.bars .point").last)
    heading = page.get_by_text("GHM, 40% of the aspects mislabelled.")
    expect(heading).to_be_visible()
    expect(keyed(page, "map-histogram-0").get_by_text("wrong label")).to_be_visible()
    page.reload()
    settle(page)
    expect(heading).to_be_visible()
