"""Whatever answers: a run, a checkpoint from the hub, a Python function or a file of predictions."""

from collections.abc import Sequence
from typing import Protocol

from absalab.data.example import Example
from absalab.runs.run import Run
from absalab.tasks.abilities import Abilities


class Annotator(Protocol):
    """Only `annotate` may need torch."""

    @property
    def name(self) -> str: ...

    @property
    def abilities(self) -> Abilities: ...

    @property
    def run(self) -> Run | None:
        """The stored run that answers, if one does."""

    def annotate(
        self, examples: Sequence[Example], given_terms: bool = False, fast: bool = False
    ) -> list[Example]:
        """Each example with predictions in place of its labels.

        With `given_terms`, an annotator that can be told terms answers for exactly those of the example.
        `fast` allows a lower precision.
        """

    def cautions(self, examples: Sequence[Example]) -> list[str]:
        """What a user should know before trusting its answers on these."""
