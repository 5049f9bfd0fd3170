"""A tagger that answers through ONNX Runtime, and loads torch's model only to be looked into."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from absalab.cache import is_cached
from absalab.data.example import Example
from absalab.errors import AbsaError, first_line
from absalab.hardware import explaining_no_memory, wants_gpu
from absalab.inference.predictor import LOADING, NO_MEMORY, Predictor
from absalab.runs.run import WEIGHTS, Run
from absalab.serving.source import Source, has_runtime
from absalab.serving.tagger import answers, top_layers
from absalab.tasks.base import Answers, Task, annotated
from absalab.tasks.opinions import tagger_tasks

if TYPE_CHECKING:
    from absalab.models.core.model import Model
    from absalab.serving.encoder import ServedEncoder

_RECIPE = "tagger-linear"


def open_predictor(run: Run, device: str | None = None) -> Predictor:
    """The quickest way to the run's answers on that device."""
    run.require_weights()
    if run.info.recipe != _RECIPE or wants_gpu(device) or not has_runtime():
        return Predictor(run, device)
    served = ServedPredictor(run, device)
    if served.has_graph():
        return served
    if not served.source.has_berts_form():
        return Predictor(run, device)
    served.encoder(int8=False)  # so that a fault in the model shows now
    return served


class ServedPredictor(Predictor):
    """Each form of the model loads when it is first needed, from the weights as they were at the start."""

    def __init__(self, run: Run, device: str | None) -> None:
        self.run, self.enrich, self._device = run, list, device
        settings = run.info.settings
        self._tasks = tagger_tasks(settings.get("scheme", "bioes"), settings.get("opinions", False))
        try:
            trained = (run.folder / WEIGHTS).read_bytes()
        except OSError as error:
            raise AbsaError(f"Cannot read the weights of run {run.name!r}: {first_line(error)}") from error
        top = top_layers(self._tasks)
        self.source = Source(run.info.encoder, run.info.encoder_revision, trained, top, f"run {run.name!r}")
        self._encoders: dict[bool, ServedEncoder] = {}  # by whether it is in int8
        self._model = None

    @property
    def tasks(self) -> tuple[Task, ...]:
        return self._tasks

    @property
    def model(self) -> "Model[Any]":
        if self._model is None:
            with LOADING, explaining_no_memory(NO_MEMORY):
                self._model = self._model or self._restored(self._device, self.source.arrays())
            self.on_growth()
        return self._model

    @property
    def size_in_bytes(self) -> int:
        graphs = sum(encoder.size_in_bytes for encoder in list(self._encoders.values()))
        return len(self.source.trained) + graphs + (0 if self._model is None else super().size_in_bytes)

    def has_graph(self) -> bool:
        return any(is_cached(self.source.entry(int8)) for int8 in (False, True))

    def encoder(self, int8: bool) -> "ServedEncoder":
        from absalab.serving.encoder import ServedEncoder

        if int8 not in self._encoders:
            with LOADING, explaining_no_memory(NO_MEMORY):
                if int8 not in self._encoders:
                    self._encoders[int8] = ServedEncoder.open(self.source, int8)
            self.on_growth()
        return self._encoders[int8]

    def answer(self, examples: Sequence[Example], fast: bool = False) -> list[Answers]:
        found = dict(self._answers(examples, fast))
        return [found[index] for index in range(len(examples))]

    def annotate(self, examples: Sequence[Example], fast: bool = False) -> list[Example]:
        found = {
            index: annotated(self.tasks, examples[index], given)
            for index, given in self._answers(examples, fast)
        }
        return [found[index] for index in range(len(examples))]

    def _answers(self, examples: Sequence[Example], fast: bool) -> Iterator[tuple[int, Answers]]:
        return answers(self.encoder(int8=fast), self.tasks, examples)
