"""The phrases of a sentence's tree, as examples of their own."""

from absalab.data.example import Example, Node
from absalab.data.words import Span
from absalab.errors import AbsaError

MAX_WORDS = 2_000  # a text's phrases together can grow with the square of its length


def kept_nodes(example: Example, threshold: int) -> list[int]:
    """The nodes of at least `threshold` words, and always the root, which comes last."""
    if len(example.words) > MAX_WORDS:
        raise AbsaError(
            f"A text has {len(example.words):,} words; phrases are cut from {MAX_WORDS:,} at most."
        )
    *below, _ = example.tree or ()
    return [*(index for index, node in enumerate(below) if node.stop - node.first >= threshold), len(below)]


def phrase(example: Example, node: Node) -> Example:
    """Its id is the sentence's, with the phrase's offsets in it."""
    start, end = example.span_of(range(node.first, node.stop))
    words = tuple(
        Span(word.start - start, word.end - start) for word in example.words[node.first : node.stop]
    )
    return Example(f"{example.id}@{start}:{end}", example.text[start:end], words)
