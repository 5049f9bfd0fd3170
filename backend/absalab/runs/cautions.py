"""What a user should know before trusting a run's answers on their texts."""

from collections.abc import Sequence

from absalab.data.corpora import is_english_corpus
from absalab.data.example import Example
from absalab.data.language import has_other_language
from absalab.data.words import mostly_latin
from absalab.runs.run import Run
from absalab.runs.store import MULTILINGUAL_ANALYSER


def cautions(run: Run, examples: Sequence[Example]) -> list[str]:
    found = list(run.info.warnings) if run.state == "collapsed" else []
    if is_foreign_to(run, examples):
        found.append(english_only(run))
    only_categories = run.abilities.judges_categories and not run.abilities.judges_terms
    if only_categories and not any(example.categories for example in examples):
        known = ", ".join(run.abilities.categories)
        found.append(f"Run {run.name!r} judges only the categories that it is given: {known}.")
    return found


def english_only(run: Run) -> str:
    return (
        f"Run {run.name!r} is English-only, and some of this text is in another language. "
        f"The run {MULTILINGUAL_ANALYSER!r} reads others."
    )


def is_foreign_to(run: Run, examples: Sequence[Example]) -> bool:
    """Whether the run learnt from English, and some of these texts are not."""
    if not run.info.english:
        return False
    texts = [example.text for example in examples]
    if not all(map(mostly_latin, texts)):
        return True
    # A run records only the script of its training texts, so a user's own file may have been in German.
    learnt_english = run.is_starter or all(map(is_english_corpus, run.info.data))
    return learnt_english and has_other_language(texts)


def leak_cautions(run: Run, scored: Sequence[Example]) -> list[str]:
    """For texts that the run is scored on."""
    if run.is_imported:
        return [f"{run.name} was trained elsewhere, so it may have seen these texts."]
    seen = run.seen()
    leaked = sum(example.overlap_key in seen for example in scored)
    return [f"{run.name} was trained on {leaked:,} of these {len(scored):,} sentences."] if leaked else []
