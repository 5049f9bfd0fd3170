"""The phrases of a sentence's tree, as examples of their own."""

from typing import Any

from absalab.data.corpora import Corpus
from absalab.data.example import Example, Node
from absalab.data.words import Span
from absalab.errors import AbsaError

TEACHER, THRESHOLD = "tree-lstm", 5  # the defaults, in training and in exports
MAX_WORDS = 2_000  # a text's phrases together can grow with the square of its length


def sentences_to_teach(corpus: Corpus) -> list[Example]:
    """The train split; or all that there is, of a single file or of a corpus that only tests."""
    has_train = "train" in corpus.splits and not corpus.single_file
    return [example for example in corpus.for_scoring("train" if has_train else None) if example.words]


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


def for_export(labelled: Example) -> Example:
    """Only the text and its labels, with the soft one also as a column that a spreadsheet can hold."""
    share = round((labelled.soft_sentiment or {})["positive"], 4)
    extra = {**labelled.extra, "positive_share": share}
    labels: dict[str, Any] = {"sentiment": labelled.sentiment, "soft_sentiment": labelled.soft_sentiment}
    return Example(labelled.id, labelled.text, labelled.words, extra=extra, **labels)
