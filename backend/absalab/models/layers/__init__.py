"""Paper 2: P-SUM and H-SUM answer from the encoder's top four layers, each through one more layer."""

from typing import Any

from absalab.models.core.recipe import Recipe
from absalab.models.core.settings import PAPER_ENCODER, EncoderSettings
from absalab.models.layers.aggregation import BranchSettings
from absalab.models.layers.extraction import Extractor
from absalab.models.layers.polarity import Classifier
from absalab.views.base import SelfAttention, WordLabels, WordWeights
from absalab.views.layers import Branches, Transitions, Wiring

_PAPER = {
    "encoder": PAPER_ENCODER, "rank": 0, "optimiser": "adam", "lr": 3e-5, "batch": 16, "select": "last",
}  # fmt: skip


def _recipes(suffix: str, source: str, wiring: Wiring) -> tuple[Recipe[Any], Recipe[Any]]:
    settings = EncoderSettings if wiring == "top" else BranchSettings
    paper = _PAPER if wiring == "top" else {**_PAPER, "fresh_layers": True}
    return (
        Recipe(
            f"ae-{suffix}",
            f"Finds aspects with a CRF on {source}.",
            settings,
            lambda chosen, _: Extractor(chosen, wiring),
            quick={"epochs": 5, "batch": 16},
            paper=paper,
            views=(WordLabels, Branches, Transitions, SelfAttention),
            corpus="bert-pt/ae/rest16",
        ),
        Recipe(
            f"asc-{suffix}",
            f"Judges a given aspect from {source}.",
            settings,
            lambda chosen, _: Classifier(chosen, wiring),
            quick={"select": "last"},  # as the paper does; 150 dev aspects are too few to choose an epoch by
            paper=paper,
            views=(WordWeights, Branches, SelfAttention),
            corpus="bert-pt/asc/rest14",
        ),
    )


RECIPES = (
    *_recipes("bert", "the encoder's top layer", "top"),
    *_recipes("psum", "the encoder's top four layers, side by side (P-SUM)", "parallel"),
    *_recipes("hsum", "the encoder's top four layers, each added to the next (H-SUM)", "hierarchical"),
)
