"""Pretrained text encoders that answer in whole words. `base.py` says what each one can do."""

from absalab.nn.encoder.attention import recorded_attention
from absalab.nn.encoder.base import Encoder, Encoding
from absalab.nn.encoder.loading import load_encoder
from absalab.nn.encoder.pieces import Pieces
from absalab.nn.passages import Passage

__all__ = ["Encoder", "Encoding", "Passage", "Pieces", "load_encoder", "recorded_attention"]
