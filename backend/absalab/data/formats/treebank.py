"""Files of bracketed trees: one a line, or indented over several as parsers print them."""

import re
from collections.abc import Iterator

from absalab.data.brackets import parse_brackets
from absalab.data.draft import Draft
from absalab.data.source import Source

_TREE_LINE = re.compile(r"\(\s*(?:\(|[^\s()]+\s*\(|(?:\d|[A-Z.,:$]+)(?:$| [^ ()]+\)+(?:$| \()))")


def is_treebank(source: Source) -> bool:
    return source.mostly(_TREE_LINE.match)


def read_treebank(source: Source) -> Iterator[Draft]:
    # A tree begins in the first column, so an unbalanced one does not swallow the next.
    indent = re.match(r"\s*", source.text)[0].rpartition("\n")[2]  # type: ignore[index]
    for block in source.blocks(opens=lambda line: line.startswith(("(", f"{indent}("))):
        number = block[0][0]
        with source.receipt.record(number):
            yield Draft(number, parse_brackets("\n".join(line for _, line in block), first_line=number))
