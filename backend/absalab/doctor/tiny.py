"""An encoder and sentences for trying out training, made without a download."""

from collections.abc import Iterable
from dataclasses import replace

from absalab.data.corpora import SAMPLE, open_corpus
from absalab.data.example import Example
from absalab.data.parsing import Parse
from absalab.data.trees import binarise

_SENTENCES = 16
_GRADES = {"negative": 0, "positive": 4}  # of the treebank's five


def save_random_encoder(folder: str, examples: Iterable[Example], **configuration: float) -> None:
    """A BERT with random weights, whose vocabulary is the examples' words."""
    from transformers import BertConfig, BertModel, BertTokenizer
    from transformers.utils import logging

    logging.disable_progress_bar()
    words = sorted({form.lower() for example in examples for form in example.forms})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    BertTokenizer(vocab={piece: number for number, piece in enumerate(pieces)}).save_pretrained(folder)
    BertModel(BertConfig(vocab_size=len(pieces), **configuration)).save_pretrained(folder)


def sentences_for_every_model() -> list[Example]:
    """From the sample, with a stand-in for a parse, so that no parser is needed."""
    sample = open_corpus(SAMPLE).examples("train")
    labelled = [e for e in sample if e.aspects and e.categories and e.sentiment in _GRADES]
    return [_with_chain_and_tree(example) for example in labelled[:_SENTENCES]]


def _with_chain_and_tree(example: Example) -> Example:
    """Each word depends on the one before it, and the tree's root has the sentence's label."""
    heads = tuple(max(word - 1, 0) for word in range(len(example.words)))
    *phrases, root = binarise(example, Parse(heads, ("dep",) * len(heads)))
    labelled_root = replace(root, label=_GRADES[str(example.sentiment)])
    return replace(example, heads=heads, tree=(*phrases, labelled_root))
