"""Every format that can be read. To add one, write its two functions and list it here."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from absalab.data.draft import Draft
from absalab.data.formats import (
    acos,
    archives,
    conll,
    hashes,
    json_files,
    lines,
    marked,
    opinion_lines,
    placeholder,
    semeval,
    tables,
    treebank,
    workbooks,
)
from absalab.data.formats.rows import read_tables
from absalab.data.source import Source
from absalab.data.table import Table
from absalab.errors import AbsaError

Tables = Callable[[Source], list[Table]]


class Format(NamedTuple):
    name: str
    matches: Callable[[Source], bool]
    read: Callable[[Source], Iterator[Draft]]  # to learn or score
    tables: Tables | None = None  # to analyse, where the format has rows and cells


def _labels_in(find_tables: Tables) -> Callable[[Source], Iterator[Draft]]:
    def read(source: Source) -> Iterator[Draft]:
        found = find_tables(source)
        if source.question:
            raise AbsaError(f"{source.receipt.name}: {source.question}")
        return read_tables(found, source.mapping, source.receipt)

    return read


def _tabular(name: str, matches: Callable[[Source], bool], find_tables: Tables) -> Format:
    return Format(name, matches, _labels_in(find_tables), find_tables)


PLAIN_TEXT = Format("plain text", lambda _: True, lines.read_plain, lines.plain_tables)
# The first that matches is taken, so the more particular come first.
FORMATS = (
    _tabular("zip", archives.is_zipped_file, archives.archive_tables),
    Format("zip", archives.is_archive, _labels_in(archives.archive_tables)),
    _tabular("Excel", workbooks.is_zip, tables.excel_tables),
    Format("SemEval XML", semeval.is_xml, semeval.read_xml),
    _tabular("JSON Lines", json_files.is_json_lines, json_files.json_lines_tables),
    _tabular("JSON", json_files.is_json, json_files.json_tables),
    Format("#### tags", hashes.is_tagged, hashes.read_tagged),
    Format("lines with opinions", opinion_lines.is_listed, opinion_lines.read_listed),
    Format("ACOS quads", acos.is_acos, acos.read_acos),
    Format("stars #### text", hashes.is_rated, hashes.read_rated),
    Format("three-line $T$", placeholder.is_placeholder, placeholder.read_placeholder),
    Format("marked aspects", marked.is_marked, marked.read_marked),
    Format("CoNLL-U", conll.is_conllu, conll.read_conllu),
    Format("bracketed trees", treebank.is_treebank, treebank.read_treebank),
    Format("CoNLL", conll.is_conll, conll.read_conll),
    Format("labelled lines", lines.is_labelled, lines.read_labelled),
    _tabular("CSV", tables.is_csv, tables.csv_tables),
    PLAIN_TEXT,
)
