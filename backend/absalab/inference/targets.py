"""What a run needs to be given beside the text. It can be told without loading the run."""

from absalab.data.reviews import Targets
from absalab.runs.run import Run
from absalab.tasks.polarity import CategoryPolarity, TermPolarity


def targets_of(run: Run) -> Targets:
    categories = run.info.vocabulary.get("categories", ()) if run.has_task(CategoryPolarity.name) else ()
    return Targets(run.has_task(TermPolarity.name), categories)
