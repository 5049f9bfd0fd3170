"""Where a model goes wrong on labelled data. A file of predictions or a function may stand for the run."""

from typing import Unpack

from plotly.graph_objects import Figure

from absalab.analysis import outcomes
from absalab.analysis import slices as slicings
from absalab.api.arguments import Choices, Data, telling
from absalab.api.loaded import LoadedRun, annotator_of
from absalab.api.scoring import score_on
from absalab.errors import AbsaError, unknown
from absalab.figures.labelled import data_title
from absalab.inference.scoring import Scored
from absalab.plots import errors as error_plots
from absalab.plots.frame import answers_source, captioned


def errors(
    run: LoadedRun | str,
    data: Data,
    split: str | None = None,
    *,
    question: str | None = None,
    **choices: Unpack[Choices],
) -> Figure:
    """The points of the score that each kind of mistake costs."""
    scored, credit = _score(run, data, split, question, choices)
    table = outcomes.breakdown(scored.cases)
    table = table[(table["count"] > 0) | scored.question.finds]
    return captioned(error_plots.breakdown(table, scored.question.metric), credit)


def confusion(
    run: LoadedRun | str,
    data: Data,
    split: str | None = None,
    *,
    question: str | None = None,
    **choices: Unpack[Choices],
) -> Figure:
    """The gold labels against the predicted ones."""
    scored, credit = _score(run, data, split, question, choices)
    counts = outcomes.confusion(scored.cases)
    note = "Wrong boundaries are in no cell. " if counts["count"].sum() < len(scored.cases) else ""
    return captioned(error_plots.confusion(counts), note + credit)


def calibration(
    run: LoadedRun | str,
    data: Data,
    split: str | None = None,
    *,
    question: str | None = None,
    **choices: Unpack[Choices],
) -> Figure:
    """How often the polarity is right, by how sure the run is of it."""
    scored, credit = _score(run, data, split, question, choices)
    bins = outcomes.calibration(scored.cases)
    if bins.empty:
        raise AbsaError(f"{scored.annotator.name} gives no probabilities of polarity here.")
    return captioned(error_plots.calibration(bins), f"Under the diagonal, the model is too sure. {credit}")


def slices(
    run: LoadedRun | str,
    data: Data,
    split: str | None = None,
    *,
    by: str = "length",
    question: str | None = None,
    **choices: Unpack[Choices],
) -> Figure:
    """The score by `length`, `negation`, `contrast`, `mixed polarity`, or a column of the data."""
    scored, credit = _score(run, data, split, question, choices)
    columns = dict.fromkeys(name for example in scored.examples for name in example.extra)
    if by not in columns and by not in slicings.BY_TEXT:
        raise unknown("slicing", by, [*slicings.BY_TEXT, *columns])
    slicing = slicings.by_column if by in columns else slicings.by_text
    table = slicings.scores(scored.cases, slicing(scored.cases, scored.examples, by))
    figure = error_plots.slices(table, outcomes.score(scored.cases).value, scored.question.metric)
    return captioned(figure, f"The dotted line is the score on all texts. {credit}")


def _score(
    run: LoadedRun | str, data: Data, split: str | None, question: str | None, choices: Choices
) -> tuple[Scored, str]:
    """The run's answers, and the source of a figure of them."""
    with telling() as notes:
        (scored,), cautions = score_on([annotator_of(run)], data, split, question, choices)
        notes += cautions
    return scored, answers_source([scored.annotator], data_title(data, split, len(scored.examples)))
