"""The names that a recipe in another package may use; see docs/extending.md."""

from absalab.data.example import Example
from absalab.models.core.model import Model, Scores
from absalab.models.core.recipe import Recipe
from absalab.models.core.settings import Settings
from absalab.nn.vectors import WordVectors
from absalab.tasks.base import Target
from absalab.tasks.polarity import TermPolarity
from absalab.views.base import View, WordWeights

__all__ = [
    "Example", "Model", "Recipe", "Scores", "Settings", "Target", "TermPolarity", "View", "WordVectors",
    "WordWeights",
]  # fmt: skip
