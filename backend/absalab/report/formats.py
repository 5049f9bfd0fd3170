"""The files that a report can be."""

from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, NamedTuple

from absalab.data.writers import WRITERS
from absalab.errors import AbsaError
from absalab.report.content import Report
from absalab.report.document import as_html
from absalab.report.workbook import as_workbook


class Format(NamedTuple):
    suffixes: tuple[str, ...]  # the first is the usual one
    mime: str
    content: Callable[[Report], bytes]

    def write(self, report: Report, file: BinaryIO) -> list[str]:
        """For `writers.save`."""
        file.write(self.content(report))
        return []


DOCUMENT = Format((".html", ".htm"), "text/html", as_html)
WORKBOOK = Format((".xlsx",), WRITERS["xlsx"].mime, as_workbook)


def format_of(path: Path) -> Format:
    for format in (DOCUMENT, WORKBOOK):
        if path.suffix.lower() in format.suffixes:
            return format
    pdf = " For a PDF, print the .html from a browser." if path.suffix.lower() == ".pdf" else ""
    raise AbsaError(f"End the name {path.name} with .html for the report, or .xlsx for its tables.{pdf}")
