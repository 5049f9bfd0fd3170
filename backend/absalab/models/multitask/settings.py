"""The settings of the models that read static word vectors."""

from typing import Literal, Self

from pydantic import Field, model_validator

from absalab.models.core.settings import Settings

Joining = Literal["sum", "concat"]


class StaticSettings(Settings):
    vectors: str | None = Field(None, description="A GloVe text file; if unset, the encoder's embeddings.")
    tune_vectors: bool = Field(False, description="Train the vectors of the training words too.")
    hidden: int = Field(128, ge=2, le=2048, multiple_of=2, description="Width of the hidden states.")


class ExtractorSettings(StaticSettings):
    reach: int = Field(2, ge=1, le=20, description="Words on each side of a word that its window holds.")


class OneTaskSettings(StaticSettings):
    task: Literal["auto", "terms", "categories"] = Field(
        "auto", description="What to judge. auto: terms if the data has any, else categories."
    )


class AttentionSettings(StaticSettings):
    joining: Joining = Field(
        "sum",
        description="How attention meets the aspect. concat is the paper's, under which it cancels out.",
    )


class AttentionLstmSettings(OneTaskSettings, AttentionSettings):
    pass


class DualSettings(AttentionSettings):
    category_weight: float = Field(1.0, ge=0, description="Weight of category polarity; 0 leaves it out.")
    residual: bool = Field(False, description="Add each word's own state to what self-attention gives it.")
    distance: bool = Field(False, description="Tell a term's attention how far each word is from the term.")
    term_weight: float = Field(1.0, ge=0, description="Weight of term polarity; 0 leaves it out.")

    @model_validator(mode="after")
    def _judges_something(self) -> Self:
        if not (self.category_weight or self.term_weight):
            raise ValueError("category_weight and term_weight cannot both be 0")
        return self


class MultiSettings(DualSettings):
    reconstruction_weight: float = Field(0.2, gt=0, description="Weight of term reconstruction.")
