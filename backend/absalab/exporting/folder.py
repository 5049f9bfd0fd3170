"""From a run to a folder. What was written is loaded again and checked before the folder appears."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from absalab.errors import AbsaError, unknown
from absalab.exporting.card import model_card
from absalab.exporting.checking import require_same_logits
from absalab.exporting.formats import FORMATS
from absalab.exporting.stock_model import stock_model
from absalab.exporting.tokenizer import stock_tokenizer
from absalab.models.core.model import Model
from absalab.models.core.portable import MayBePortable, PortableForm
from absalab.models.core.weights import restore
from absalab.paths import move_folder
from absalab.runs.run import Run


def export_model(run: Run, format_name: str, folder: Path) -> None:
    if format_name not in FORMATS:
        raise unknown("format", format_name, FORMATS)
    if run.is_imported:
        raise AbsaError(f"Run {run.name!r} was imported, so there is nothing to merge: use its source.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise AbsaError(f"{folder} exists already; give --out another name.")
    file_format = FORMATS[format_name]()
    model = restore(run)
    form = _portable_form(run, model, format_name)
    task = model.tasks[0]
    tokenizer = stock_tokenizer(form.encoder)
    stock = stock_model(form, task)

    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=folder.parent) as beside:
        draft = Path(beside, folder.name)
        tokenizer.save_pretrained(draft)
        file_format.write(stock, tokenizer, draft)
        difference = require_same_logits(run, model, file_format.load(draft, task), draft)
        card = model_card(run, task, format_name, folder.name, difference)
        (draft / "README.md").write_text(card, encoding="utf-8")
        if folder.exists():  # and is empty, but may be where the user stands
            for file in list(draft.iterdir()):
                file.rename(folder / file.name)
        else:
            move_folder(draft, folder)


def _portable_form(run: Run, model: Model[Any], format_name: str) -> PortableForm:
    form = model.portable_form() if isinstance(model, MayBePortable) else None
    if form is None:
        raise AbsaError(
            f"The recipe {run.info.recipe} has no {format_name} form: only an encoder with a linear layer "
            "has one, such as tagger-linear, asc-bert or bert-target. Without --to, the run is written as "
            "one file for ABSA Lab."
        )
    return form
