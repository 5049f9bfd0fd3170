"""Trained encoders of BERT's family, run by ONNX Runtime on the CPU.

`encoder.py` is the way in. Only `building.py` needs torch, and only the first use of a model imports it.
"""

import os

# ONNX Runtime would send usage statistics to its makers. It reads this as it starts.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
