"""An encoder and a data set small enough to train on in a second."""

import re
import string
from collections import Counter
from dataclasses import replace

from absalab.data.corpora import open_corpus
from absalab.data.example import Aspect, Category, Example, Node, Opinion
from absalab.data.words import Span
from absalab.data.writers import write_file

_REVIEWS = [
    ("The [soup] was lovely.", "positive", "food"),
    ("The [soup] was cold.", "negative", "food"),
    ("Great [wine list] and great [staff].", "positive", "service"),
    ("Our [waiter] was slow and rude.", "negative", "service"),
    ("I love the [screen].", "positive", "food"),
    ("A weak [battery life], and awful [keys].", "negative", "food"),
    ("Good [price] for a good [room].", "positive", "price"),
    ("We hated the [price].", "negative", "price"),
]


def marked(markup, polarity="positive", **annotations):
    """An example whose terms stand in [square brackets]."""
    spans = [(m.start() - 2 * n, m.end() - 2 * n - 2) for n, m in enumerate(re.finditer(r"\[.*?\]", markup))]
    aspects = tuple(Aspect(start, end, polarity) for start, end in spans)
    return Example.from_text(re.sub(r"[][]", "", markup), aspects=aspects, exhaustive=True, **annotations)


def opined(text, *triplets):
    """An example from (term, opinion words, polarity), each at its first place in the text, or None."""

    def span(words):
        return words and Span(text.index(words), text.index(words) + len(words))

    opinions = [Opinion(span(term), span(words), None, polarity) for term, words, polarity in triplets]
    terms = sorted({opinion.aspect for opinion in opinions} - {None})
    aspects = [Aspect.of(term, [said for said in opinions if said.aspect == term]) for term in terms]
    without_term = tuple(opinion for opinion in opinions if opinion.aspect is None)
    return Example.from_text(
        text, aspects=tuple(aspects), exhaustive=True, opinions_without_term=without_term
    )


def save_splits(folder, examples):
    """The same examples as train, dev and test. Train has many copies, so that few steps end an epoch."""
    for split, copies in {"train": 200, "dev": 1, "test": 1}.items():
        write_file(examples * copies, folder / f"{split}.jsonl")
    return folder


def with_structure(example, label=None):
    """With a chain for a parse and a left-branching tree, so that no parser is needed."""
    nodes = [Node(0, 1, (), label)]
    for word in range(1, len(example.words)):
        nodes += [Node(word, word + 1, (), 2), Node(0, word + 1, (len(nodes) - 1, len(nodes)), label)]
    heads = tuple(max(word - 1, 0) for word in range(len(example.words)))
    return replace(example, heads=heads, tree=tuple(nodes))


def examples():
    """Labelled for every task."""
    return [
        with_structure(
            marked(markup, polarity, categories=(Category(category, polarity),), sentiment=polarity),
            label=4 if polarity == "positive" else 0,
        )
        for markup, polarity, category in _REVIEWS
    ]


_DEPARTURES = {
    "albert": {"embedding_size": 32},
    "electra": {"embedding_size": 32},
    "deberta": {"relative_attention": True, "pos_att_type": ["p2c", "c2p"]},
    "deberta-v2": {"relative_attention": True, "pos_att_type": ["p2c", "c2p"], "pooler_hidden_size": 48},
    "modernbert": {
        "local_attention": 8,
        "bos_token_id": 2,
        "eos_token_id": 3,
        "cls_token_id": 2,
        "sep_token_id": 3,
    },
    "t5": {"d_kv": 8, "d_ff": 64},
}


def save_encoder(folder, family="bert", **changes):
    import torch
    from transformers import AutoConfig, AutoModel, BertTokenizer

    seen = Counter(form.lower() for e in open_corpus("sample").examples("train") for form in e.forms)
    words = [form.lower() for e in examples() for form in e.forms] + [w for w, _ in seen.most_common(600)]
    letters = string.ascii_lowercase + string.digits
    pieces = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]", *string.punctuation, *letters, *words]
    vocabulary = {p: n for n, p in enumerate(dict.fromkeys([*pieces, *(f"##{c}" for c in letters)]))}
    BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    sizes = {"hidden_size": 48, "num_hidden_layers": 4, "num_attention_heads": 2, "intermediate_size": 64}
    sizes |= {"vocab_size": len(vocabulary), "hidden_dim": 64} | _DEPARTURES.get(family, {}) | changes
    config = AutoConfig.for_model(family, pad_token_id=1, initializer_range=0.1, **sizes)
    torch.manual_seed(0)
    AutoModel.from_config(config).save_pretrained(folder)
    return str(folder)
