"""What an annotator is given beside the text."""

from absalab.data.reviews import Targets
from absalab.tasks.abilities import Abilities


def targets_of(abilities: Abilities) -> Targets:
    return Targets(abilities.needs_terms, abilities.categories)
