"""Our encoder and classifier as one of transformers' own classes."""

from copy import deepcopy
from typing import Any

import torch
from torch import nn

from absalab.data.example import POLARITIES
from absalab.errors import AbsaError
from absalab.models.core.portable import PortableForm
from absalab.tasks.base import Task

_SMALL = 2.0**-12  # times a logit, this is where tanh is a straight line to within float32's precision
# For the families that have these settings: read at [CLS], and give the head's hidden layer a bias.
_HEAD_SETTINGS = {"classifier_pooling": "cls", "classifier_bias": True}
_POSITIONS = {"B": "B", "S": "B", "I": "I", "E": "I"}  # `pipeline` joins words by B and I alone
_POLARITY_OF = {polarity[:3].upper(): polarity for polarity in POLARITIES}


def auto_class(task: Task) -> Any:
    from transformers import AutoModelForSequenceClassification, AutoModelForTokenClassification

    return AutoModelForTokenClassification if task.unit == "word" else AutoModelForSequenceClassification


def label_names(task: Task) -> list[str]:
    """A name for each column of the logits. The tags B-POS and S-POS both become B-positive."""
    if task.unit != "word":
        return list(task.labels)
    return [tag if tag == "O" else f"{_POSITIONS[tag[0]]}-{_POLARITY_OF[tag[2:]]}" for tag in task.labels]


@torch.no_grad()
def stock_model(form: PortableForm, task: Task) -> Any:
    transformer = form.encoder.transformer
    config = _config(transformer.config, label_names(task))
    no_classifier = f"transformers has no such classifier for the encoder {form.encoder.name!r}."
    try:
        with torch.random.fork_rng(devices=[]):
            model = auto_class(task).from_config(config, attn_implementation="eager", dtype=torch.float32)
    except ValueError as error:
        raise AbsaError(no_classifier) from error
    weights = transformer.state_dict()
    model.base_model.load_state_dict(weights, strict=False)
    in_encoder = {module for name, module in model.base_model.named_modules() if f"{name}.weight" in weights}
    head = [
        module for module in model.modules() if isinstance(module, nn.Linear) and module not in in_encoder
    ]
    model.eval().requires_grad_(False)
    match head:
        case [last]:
            last.load_state_dict(form.classifier.state_dict())
        case [hidden, last]:
            _pass_logits_through(model, hidden, last, form.classifier)
        case _:
            raise AbsaError(no_classifier)
    return model


def _config(of_encoder: Any, labels: list[str]) -> Any:
    config = deepcopy(of_encoder)
    config.id2label = dict(enumerate(labels))
    config.label2id = {label: labels.index(label) for label in labels}
    config.update({name: value for name, value in _HEAD_SETTINGS.items() if hasattr(config, name)})
    return config


def _pass_logits_through(model: Any, hidden: nn.Linear, last: nn.Linear, classifier: nn.Linear) -> None:
    """Makes a head with a hidden layer, such as BERT's pooler, compute our linear classifier.

    The hidden layer holds each logit z twice, as sz and -sz for a small s. The last layer takes their
    difference after the activation f. That is proportional to z: exactly for ReLU and GELU, and for tanh
    because s is small. One more unit is constant, so that any normalisation divides by a constant.
    """
    labels = classifier.out_features
    plus, minus, constant = slice(0, labels), slice(labels, 2 * labels), 2 * labels
    for weights in (*hidden.parameters(), *last.parameters()):
        weights.zero_()
    hidden.bias[constant] = 1
    last.weight[:, plus] = torch.eye(labels)
    last.weight[:, minus] = -torch.eye(labels)

    hidden.bias[0], hidden.bias[labels] = _SMALL, -_SMALL  # the first logit is now 1, whatever the text
    any_text = torch.zeros(1, 4, dtype=torch.long)
    gain = model(any_text).logits.flatten()[0]
    last.weight /= gain

    for units, scale in ((plus, _SMALL), (minus, -_SMALL)):
        hidden.weight[units] = scale * classifier.weight
        hidden.bias[units] = scale * classifier.bias
