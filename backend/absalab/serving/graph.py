"""BERT's forward pass as an ONNX graph, on the arrays of `batches.py`.

It is written in small standard operators, because on a CPU those are faster than ONNX Runtime's fused
attention, bias-and-GELU and skip-and-normalise.
"""

from io import BytesIO
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from absalab.serving.bert import Bert, Dense, Layer, Norm
from absalab.serving.session import GRAPH, OUTPUT, WEIGHTS

_OPSET, _IR_VERSION = 20, 9
RUNTIME_DOMAIN = "com.microsoft"  # ONNX Runtime's own operators
_ALIGNMENT, _MOST_INLINE_BYTES = 64, 1024
_INDICES = ("ids", "positions", "segments", "wanted", "queries", "keys", "values", "mixed")

Value = str  # the name of a tensor in the graph


class Graph:
    """In float32. A subclass may compute the dense layers in another way."""

    def __init__(self, bert: Bert) -> None:
        self.bert = bert
        self.dense_inputs: list[Value] = []  # in the order of their use
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._weights = BytesIO()

    def files(self, with_dense_inputs: bool = False) -> dict[str, bytes]:
        """The weights have a file of their own, of which a session reads only the vectors that it uses."""
        self._nodes.append(helper.make_node("Identity", [self._forward()], [OUTPUT]))
        inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, None) for name in _INDICES]
        inputs.append(helper.make_tensor_value_info("mask", TensorProto.FLOAT, None))
        names = [OUTPUT, *self.dense_inputs] if with_dense_inputs else [OUTPUT]
        outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]
        model = helper.make_model(
            helper.make_graph(self._nodes, "encoder", inputs, outputs, self._constants),
            opset_imports=[helper.make_opsetid("", _OPSET), helper.make_opsetid(RUNTIME_DOMAIN, 1)],
            ir_version=_IR_VERSION,
        )
        return {GRAPH: model.SerializeToString(), WEIGHTS: self._weights.getvalue()}

    def apply(self, operator: str, *inputs: Value | np.ndarray, **attributes: Any) -> Value:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def dense(self, inputs: Value, layer: Dense) -> Value:
        self.dense_inputs.append(inputs)
        return self.apply("Gemm", inputs, layer.weight, layer.bias)

    def dense_after_gelu(self, inputs: Value, layer: Dense) -> Value:
        return self.dense(inputs, layer)

    def _forward(self) -> Value:
        bert = self.bert
        pieces = self.apply("Gather", bert.piece_vectors, "ids")
        segments = self.apply("Gather", bert.segment_vectors, "segments")
        positions = self.apply("Gather", bert.position_vectors, "positions")
        hidden = self._add_and_normalise(self.apply("Add", pieces, segments), positions, bert.embedding_norm)
        for layer in bert.layers:
            hidden = self._layer(hidden, layer, is_top=layer is bert.layers[-1])
        return self.apply("Gemm", hidden, *bert.top) if bert.top else hidden

    def _layer(self, hidden: Value, layer: Layer, is_top: bool) -> Value:
        """`[pieces, width]`. Once it has attended, the top layer goes on with the wanted pieces alone."""
        mixed = self._attention(self.dense(hidden, layer.query_key_value))
        if is_top:
            mixed, hidden = self.apply("Gather", mixed, "wanted"), self.apply("Gather", hidden, "wanted")
        hidden = self._add_and_normalise(
            self.dense(mixed, layer.attention_output), hidden, layer.attention_norm
        )
        wide = self.apply("Gelu", self.dense(hidden, layer.widening))
        return self._add_and_normalise(
            self.dense_after_gelu(wide, layer.narrowing), hidden, layer.output_norm
        )

    def _attention(self, projected: Value) -> Value:
        """One gather pads the passages and parts the heads, and another undoes both."""
        head_width = self.bert.width // self.bert.attention_heads
        by_head = self._rows_of(projected, head_width)
        # Each is [passages, heads, row, head width].
        query, key, value = (self.apply("Gather", by_head, name) for name in ("queries", "keys", "values"))
        scores = self.apply(
            "FusedMatMul", query, key, domain=RUNTIME_DOMAIN, transB=1, alpha=head_width**-0.5
        )
        weights = self.apply("Softmax", self.apply("Add", scores, "mask"))
        mixed = self._rows_of(self.apply("MatMul", weights, value), head_width)
        return self._rows_of(self.apply("Gather", mixed, "mixed"), self.bert.width)

    def _add_and_normalise(self, change: Value, hidden: Value, norm: Norm) -> Value:
        total = self.apply("Add", change, hidden)
        return self.apply("LayerNormalization", total, norm.gain, norm.bias, epsilon=norm.epsilon)

    def _rows_of(self, tensor: Value, width: int) -> Value:
        return self.apply("Reshape", tensor, np.array([-1, width], np.int64))

    def _constant(self, array: np.ndarray) -> Value:
        name = f"constant_{len(self._constants)}"
        if array.nbytes <= _MOST_INLINE_BYTES:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        self._weights.write(bytes(-self._weights.tell() % _ALIGNMENT))
        tensor = TensorProto(
            name=name,
            dims=array.shape,
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=TensorProto.EXTERNAL,
        )
        for key, value in {
            "location": WEIGHTS,
            "offset": self._weights.tell(),
            "length": array.nbytes,
        }.items():
            tensor.external_data.add(key=key, value=str(value))
        self._weights.write(np.ascontiguousarray(array).data)
        self._constants.append(tensor)
        return name
