"""What a multi-task model's side task says."""

from dataclasses import dataclass

import numpy as np

from absalab.views.base import View


@dataclass(frozen=True)
class RecoveredTerms(View):
    """The words of training terms that the model thinks likeliest to be in this sentence's terms."""

    kind = "recovered_terms"
    terms: tuple[str, ...]
    probabilities: np.ndarray  # [terms], each on its own: they need not add up to 1
    in_sentence: np.ndarray  # [terms], whether the sentence has the word at all
