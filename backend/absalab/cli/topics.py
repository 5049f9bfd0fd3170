"""The `--topics` flag."""

from collections.abc import Iterable, Iterator
from typing import Annotated

import typer

from absalab.data.example import Example
from absalab.data.reviews import Analyse
from absalab.runs.run import Run
from absalab.topics.naming import Topics

TopicsOption = Annotated[
    str | None,
    typer.Option(
        "--topics",
        metavar="TOPICS|FILE",
        help='Your own topics, as in "cleanliness, staff". Example words may follow: "price (cheap, bill)".',
    ),
]


def adding_topics(analyse: Analyse, topics: Topics, run: Run) -> Analyse:
    def analyse_with_topics(chunks: Iterable[list[Example]]) -> Iterator[list[Example]]:
        from absalab.topics.matcher import matcher_for
        from absalab.topics.matching import with_topics

        return (with_topics(answers, topics, matcher_for(run)) for answers in analyse(chunks))

    return analyse_with_topics
