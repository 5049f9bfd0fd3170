"""A recipe: a name, a builder and typed settings with two presets."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from pydantic import ValidationError

from absalab.data.example import Example
from absalab.errors import AbsaError, unknown
from absalab.models.core.model import Model
from absalab.models.core.settings import Settings
from absalab.views.base import View

PRESETS = ("quick", "paper")
Vocabulary = Mapping[str, Sequence[str]]
Chosen = TypeVar("Chosen", bound=Settings)


@dataclass(frozen=True)
class Recipe(Generic[Chosen]):
    name: str
    summary: str
    settings: type[Chosen]
    build: Callable[[Chosen, Vocabulary], Model[Any]]
    quick: Mapping[str, Any] = field(default_factory=dict)  # departures from the settings' defaults
    paper: Mapping[str, Any] = field(default_factory=dict)
    views: tuple[type[View], ...] = ()
    corpus: str = "sample"  # the data to suggest
    parent: str | None = None  # the run to start from, unless the user names another
    # The word lists that size the model, from its training data. They are stored with the run.
    vocabulary: Callable[[Chosen, Sequence[Example]], Vocabulary] = lambda settings, examples: {}
    # Adds what the model reads besides words, such as parses. Applied before training and prediction alike.
    enrich: Callable[[Sequence[Example]], list[Example]] = list
    # The training set to use in place of the one given, such as one with a teacher's labels.
    augment: Callable[[Chosen, Sequence[Example]], list[Example]] = lambda settings, examples: list(examples)

    def completed(self, stored: Mapping[str, Any]) -> dict[str, Any]:
        """A stored run's settings. One that is newer than the run takes its default, and not the preset's.

        So a new setting's default must be the behaviour from before it.
        """
        fields = self.settings.model_fields.items()
        defaults = {name: field.get_default() for name, field in fields if not field.is_required()}
        return defaults | dict(stored)

    def configure(self, preset: str = "quick", overrides: Mapping[str, Any] | None = None) -> Chosen:
        """The preset's settings with the user's changes, which may be typed text."""
        if preset not in PRESETS:
            raise unknown("preset", preset, PRESETS)
        changes = dict(overrides or {})
        for key in changes:
            if key not in self.settings.model_fields:
                raise unknown(f"{self.name} setting", key, self.settings.model_fields)
        if "epochs" in changes:
            changes.setdefault("steps", None)
        try:
            return self.settings(**{**getattr(self, preset), **changes})
        except ValidationError as error:
            fault = error.errors()[0]
            setting = f" {fault['loc'][0]}={fault['input']!r}" if fault["loc"] else "s"
            raise AbsaError(f"Bad setting{setting}: {fault['msg']}.") from error
