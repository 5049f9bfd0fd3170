"""The flags that say how a file is read, and the receipt."""

from typing import Annotated

import typer

from absalab.data.mapping import MEANINGS, ROLES
from absalab.data.receipt import Receipt

_SHOWN_NOTES = 10

ColumnOption = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="ROLE=NAME",
        help=f"A table's column for one of: {', '.join(ROLES)}. Repeat text= for several.",
    ),
]
LabelOption = Annotated[
    list[str] | None,
    typer.Option("--label", metavar="VALUE=POLARITY", help=f"What a label means: {', '.join(MEANINGS)}."),
]
SheetOption = Annotated[
    list[str] | None, typer.Option("--sheet", metavar="NAME|all", help="A workbook's sheet. May be repeated.")
]
HeaderOption = Annotated[
    int | None, typer.Option("--header", metavar="ROW", help="The header's row, from 1; 0 if there is none.")
]
EncodingOption = Annotated[str | None, typer.Option("--encoding", help="Such as utf-8, cp1251 or gbk.")]
CompleteOption = Annotated[
    bool, typer.Option("--complete", help="Every text was labelled, so one with no label has no aspect.")
]


def show_receipt(receipt: Receipt) -> None:
    typer.echo("\n  ".join([receipt.summary(), *receipt.details(_SHOWN_NOTES)]), err=True)
