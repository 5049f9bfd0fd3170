"""A transformers model behind our `Model` contract. It reads the user's text through its own tokenizer."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor

from absalab.data.example import Example
from absalab.data.words import Span
from absalab.models.core.model import Model
from absalab.views.base import SelfAttention

MOST_PIECES = 2048  # of one sequence, since attention takes memory by their square
IMPOSSIBLE = -1e4  # the logit of a label that the checkpoint lacks; infinity would make gradients NaN


class Encoded(NamedTuple):
    """One sequence for the model."""

    fields: dict[str, list[int]]  # as its tokenizer gives them, each `[pieces]`
    spelt: list[range]  # for each piece, the example's words that it has letters of
    in_text: list[bool]  # false for the special pieces and for a pair's second half
    words: range  # those of the example that the first half holds


@dataclass(frozen=True)
class Batch:
    sequences: list[Encoded]
    owners: Tensor  # [pieces], one sequence after another


class Wrapper(Model[Batch]):
    auto_class: ClassVar[str]

    def __init__(self, transformer: Any, tokenizer: Any, meanings: Sequence[str]) -> None:
        """`meanings` has one of our task's labels for each of the checkpoint's."""
        super().__init__()
        self.transformer, self._tokenizer, self._meanings = transformer, tokenizer, list(meanings)
        self._tokenizing = Lock()  # each call sets the tokenizer's truncation
        self.limit = min(tokenizer.model_max_length, _positions(transformer), MOST_PIECES)
        if (
            transformer.config.pad_token_id is None
        ):  # a decoder refuses batches without one, though none is padded
            transformer.config.pad_token_id = -1

    @abstractmethod
    def encode(self, example: Example) -> list[Encoded]:
        """The sequences that give the example's rows, in order."""

    def prepare(self, examples: Sequence[Example]) -> Batch:
        sequences = [sequence for example in examples for sequence in self.encode(example)]
        owners = [words.start if words else -1 for sequence in sequences for words in sequence.spelt]
        return Batch(sequences, torch.tensor(owners, device=self.device))

    def embed(self, inputs: Batch) -> Tensor:
        ids = [piece for sequence in inputs.sequences for piece in sequence.fields["input_ids"]]
        return self.transformer.get_input_embeddings()(torch.tensor(ids, device=self.device))

    def tokenize(self, *texts: str, **options: Any) -> Any:
        # A lone surrogate, which no tokenizer takes, becomes a question mark, so the offsets hold.
        whole = [text.encode(errors="replace").decode() for text in texts]
        with self._tokenizing:
            return self._tokenizer(*whole, return_offsets_mapping=True, verbose=False, **options)

    def fits(self, *texts: str) -> bool:
        return len(self.tokenize(*texts)["input_ids"]) <= self.limit

    def sequence(self, example: Example, words: range, second: Span | None = None) -> Encoded:
        """These words, and as a pair's second half the text of `second`. What does not fit is cut off."""
        halves = [stretch(example, words), *([second] if second else [])]
        encoding = self.tokenize(*map(example.term, halves), truncation=True, max_length=self.limit)
        spelt = [
            range(0)
            if half is None
            else example.words_in(Span(halves[half].start + start, halves[half].start + end))
            for half, (start, end) in zip(
                encoding.sequence_ids(), encoding.pop("offset_mapping"), strict=True
            )
        ]
        return Encoded(dict(encoding), spelt, [half == 0 for half in encoding.sequence_ids()], words)

    def checkpoint_logits(self, inputs: Batch, embeddings: Tensor | None) -> list[Tensor]:
        """For each sequence. Those of one length go together, so nothing is padded."""
        lengths = [len(sequence.spelt) for sequence in inputs.sequences]
        vectors = None if embeddings is None else embeddings.split(lengths)
        by_length = defaultdict(list)
        for index, length in enumerate(lengths):
            by_length[length].append(index)
        logits: dict[int, Tensor] = {}
        for indices in by_length.values():
            fields = self._fields([inputs.sequences[index] for index in indices])
            if vectors is not None:
                fields["inputs_embeds"] = torch.stack([vectors[index] for index in indices])
                del fields["input_ids"]
            logits.update(zip(indices, self.transformer(**fields).logits, strict=True))
        return [logits[index] for index in range(len(lengths))]

    def in_our_labels(self, logits: Tensor) -> tuple[Tensor, Tensor]:
        """From `[rows, its labels]`: `[rows, our labels]`, and what each row's likeliest label means."""
        ours = self.tasks[0].labels
        column_of = torch.tensor([ours.index(meaning) for meaning in self._meanings], device=logits.device)
        means = (
            column_of == torch.arange(len(ours), device=logits.device)[:, None]
        )  # [our labels, its labels]
        merged = logits.float()[:, None].masked_fill(~means, IMPOSSIBLE).logsumexp(-1)
        return merged, column_of[logits.argmax(-1)]

    def attention(self, sequence: Encoded) -> Tensor | None:
        """`[layers, heads, pieces, pieces]`, if the model gives such maps."""
        output = self.transformer(**self._fields([sequence]), output_attentions=True)
        maps = getattr(output, "attentions", None)
        pieces = len(sequence.spelt)
        if not maps or any(
            layer is None or layer.shape[1:] != (maps[0].shape[1], pieces, pieces) for layer in maps
        ):
            return None
        return torch.cat(maps)

    def spells(self, sequence: Encoded, words: range) -> Tensor:
        """`[pieces, words]`: 1 where a piece of the text begins in a word."""
        owners = [
            spelt.start if spelt and in_text else -1
            for spelt, in_text in zip(sequence.spelt, sequence.in_text, strict=True)
        ]
        return (torch.tensor(owners)[:, None] == torch.tensor(words)).float().to(self.device)

    def self_attention(self, maps: Tensor, sequence: Encoded, words: range) -> SelfAttention:
        """A word's row is its pieces' mean, and its column their sum."""
        spells = self.spells(sequence, words)
        means = spells / spells.sum(0).clamp(min=1)
        return SelfAttention("Self-attention", words, (means.T @ maps @ spells).numpy(force=True))

    def _fields(self, sequences: Sequence[Encoded]) -> dict[str, Tensor]:
        return {
            name: torch.tensor([sequence.fields[name] for sequence in sequences], device=self.device)
            for name in sequences[0].fields
        }


def stretch(example: Example, words: range) -> Span:
    """The text of these words. Spaces at the text's ends stay, since some tokenizers read them."""
    start, end = example.span_of(words)
    is_first, is_last = not example.text[:start].strip(), not example.text[end:].strip()
    return Span(0 if is_first else start, len(example.text) if is_last else end)


def _positions(transformer: Any) -> int:
    """RoBERTa and its kin count their positions from after the padding's id."""
    embeddings = getattr(transformer.base_model, "embeddings", None)
    first = getattr(embeddings, "padding_idx", -1) + 1
    return getattr(transformer.config, "max_position_embeddings", MOST_PIECES) - first
