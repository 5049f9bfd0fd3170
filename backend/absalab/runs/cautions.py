"""What a user should know before trusting a run's answers on their texts."""

from collections.abc import Sequence

from absalab.data.example import Example
from absalab.data.words import mostly_latin
from absalab.runs.run import Run


def cautions(run: Run, examples: Sequence[Example]) -> list[str]:
    found = list(run.info.warnings) if run.state == "collapsed" else []
    if run.info.english and not all(mostly_latin(example.text) for example in examples):
        found.append(f"Run {run.name!r} is English-only, and some of this text is in another script.")
    only_categories = run.abilities.judges_categories and not run.abilities.judges_terms
    if only_categories and not any(example.categories for example in examples):
        known = ", ".join(run.abilities.categories)
        found.append(f"Run {run.name!r} judges only the categories that it is given: {known}.")
    return found


def leak_cautions(run: Run, scored: Sequence[Example]) -> list[str]:
    """For texts that the run is scored on."""
    if run.is_imported:
        return [f"{run.name} was trained elsewhere, so it may have seen these texts."]
    seen = run.seen()
    leaked = sum(example.overlap_key in seen for example in scored)
    return [f"{run.name} was trained on {leaked:,} of these {len(scored):,} sentences."] if leaked else []
