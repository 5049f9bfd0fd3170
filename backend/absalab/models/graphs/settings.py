from typing import Literal

from pydantic import Field

from absalab.models.core.settings import EncoderSettings
from absalab.nn.graphs import HEADS


class GraphSettings(EncoderSettings):
    backbone: Literal["transformer", "bilstm"] = Field(
        "transformer", description="What reads the words: the encoder, or a BiLSTM on static vectors."
    )
    width: int = Field(128, ge=HEADS, le=2048, multiple_of=HEADS, description="Width of the graph layers.")
    vectors: str | None = Field(
        None, description="BiLSTM: a GloVe text file, in place of the encoder's vectors."
    )


class LatentSettings(GraphSettings):
    mix: float = Field(
        0.2, ge=0, le=1, description="Lambda: the largest share that the latent graph can take."
    )


class KumaSettings(LatentSettings):
    """The defaults are the paper as it is written. Runs stored without these settings rely on that."""

    residual: bool = Field(False, description="HardKuma: add each word's state to its self-attention.")
    rescale: bool = Field(
        False, description="HardKuma: learn a gain and a shift for the standardised scores."
    )
    sparsity: float = Field(0.0, ge=0, description="HardKuma: the penalty on the expected share of edges.")


class RoutedSettings(GraphSettings):
    head_dropout: float = Field(
        0.3, ge=0, lt=1, description="Dropout on the states that choose the edges, and the vectors that vote."
    )
    teaching: float = Field(
        0.0, ge=0, description="Weight of the loss that draws an aspect's edges to its gold opinion words."
    )
    opinions: str | None = Field(
        None, description="A corpus whose train split lends its opinion words to the same sentences here."
    )
