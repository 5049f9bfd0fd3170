"""The contents of a run's `run.json`."""

from typing import Any, Literal

from pydantic import BaseModel, Field

FORMAT = 1
StoredState = Literal["running", "finished", "collapsed", "cancelled", "failed"]


class TaskInfo(BaseModel):
    name: str
    unit: str
    labels: list[str]


class RunInfo(BaseModel):
    format: int = FORMAT
    state: StoredState = "running"
    created: str = ""
    command: str = ""  # remakes the run
    recipe: str
    preset: str = "quick"
    settings: dict[str, Any] = Field(default_factory=dict)
    seed: int = 0
    parent: str | None = None
    data: list[str] = Field(default_factory=list)
    mapping: dict[str, Any] = Field(default_factory=dict)  # what the columns of that data mean
    fingerprint: str = ""  # of the training sentences and their labels
    sentences: dict[str, int] = Field(default_factory=dict)  # used, and dropped for each reason
    english: bool = True  # trained on text in Latin script
    encoder: str = ""
    encoder_revision: str | None = None  # a commit on the hub, or a hash of a folder's weights
    versions: dict[str, str] = Field(default_factory=dict)
    hardware: str = ""
    tasks: list[TaskInfo] = Field(default_factory=list)
    views: list[str] = Field(default_factory=list)
    has_embeddings: bool = True  # false only for an imported model that cannot be given its input vectors
    steps: int = 0
    selected_step: int | None = None
    temperature: float = 1.0  # by which calibration has divided the logits, within the stored weights
    seconds: float = 0.0  # on the clock
    processor_seconds: float = 0.0  # of all threads together
    metrics: dict[str, dict[str, float]] = Field(default_factory=dict)  # "dev", then each test set by name
    warnings: list[str] = Field(default_factory=list)
    vocabulary: dict[str, list[str]] = Field(default_factory=dict)
