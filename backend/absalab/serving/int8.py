"""The same graph, with 8-bit weights and inputs in its dense layers. All else stays in float32.

No scale is taken from a batch, as it is in ONNX Runtime's own dynamic quantisation, where a text's
answer changes with its neighbours.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from absalab.data.corpora import open_corpus
from absalab.data.example import Example
from absalab.nn.passages import Passage, Speller
from absalab.serving.batches import Spelt, batched, feeds
from absalab.serving.bert import Bert, Dense
from absalab.serving.graph import RUNTIME_DOMAIN, Graph, Value
from absalab.serving.session import open_session
from absalab.tasks.windows import LONGEST

_SMOOTHING = 0.75  # SmoothQuant's alpha, chosen on dev
_HEADROOM = 1.25  # for inputs that are larger than any in the sample
_TINY = 1e-6
_ONE = np.array(1, np.float32)
_SIGNED_ZERO = np.array(128, np.uint8)  # the byte that stands for 0
_GELU_ZERO, _GELU_DIP = np.array(16, np.uint8), 0.17  # GELU is never below -0.17, so few bytes are negative
_LAST_AXIS = np.array([-1], np.int64)


class Inputs(NamedTuple):
    """What one dense layer was given on the sample."""

    largest: np.ndarray  # [inputs], in size
    mean: np.ndarray  # [inputs]


class Int8Graph(Graph):
    def __init__(self, bert: Bert, measured: Sequence[Inputs]) -> None:
        super().__init__(bert)
        self._measured = iter(measured)

    def dense(self, inputs: Value, layer: Dense) -> Value:
        """A few channels are many times as large as the rest, above all in RoBERTa.

        So each channel gets a fixed step of its own, which its weights make up for (SmoothQuant).
        """
        measured = next(self._measured)
        largest_inputs = measured.largest.clip(_TINY)
        largest_weights = abs(layer.weight).max(1).clip(_TINY)
        steps = largest_inputs**_SMOOTHING / largest_weights ** (1 - _SMOOTHING)
        steps *= _HEADROOM * (largest_inputs / steps).max() / 127
        weight, scales, bias = _rounded(
            Dense(layer.weight * steps[:, None], layer.bias), measured.mean / steps
        )
        in_bytes = self.apply("QuantizeLinear", self.apply("Mul", inputs, 1 / steps), _ONE, _SIGNED_ZERO)
        return self._product(in_bytes, weight, _ONE, scales, _SIGNED_ZERO, "", bias)

    def dense_after_gelu(self, inputs: Value, layer: Dense) -> Value:
        """Here a few pieces are far larger than the rest, so each piece gets a step from its own maximum."""
        weight, scales, bias = _rounded(layer, next(self._measured).mean)
        largest = self.apply("ReduceMax", inputs, _LAST_AXIS, keepdims=0)  # [pieces]
        steps = self.apply("Div", largest, np.array(255 - _GELU_ZERO, np.float32))
        steps = self.apply("Max", steps, np.array(_GELU_DIP / _GELU_ZERO, np.float32))
        zeros = self.apply("Expand", _GELU_ZERO, self.apply("Shape", steps))
        in_bytes = self.apply("QuantizeLinear", inputs, steps, zeros, axis=0)
        product = self._product(in_bytes, weight, _ONE, scales, _GELU_ZERO)
        return self.apply("Add", self.apply("Mul", product, self.apply("Unsqueeze", steps, _LAST_AXIS)), bias)

    def _product(self, *inputs: Value | np.ndarray) -> Value:
        return self.apply("MatMulIntegerToFloat", *inputs, domain=RUNTIME_DOMAIN)


def measure_inputs(bert: Bert, speller: Speller, most_pieces: int) -> list[Inputs]:
    """For each dense layer, from a pass in float32 over some of the sample's sentences."""
    session = open_session(Graph(bert).files(with_dense_inputs=True))
    spelt = [Spelt.of(speller.spell(passage, most_pieces)) for passage in _sample(most_pieces)]
    summaries = []  # [batches][layers]
    for group in batched(spelt, bert.width):
        batch = feeds([spelt[index] for index in group], bert.attention_heads, every_piece=True)
        _, *by_layer = session.run(None, batch)
        summaries.append([(abs(inputs).max(0), inputs.sum(0), len(inputs)) for inputs in by_layer])
    measured = []
    for of_layer in zip(*summaries, strict=True):
        largest, sums, counts = zip(*of_layer, strict=True)
        measured.append(Inputs(np.max(largest, 0), np.sum(sums, 0) / sum(counts)))
    return measured


def _sample(most_pieces: int) -> list[Passage]:
    """Sentences, and for the extremes of length a single word and many sentences as one."""
    texts = [example.text for example in open_corpus("sample").examples("train")[::3]]
    examples = map(Example.from_text, [*texts, texts[0].split()[0], " ".join(texts[:20])])
    longest = min(LONGEST, most_pieces - 2)
    return [Passage(example, range(min(len(example.words), longest))) for example in examples]


def _rounded(layer: Dense, mean_inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The weights in int8, a scale for each output, and a bias that undoes the rounding's mean effect."""
    # Without VNNI, an x86 processor adds the products of two neighbouring inputs in 16 bits. That cannot
    # overflow while the two weights' sum fits a byte too.
    pair_sums = layer.weight[:-1:2] + layer.weight[1::2]
    scales = np.maximum(abs(layer.weight).max(0), abs(pair_sums).max(0)).clip(_TINY**2) / 127
    weight = np.rint(layer.weight / scales)
    bias = layer.bias + mean_inputs @ (layer.weight - weight * scales)
    return weight.astype(np.int8), scales, bias
