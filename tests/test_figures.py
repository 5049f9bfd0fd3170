"""`absalab.figures`, on the starter runs: each figure holds the numbers that the API gives as a table."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import absalab
from absalab import AbsaError, figures
from absalab.paths import BUNDLE

TEXT = "The soup was cold, but the staff were lovely."
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def rows():
    return absalab.read("sample")[:60]


def caption(figure):
    assert figure.to_html(include_plotlyjs=False)
    return figure.layout.meta["source"]


def test_the_histogram_counts_the_last_steps_targets(home, encoder, rows):
    run = absalab.train("td-lstm", rows, encoder=encoder, steps=20, hidden=8)
    last = run.gradients().query("step == 20")
    bars = [trace for trace in figures.gradient_histogram(run).data if trace.type == "bar"]
    assert sum(sum(bar.y) for bar in bars) == len(last)
    for figure in (figures.gradient_histogram(run), figures.gradient_shares(run.name, "bin")):
        assert run.name in caption(figure)


def test_curves_and_probes_have_a_line_for_each_run():
    names = ["asc-psum", "asc-hsum"]
    for figure in (figures.curves(names, "loss"), figures.probe(names)):
        assert [trace.name for trace in figure.data] == names


def test_effects_are_the_verdicts(home):
    verdicts = absalab.claims().dropna(subset="ours")
    first = verdicts.iloc[0]
    assert figures.effect(first.claim).data[-1].x[: first.seeds].tolist() == first.by_seed
    drawn = [claim for trace in figures.claims().data[:-1] for claim, *_ in trace.customdata]
    assert sorted(drawn) == sorted(verdicts.claim)


def test_labels_and_mentions_are_counted(rows):
    polarities = pd.Series([aspect["polarity"] for row in rows for aspect in row["aspects"]])
    (bars,) = figures.labels(rows, of="terms").data
    assert dict(zip(bars.x, bars.y, strict=True))["negative"] == (polarities == "negative").sum()
    predicted = absalab.load("analyser").predict(["The soup was awful.", "Awful soup.", "A lovely room."])
    mentions = figures.mentions(predicted)
    assert (mentions.layout.yaxis.ticktext, mentions.data[0].x.tolist()) == (("soup",), [2])


def test_mistakes_are_those_of_the_table(rows):
    run = absalab.load("asc-bert")
    cases = run.errors(rows, with_correct=True)
    accuracy = (cases.gold == cases.predicted).mean()
    assert figures.errors(run, rows).data[0].x[0] == pytest.approx(100 * accuracy)
    assert sum(map(int, figures.confusion(run, rows).data[0].text)) == len(cases)
    assert sum(count for _, count in figures.calibration(run, rows).data[0].customdata) == len(cases)
    by_shop = figures.slices(run, [row | {"shop": "<b>a"} for row in rows], by="shop").data[0]
    assert (by_shop.x.tolist(), by_shop.y) == ([pytest.approx(accuracy)], (f"&lt;b&gt;a ({len(cases)})",))


def test_an_explanation_and_a_head_are_those_of_the_tables():
    run = absalab.load("asc-bert")
    occlusion = figures.explanation(run, TEXT, "staff").data[-1].x
    assert occlusion == pytest.approx(run.explain(TEXT, "staff").occlusion.to_numpy(), abs=1e-5)
    (view,) = (view for view in run.inspect(TEXT, "staff")["views"] if view["kind"] == "self_attention")
    matrix = figures.attention(run, TEXT, "staff", layer=2, head=3).data[0].z
    assert matrix == pytest.approx(np.array(view["weights"])[1, 2], abs=1e-5)


@pytest.mark.parametrize(
    ("run", "draw"),
    [("asc-psum", figures.branches), ("kuma-gcn", figures.graphs), ("tree-lstm", figures.tree)],
)
def test_every_view_has_a_figure_that_names_its_run(run, draw):
    views = figures.views(run, TEXT)
    assert list(views) == [view["name"] for view in absalab.load(run).inspect(TEXT)["views"]]
    for figure in (draw(run, TEXT), *views.values()):
        assert figure.data
        assert f"Run: {run} " in caption(figure)


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: figures.tree("asc-bert", TEXT), "no labelled tree. Try tree-lstm"),
        (lambda: figures.attention("asc-bert", TEXT, layer=0), "layers 1 to 6"),
        (lambda: figures.graphs("asc-bert", TEXT), "no graphs"),
        (lambda: figures.probe("analyser"), "no probe"),
        (lambda: figures.curves([]), "at least one"),
        (lambda: figures.gradient_shares("ghm-rest14", "word"), "bin, label"),
        (lambda: figures.effect("G99"), "Unknown claim"),
        (lambda: figures.effect("G2", contrast=5), "from 0 to 0"),
        (lambda: figures.claims("G2"), "what absalab.study returned"),
        (lambda: figures.labels("sample", of="nodes"), "Unknown kind of label"),
        (lambda: figures.mentions([{"text": "Fine.", "aspects": []}]), "No aspect"),
    ],
)
def test_a_mistake_gets_a_line(draw, message):
    with pytest.raises(AbsaError, match=message):
        draw()


def test_stored_records_are_drawn_without_torch():
    program = (
        "import sys, absalab; absalab.figures.gradient_histogram('ghm-rest14'); print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


def test_the_manual_lists_every_figure():
    manual = (BUNDLE / "docs" / "notebook.md").read_text(encoding="utf-8")
    assert [name for name in figures.__all__ if f"`{name}(" not in manual] == []
