"""Which models have a form that works without ABSA Lab."""

from typing import Any, NamedTuple, Protocol, runtime_checkable

from torch import nn

from absalab.nn.encoder import Encoder


class PortableForm(NamedTuple):
    """An encoder, and one linear layer on its top: at each word's first piece, or else at [CLS]."""

    encoder: Encoder[Any]
    classifier: nn.Linear


@runtime_checkable
class MayBePortable(Protocol):
    def portable_form(self) -> PortableForm | None:
        """None, if the model computes anything besides."""
