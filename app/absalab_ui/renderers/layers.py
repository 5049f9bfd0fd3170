"""A model drawn as its branches, and a CRF's transitions."""

from absalab.analysis.layers import branches_table, transitions_table
from absalab.data.example import Example
from absalab.plots.layers import branches_figure, transitions_figure
from absalab.views.layers import Branches, Transitions
from absalab_ui.renderers.base import render
from absalab_ui.shared import charts


@render.register
def _branches(view: Branches, example: Example, key: str, caption: str) -> None:
    legend = "L is a layer of the encoder"
    if view.wiring != "top":
        legend += ", and T an added one. The answer comes from the branches' mean logits"
    charts.show(branches_figure(view, example), branches_table(view, example), key, f"{legend}. {caption}")


@render.register
def _transitions(view: Transitions, example: Example, key: str, caption: str) -> None:
    table = transitions_table(view)
    charts.show(transitions_figure(table), table.reset_index(), key, caption)
