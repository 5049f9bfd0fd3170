"""Writing a run as a model that works without ABSA Lab: a transformers checkpoint, or an ONNX file."""

from absalab.exporting.card import left_out
from absalab.exporting.folder import export_model

__all__ = ["export_model", "left_out"]
