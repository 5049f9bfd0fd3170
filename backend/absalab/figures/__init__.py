"""The pages' main figures, as Plotly figures; see docs/notebook.md.

A run is given as its name, or as `absalab.load` and `absalab.train` return it. An aspect is a term of
the text, or `START:END`; by default it is the first one found. Each figure names its source at the top.
"""

from absalab.figures.insides import attention, branches, explanation, graphs, tree, views
from absalab.figures.labelled import labels, mentions
from absalab.figures.mistakes import calibration, confusion, errors, slices
from absalab.figures.training import curves, gradient_histogram, gradient_shares, probe
from absalab.figures.verdicts import claims, effect

__all__ = [
    "attention", "branches", "calibration", "claims", "confusion", "curves", "effect", "errors",
    "explanation", "gradient_histogram", "gradient_shares", "graphs", "labels", "mentions", "probe",
    "slices", "tree", "views",
]  # fmt: skip
