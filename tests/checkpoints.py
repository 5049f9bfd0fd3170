"""Small checkpoints with random weights, saved by plain transformers."""

import torch
import transformers

TAGS = ["O", "B-POS", "I-POS", "B-NEG", "I-NEG"]
POLARITY_LABELS = ["Positive", "Negative", "Neutral"]
SIDES = ["NEGATIVE", "POSITIVE"]


def save(folder, encoder, head, labels, **config):
    """`head` is Token or Sequence, and `labels` are their names or their number."""
    named = {"num_labels": labels} if isinstance(labels, int) else {"id2label": dict(enumerate(labels))}
    settings = transformers.AutoConfig.from_pretrained(encoder, initializer_range=0.3, **named, **config)
    torch.manual_seed(1)
    getattr(transformers, f"AutoModelFor{head}Classification").from_config(settings).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(encoder).save_pretrained(folder)
    return folder
