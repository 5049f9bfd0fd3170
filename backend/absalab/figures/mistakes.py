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
    chart = error_plots.breakdown_chart(scored)
    return captioned(chart.figure, chart.caption(credit))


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
    chart = error_plots.confusion_chart(scored)
    return captioned(chart.figure, chart.caption(credit))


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
    return captioned(error_plots.calibration(bins), f"{error_plots.CALIBRATION_LEGEND} {credit}")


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
    chart = error_plots.slices_chart(scored, slicing(scored.cases, scored.examples, by))
    return captioned(chart.figure, chart.caption(credit))


def _score(
    run: LoadedRun | str, data: Data, split: str | None, question: str | None, choices: Choices
) -> tuple[Scored, str]:
    """The run's answers, and the source of a figure of them."""
    with telling() as notes:
        (scored,), cautions = score_on([annotator_of(run)], data, split, question, choices)
        notes += cautions
    return scored, answers_source([scored.annotator], data_title(data, split, len(scored.examples)))
