"""Opening a graph in ONNX Runtime."""

from typing import Any

import onnxruntime

from absalab.cache import Files

GRAPH, WEIGHTS = "graph.onnx", "graph.weights"
OUTPUT = "states"
_FATAL_ONLY = 4  # an error is raised anyway, and a damaged graph is made again without a word


def open_session(files: Files) -> Any:
    """It computes on the thread that calls it, and several threads may do so at once."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = _FATAL_ONLY
    options.enable_mem_pattern = False  # it would keep a plan for each shape of batch
    # Optimising would put in the fused operators that `graph.py` avoids.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    weights = files[WEIGHTS]
    if isinstance(weights, bytes):
        options.add_external_initializers_from_files_in_memory([WEIGHTS], [weights], [len(weights)])
    return onnxruntime.InferenceSession(
        files[GRAPH], options, providers=["CPUExecutionProvider"], enable_fallback=False
    )
