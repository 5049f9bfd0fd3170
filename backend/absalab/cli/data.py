"""`absalab data`: fetch, describe, check and convert."""

import json
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any

import typer

from absalab.cli.reading import (
    ColumnOption,
    CompleteOption,
    EncodingOption,
    HeaderOption,
    LabelOption,
    SheetOption,
    show_receipt,
)
from absalab.data.checks import check as find_faults
from absalab.data.corpora import Corpus, corpus_names, open_corpus
from absalab.data.example import Example
from absalab.data.mapping import Mapping
from absalab.data.readers import stream_file
from absalab.data.stats import describe
from absalab.data.table import free_name
from absalab.data.writers import WRITERS, require_writable, write, write_file
from absalab.errors import AbsaError

app = typer.Typer(help="Fetch, describe, check and convert data.", no_args_is_help=True)

_Data = Annotated[
    str, typer.Argument(help="A named corpus, a file, or a folder of train.*, dev.* and test.*.")
]
_Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@app.command()
def fetch(
    names: Annotated[list[str] | None, typer.Argument(help="Named corpora. With none, lists them.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="All that is needed to work offline.")] = False,
) -> None:
    """Download named corpora, checking each file's SHA-256."""
    if everything:
        _fetch_everything()
        return
    if not names:
        for corpus in map(open_corpus, corpus_names()):
            typer.echo(f"{corpus.name:<28}{'here' if corpus.available else 'not fetched':<13}{corpus.credit}")
        return
    for corpus in [open_corpus(name) for name in names]:
        if not corpus.named:
            raise AbsaError(f"{corpus.name} is not a named corpus; `absalab data fetch` lists them.")
        typer.echo("\n".join(map(str, corpus.fetch())))
        typer.echo(f"{corpus.name}: {corpus.credit}.", err=True)


def _fetch_everything() -> None:
    """The starters' encoders, the parser and the corpora. One that fails does not stop the others."""
    from absalab.data.parsing import fetch_parser
    from absalab.runs.store import list_runs

    encoders = sorted({run.info.encoder for run in list_runs() if run.is_starter})
    wanted: list[tuple[str, Callable[[], object]]] = [(e, partial(_fetch_encoder, e)) for e in encoders]
    wanted += [("the parser", fetch_parser), *((name, open_corpus(name).fetch) for name in corpus_names())]
    missing = 0
    for name, get in wanted:
        try:
            get()
            typer.echo(f"{name}: here")
        except AbsaError as error:
            missing += 1
            typer.echo(f"{name}: {error}", err=True)
    if missing:
        raise AbsaError(f"{missing} of {len(wanted)} could not be fetched. The others are kept.")


def _fetch_encoder(encoder: str) -> None:
    """At each revision that a run recorded, and at the newest, which a new run takes."""
    from absalab.nn.encoder import load_encoder
    from absalab.nn.pretrained import pinned
    from absalab.runs.store import list_runs

    recorded = [run.info.encoder_revision for run in list_runs() if run.info.encoder == encoder]
    for revision in dict.fromkeys([None, *recorded]):
        with pinned(encoder, revision):
            load_encoder(encoder)


@app.command()
def stats(
    data: _Data,
    column: ColumnOption = None,
    label: LabelOption = None,
    sheet: SheetOption = None,
    header: HeaderOption = None,
    encoding: EncodingOption = None,
    complete: CompleteOption = False,
    as_json: _Json = False,
) -> None:
    """Count the texts and labels of each split."""
    corpus = open_corpus(data, Mapping.from_options(column, label, sheet, header, encoding, complete))
    for reading in corpus.readings().values():
        show_receipt(reading.receipt)
    counts = {"all": describe(corpus.for_scoring())} if corpus.single_file else {}
    counts |= {split: describe(corpus.examples(split)) for split in corpus.splits}
    if as_json:
        typer.echo(json.dumps(counts))
        return
    columns = [_cells(described) for described in counts.values()]
    typer.echo(" " * 20 + "".join(f"{split:>10}" for split in counts))
    for row in dict.fromkeys(row for cells in columns for row in cells):
        typer.echo(f"{row:<20}" + "".join(f"{cells.get(row, '0'):>10}" for cells in columns))
    if corpus.credit:
        typer.echo(f"\n{corpus.credit}.")


def _cells(described: dict[str, Any]) -> dict[str, str]:
    cells = {"texts": f"{described['texts']:,}", "words": f"{described['words']:,}"}
    if described["o_share"] is not None:
        cells["words tagged O"] = f"{described['o_share']:.1%}"
    if described["tree_nodes"]:
        cells["tree nodes"] = f"{described['tree_nodes']:,}"
    for kind in ("aspects", "categories", "sentiments"):
        if described[kind]:
            cells[kind] = f"{sum(described[kind].values()):,}"
            cells |= {f"{polarity} {kind}": f"{number:,}" for polarity, number in described[kind].items()}
    if described["opinions_with_words"] or described["opinions_without_term"]:
        cells["opinions"] = f"{sum(described['opinions'].values()):,}"
        cells["  with words"] = f"{described['opinions_with_words']:,}"
        cells["  with no term"] = f"{described['opinions_without_term']:,}"
    return cells


@app.command()
def check(
    data: _Data,
    column: ColumnOption = None,
    label: LabelOption = None,
    sheet: SheetOption = None,
    header: HeaderOption = None,
    encoding: EncodingOption = None,
    complete: CompleteOption = False,
    as_json: _Json = False,
) -> None:
    """List duplicates, texts shared between splits, spans with two labels, and every repair and skip."""
    corpus = open_corpus(data, Mapping.from_options(column, label, sheet, header, encoding, complete))
    for reading in corpus.readings().values():
        typer.echo("\n  ".join([reading.receipt.summary(), *reading.receipt.remarks]), err=True)
    findings = find_faults(corpus)
    if as_json:
        typer.echo(json.dumps([finding._asdict() for finding in findings]))
        return
    for kind, file, where, detail in findings:
        typer.echo(f"{file}, {where}: {kind}: {detail}")
    kinds = Counter(finding.kind for finding in findings)
    typer.echo(f"Found: {', '.join(f'{number:,} {kind}' for kind, number in kinds.items()) or 'nothing'}.")


@app.command()
def convert(
    data: _Data,
    split: Annotated[str | None, typer.Option(help="Only train, dev or test.")] = None,
    out: Annotated[Path | None, typer.Option(help="Write here, in the format of the name's ending.")] = None,
    to: Annotated[str | None, typer.Option(help=f"The format: {', '.join(WRITERS)}.")] = None,
    column: ColumnOption = None,
    label: LabelOption = None,
    sheet: SheetOption = None,
    header: HeaderOption = None,
    encoding: EncodingOption = None,
    complete: CompleteOption = False,
) -> None:
    """Print data of any format as JSON Lines, or write it in another format."""
    mapping = Mapping.from_options(column, label, sheet, header, encoding, complete)
    file = Path(data).expanduser()
    if file.exists() and not file.is_dir() and split is None:
        if out:
            require_writable(out, [file])
        examples, receipt = stream_file(file, mapping)
        receipts = [receipt]
    else:
        corpus = open_corpus(data, mapping)
        if out:
            require_writable(out, corpus.fetch())
        examples = _examples_of(corpus, split)
        receipts = (
            [corpus.read(split).receipt] if split else [receipt for _, receipt in corpus.readings().values()]
        )
    if not out and to == "xlsx" and sys.stdout.isatty():
        raise AbsaError("A workbook cannot be printed; give --out NAME.xlsx.")
    started = chain(list(islice(examples, 1)), examples)  # so that a refusal comes before any output
    losses = write_file(started, out, to) if out else write(started, sys.stdout.buffer, to or "jsonl")
    sys.stdout.flush()
    for receipt in receipts:
        show_receipt(receipt)
    for loss in losses:
        typer.echo(loss, err=True)


def _examples_of(corpus: Corpus, split: str | None) -> Iterator[Example]:
    """With no split named, all of them, and each text says which it is in."""
    if split:
        yield from corpus.examples(split)
        return
    for name in corpus.splits:
        for example in corpus.examples(name):
            column = free_name("split", example.extra, "absalab")
            yield replace(example, extra={**example.extra, column: name})
