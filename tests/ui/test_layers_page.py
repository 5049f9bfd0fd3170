"""The Layers page."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from absalab.analysis.layers import transitions_table, with_intervals
from absalab.data.example import POLARITIES, Example
from absalab.plots.layers import branches_figure
from absalab.views.layers import Branches, Transitions
from browser import choose, keyed, visit


@pytest.mark.parametrize(("wiring", "sums"), [("parallel", 0), ("hierarchical", 3)])
def test_branches_are_drawn_with_their_wiring_and_their_answers(wiring, sums):
    shares = np.random.default_rng(0).dirichlet(np.ones(3), (5, 1))
    view = Branches("", range(1), wiring, (6, 5, 4, 3), POLARITIES, False, shares[:4], shares[4])
    figure = branches_figure(view, Example.from_text("Soup"))
    assert [note.text for note in figure.layout.annotations].count("<b>+</b>") == sums
    np.testing.assert_allclose([bar.x for bar in figure.data[:3]], shares[:, 0].T)


def test_transitions_read_from_row_to_column():
    scores, start, end = np.array([[1.0, 2], [3, 4]]), np.array([5, 6]), np.array([7, 8])
    table = transitions_table(Transitions("", range(1), ("O", "B"), scores, start, end))
    assert (table.loc["O", "B"], table.loc["start", "B"], table.loc["O", "end"]) == (2, 6, 7)


def test_a_probe_has_the_wilson_interval():
    (row,) = with_intervals(pd.DataFrame({"accuracy": [0.5], "dev_targets": [100]})).itertuples()
    assert (row.low, row.high) == pytest.approx((0.4038, 0.5962), abs=1e-4)


@pytest.mark.browser
def test_two_runs_are_drawn_one_above_the_other(page, site):
    visit(page, f"{site}/layers?layers_run=asc-hsum")
    expect(keyed(page, "branches-1").get_by_text("T4")).to_be_visible()
    expect(keyed(page, "transitions").get_by_text("start")).to_be_visible()
    choose(page, "layers_beside", "asc-bert")
    expect(keyed(page, "branches-2").get_by_text("classifier")).to_have_count(1)
    expect(keyed(page, "probe").locator(".scatterlayer .trace")).to_have_count(2)
