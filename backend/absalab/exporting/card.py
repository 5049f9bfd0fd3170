"""An exported model's README.md: what it does, how to call it, and where it comes from."""

import json
from pathlib import Path, PureWindowsPath

from absalab.exporting.formats import ONNX_FILE
from absalab.exporting.stock_model import label_names
from absalab.nn.passages import PIECES_A_WORD
from absalab.runs.run import Run
from absalab.tasks.base import Task
from absalab.tasks.windows import LONGEST

_TEXT = "The battery life is great, but the screen is dim."
_MARKED_TEXT = _TEXT.replace("screen", "[screen]")
_HEAD_NOTE = (
    "- To train it further, give it a new head. Where the stock head has a hidden layer, that is set to "
    "pass the logits through, and training would upset it.\n"
)
_PURPOSES = {
    "word": (
        "Finds the aspect terms of a sentence, and the polarity of each. A word's tag is that of its first "
        "piece; the other pieces were not trained. `B-` begins a term, and `I-` continues it. Give it one "
        "sentence at a time."
    ),
    "term": (
        "Judges the sentiment towards one aspect of a sentence. Put the aspect in square brackets, and give "
        "it again as the second text of a pair."
    ),
    "sentence": "Judges the sentiment of a whole text.",
}


def model_card(run: Run, task: Task, format_name: str, folder_name: str, difference: float) -> str:
    labels = ", ".join(f"`{label}`" for label in dict.fromkeys(label_names(task)))
    usage = _onnx_usage(task, folder_name) if format_name == "onnx" else _pipeline_usage(task, folder_name)
    sections = [
        _metadata(run, task, format_name),
        f"# {run.name}",
        f"{_PURPOSES[task.unit]} The labels are {labels}.",
        f"```python\n{usage}\n```",
        "## Training",
        _training(run),
        *_scores(run),
        "## Limits",
        *left_out(run),
        f"- It was trained on passages of at most {LONGEST} words, and may do worse in other domains.\n"
        f"- On a few test sentences, its logits differ from the run's by at most {difference:.0e}.\n"
        "- Use the tokenizer in this folder, which splits words as in training. Training read only the "
        f"first {PIECES_A_WORD} pieces of a word.\n"
        f"{_HEAD_NOTE if format_name == 'transformers' else ''}"
        "- The licences of the encoder and of the training data apply.",
    ]
    return "\n\n".join(sections) + "\n"


def left_out(run: Run) -> list[str]:
    """A stock model has one head, so only a run's first task is exported."""
    if len(run.info.tasks) < 2:
        return []
    return ["The exported model finds terms and their polarity. The run's opinion words are left out."]


def _metadata(run: Run, task: Task, format_name: str) -> str:
    fields = {
        "library_name": format_name,
        "pipeline_tag": _pipeline_task(task),
        "tags": ["sentiment-analysis", "absalab"],
    }
    if _is_on_the_hub(run):
        fields["base_model"] = run.info.encoder
    lines = [f"{name}: {json.dumps(value)}" for name, value in fields.items()]  # JSON is YAML too
    return "\n".join(["---", *lines, "---"])


def _pipeline_task(task: Task) -> str:
    return "token-classification" if task.unit == "word" else "text-classification"


def _pipeline_usage(task: Task, folder_name: str) -> str:
    options = ', aggregation_strategy="first"' if task.unit == "word" else ""
    question = {"text": _MARKED_TEXT, "text_pair": "screen"} if task.unit == "term" else _TEXT
    return f"""from transformers import pipeline

classify = pipeline("{_pipeline_task(task)}", model={folder_name!r}{options})
print(classify({json.dumps(question)}))"""


def _onnx_usage(task: Task, folder_name: str) -> str:
    texts = f'"{_MARKED_TEXT}", "screen"' if task.unit == "term" else f'"{_TEXT}"'
    if task.unit == "word":
        shown = "[(piece, labels[str(row.argmax())]) for piece, row in zip(encoding.tokens, logits[0])]"
    else:
        shown = "labels[str(logits[0].argmax())]"
    return f"""import json
from pathlib import Path

from onnxruntime import InferenceSession
from tokenizers import Tokenizer

folder = Path({folder_name!r})
labels = json.loads((folder / "config.json").read_text(encoding="utf-8"))["id2label"]
session = InferenceSession(folder / "{ONNX_FILE}")
tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))

encoding = tokenizer.encode({texts})
columns = {{
    "input_ids": encoding.ids,
    "token_type_ids": encoding.type_ids,
    "attention_mask": encoding.attention_mask,
}}
(logits,) = session.run(["logits"], {{given.name: [columns[given.name]] for given in session.get_inputs()}})
print({shown})"""


def _training(run: Run) -> str:
    info = run.info
    encoder = info.encoder if _is_on_the_hub(run) else _without_its_path(info.encoder)
    revision = f", revision `{info.encoder_revision}`" if info.encoder_revision else ""
    parent = f", starting from the run `{info.parent}`" if info.parent else ""
    lines = [
        f"Trained with ABSA Lab's recipe `{info.recipe}` and its `{info.preset}` preset{parent}.",
        f"Encoder: `{encoder}`{revision}. Any LoRA adapters are merged into it.",
        f"Data: {', '.join(f'`{_without_its_path(data)}`' for data in info.data)}.",
        f"Loss: `{info.settings.get('loss')}`. Steps: {info.selected_step}. Seed: {info.seed}.",
    ]
    return "\n".join(f"- {line}" for line in lines)


def _scores(run: Run) -> list[str]:
    rows = [
        f"| `{_without_its_path(data)}` | {metric} | {100 * score:.1f} |"
        for data, scores in run.info.metrics.items()
        for metric, score in scores.items()
    ]
    if not rows:
        return []
    return [
        "## Scores",
        "Measured on the run in ABSA Lab: on its dev sentences, and on the test split of each data set.",
        "\n".join(["| Data | Metric | Percent |", "|---|---|---|", *rows]),
    ]


def _is_on_the_hub(run: Run) -> bool:
    return not Path(run.info.encoder).is_dir()


def _without_its_path(name: str) -> str:
    """A card may be published, and a whole path tells of the user's machine."""
    path = PureWindowsPath(name)  # which knows both kinds of slash
    return path.name if path.anchor else name
