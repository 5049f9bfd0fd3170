"""A stock tokenizer that gives raw text the pieces that the model was trained on.

The encoder's own would not: we split words first ("is", "n't"), and put a space before each.
"""

import json
from typing import Any

from tokenizers import Regex, Tokenizer, normalizers, pre_tokenizers, processors

from absalab.data.words import PLAIN_QUOTES, WORD
from absalab.nn.encoder import Encoder


def stock_tokenizer(encoder: Encoder[Any]) -> Any:
    from transformers import PreTrainedTokenizerFast

    original = encoder.word_pieces.tokenizer
    description = json.loads(original.backend_tokenizer.to_str())
    _put_a_space_before_each_word(description["pre_tokenizer"] or {})
    backend = Tokenizer.from_str(json.dumps(description))
    backend.normalizer = normalizers.Sequence([*_plain_forms(), *_if_any(backend.normalizer)])
    backend.pre_tokenizer = pre_tokenizers.Sequence([_word_splitter(), *_if_any(backend.pre_tokenizer)])
    backend.post_processor = _template(backend, encoder)
    segments = ["token_type_ids"] if encoder.has_segments else []
    special_tokens = {"pad_token": backend.id_to_token(encoder.word_pieces.separator)}
    return PreTrainedTokenizerFast(
        tokenizer_object=backend,
        model_input_names=["input_ids", *segments, "attention_mask"],
        model_max_length=encoder.most_pieces,
        **special_tokens | original.special_tokens_map,
    )


def _plain_forms() -> list[Any]:
    quotes = [normalizers.Replace(chr(curly), chr(plain)) for curly, plain in PLAIN_QUOTES.items()]
    return [normalizers.NFC(), *quotes]


def _word_splitter() -> Any:
    # Oniguruma, which tokenizers uses, writes a difference of sets as [a&&[^b]], and not [a--[b]].
    pattern = "(?xi)" + WORD.pattern.replace("--[", "&&[^")
    return pre_tokenizers.Split(Regex(pattern), behavior="removed", invert=True)


def _put_a_space_before_each_word(pre_tokenizer: dict[str, Any]) -> None:
    match pre_tokenizer:
        case {"type": "ByteLevel"}:
            pre_tokenizer["add_prefix_space"] = True
        case {"type": "Metaspace"}:
            pre_tokenizer["prepend_scheme"] = "always"
        case {"type": "Sequence", "pretokenizers": steps}:
            for step in steps:
                _put_a_space_before_each_word(step)


def _template(backend: Tokenizer, encoder: Encoder[Any]) -> Any:
    start, separator = encoder.word_pieces.start, encoder.word_pieces.separator
    special_tokens = [
        {"id": name, "ids": [piece], "tokens": [backend.id_to_token(piece)]}
        for name, piece in (("start", start), ("separator", separator))
    ]
    return processors.TemplateProcessing(
        single="start $A separator", pair="start $A separator $B:1 separator:1", special_tokens=special_tokens
    )


def _if_any(step: Any) -> list[Any]:
    return [] if step is None else [step]
