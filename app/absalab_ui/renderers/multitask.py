"""The terms that a reconstruction task recovers."""

from absalab.data.example import Example
from absalab.plots.words import terms_figure, terms_table
from absalab.views.multitask import RecoveredTerms
from absalab_ui.renderers.base import render
from absalab_ui.shared import charts


@render.register
def _terms(view: RecoveredTerms, example: Example, key: str, caption: str) -> None:
    charts.show(terms_figure(view), terms_table(view), key, caption)
