"""Two models on the same cases, from Python."""

from typing import TYPE_CHECKING, Unpack

from absalab.api.arguments import Choices, Data, telling
from absalab.api.loaded import LoadedRun, annotator_of
from absalab.api.scoring import Comparison, comparison_of, score_on

if TYPE_CHECKING:
    from absalab.inference.opening import Source


def compare(
    first: "LoadedRun | Source",
    second: "LoadedRun | Source",
    data: Data,
    split: str | None = None,
    *,
    question: str | None = None,
    **choices: Unpack[Choices],
) -> Comparison:
    """Each is a loaded run, or whatever `load` takes. The interval leaves out the noise between seeds."""
    from absalab.inference.scoring import Paired

    with telling() as notes:
        results, cautions = score_on(
            [annotator_of(first), annotator_of(second)], data, split, question, choices
        )
        notes += cautions
    return comparison_of(Paired(*results))
