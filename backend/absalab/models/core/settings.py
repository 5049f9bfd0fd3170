"""The settings that every recipe has. The defaults are the `quick` preset's."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from absalab.nn.losses import Normalisation

QUICK_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
PAPER_ENCODER = "google-bert/bert-base-uncased"


class Training(BaseModel):
    """How a model is trained. A run that starts from a parent takes every other setting from it."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    steps: int | None = Field(None, ge=1, description="Updates to make. If unset, `epochs` decides.")
    epochs: int = Field(4, ge=1, description="Passes over the training data, unless `steps` is set.")
    batch: int = Field(32, ge=1, description="Batch size, in sentences; for a polarity model, in aspects.")
    lr: float = Field(2e-3, gt=0, description="Peak learning rate.")
    head_lr: float | None = Field(
        None, gt=0, description="Learning rate outside the encoder. If unset, `lr`."
    )
    optimiser: Literal["adamw", "adam", "adagrad"] = Field("adamw", description="The update rule.")
    weight_decay: float = Field(0.0, ge=0, description="Decoupled under AdamW, else an L2 penalty.")
    warmup: float = Field(
        0.1, ge=0, le=1, description="Share of the steps over which the learning rate rises."
    )
    schedule: Literal["linear", "constant"] = Field(
        "linear", description="After warm-up, linear lowers the learning rate to 0."
    )
    clip: float = Field(1.0, gt=0, description="Largest norm of a step's gradient.")
    select: Literal["best", "lowest_loss", "last"] = Field(
        "best", description="The epoch to keep: by its score on dev, by its loss on dev, or the last."
    )
    precision: Literal["auto", "bf16", "float32"] = Field(
        "auto", description="auto: bf16 where it is faster."
    )
    capture: bool = Field(True, description="On CUDA, replay the steps as graphs if the model allows it.")
    # Any name, so that a run opens where its loss is not installed. Training checks it.
    loss: str = Field("ce", description="The loss function, which sets how much each label counts.")
    bins: int = Field(10, ge=1, le=300, description="GHM: the number of bins, M.")
    momentum: float = Field(
        0.75, ge=0, lt=1, description="GHM: momentum of the moving average of bin counts; 0 for none."
    )
    normalise: Normalisation = Field("all", description="GHM: divide by all M bins, or by the occupied ones.")
    gamma: float = Field(2.0, ge=0, description="Focal loss: the exponent.")
    balance: bool = Field(False, description="Focal loss: also weight by inverse class frequency.")
    noise: float = Field(0.0, ge=0, le=1, description="Share of training labels to make wrong on purpose.")
    data_share: float = Field(
        1.0, gt=0, le=1, description="Share of the training sentences to use, drawn by the seed."
    )
    no_aspect: float = Field(
        1.0, ge=0, le=20, description="Copies of each sentence with no aspect: 0 drops them, 0.5 keeps half."
    )
    recorded: int = Field(
        10_000, ge=0, description="The most sentences whose gradient norms are recorded word by word."
    )
    keep_overlap: bool = Field(False, description="Train on sentences that are also in dev or test (a leak).")


class Settings(Training):
    encoder: str = Field(QUICK_ENCODER, min_length=1, description="A pretrained model's hub name or folder.")
    dropout: float = Field(0.1, ge=0, lt=1, description="Dropout in the layers outside the encoder.")


class EncoderSettings(Settings):
    rank: int = Field(8, ge=0, description="Rank of the LoRA adapters; 0 trains all of the encoder.")
