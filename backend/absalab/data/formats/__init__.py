"""Every format that can be read. To add one, write its two functions and list it here."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from absalab.data.draft import Draft
from absalab.data.formats import (
    conll,
    grids,
    hashes,
    json_files,
    lines,
    placeholder,
    semeval,
    tables,
    treebank,
)
from absalab.data.formats.rows import Table
from absalab.data.source import Source


class Format(NamedTuple):
    name: str
    matches: Callable[[Source], bool]
    read: Callable[[Source], Iterator[Draft]]
    table: Callable[[Source], Table | None] | None = None  # for formats whose columns the user can map


# The first that matches is taken, so the more particular come first.
FORMATS = (
    Format("Excel", grids.is_excel, tables.read_excel, tables.excel_table),
    Format("SemEval XML", semeval.is_xml, semeval.read_xml),
    Format("JSON Lines", json_files.is_json_lines, json_files.read_json_lines, json_files.json_lines_table),
    Format("JSON", json_files.is_json, json_files.read_json, json_files.json_table),
    Format("#### tags", hashes.is_tagged, hashes.read_tagged),
    Format("#### triplets", hashes.is_triplets, hashes.read_triplets),
    Format("three-line $T$", placeholder.is_placeholder, placeholder.read_placeholder),
    Format("CoNLL-U", conll.is_conllu, conll.read_conllu),
    Format("bracketed trees", treebank.is_treebank, treebank.read_treebank),
    Format("CoNLL", conll.is_conll, conll.read_conll),
    Format("labelled lines", lines.is_labelled, lines.read_labelled),
    Format("CSV", tables.is_csv, tables.read_csv, tables.csv_table),
    Format("plain text", lambda _: True, lines.read_plain),
)
