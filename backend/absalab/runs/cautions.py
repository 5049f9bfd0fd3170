"""What a user should know before trusting a run's answers on their texts."""

from collections.abc import Sequence

from absalab.data.example import Example
from absalab.data.words import mostly_latin
from absalab.runs.run import Run
from absalab.tasks.polarity import CategoryPolarity, TermPolarity


def cautions(run: Run, examples: Sequence[Example]) -> list[str]:
    found = list(run.info.warnings) if run.state == "collapsed" else []
    if run.info.english and not all(mostly_latin(example.text) for example in examples):
        found.append(f"Run {run.name!r} is English-only, and some of this text is in another script.")
    only_categories = run.has_task(CategoryPolarity.name) and not run.has_task(TermPolarity.name)
    if only_categories and not any(example.categories for example in examples):
        known = ", ".join(run.info.vocabulary["categories"])
        found.append(f"Run {run.name!r} judges only the categories that it is given: {known}.")
    return found
