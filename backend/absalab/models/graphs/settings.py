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
