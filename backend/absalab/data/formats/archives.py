"""doccano's .zip: a file for each annotator, or one for all."""

from dataclasses import replace
from pathlib import PurePosixPath
from zipfile import ZipFile

from absalab.data.formats import json_files, tables
from absalab.data.formats.workbooks import is_zip, open_zip
from absalab.data.receipt import Receipt
from absalab.data.source import Source
from absalab.data.table import Table
from absalab.errors import AbsaError, first_line

_READERS = {
    ".jsonl": json_files.json_lines_tables,
    ".json": json_files.json_tables,
    ".csv": tables.csv_tables,
}


def is_archive(source: Source) -> bool:
    if not is_zip(source):
        return False
    members = _members(open_zip(source))
    return bool(members) and all(member.suffix in _READERS for member in members)


def is_zipped_file(source: Source) -> bool:
    return is_archive(source) and len(_members(open_zip(source))) == 1


def archive_tables(source: Source) -> list[Table]:
    archive, receipt = open_zip(source), source.receipt
    found = []
    for member in _members(archive):
        try:
            content = archive.read(str(member))
        except Exception as error:  # damaged or encrypted, it fails anywhere in zipfile or zlib
            raise AbsaError(f"Cannot unpack {member} from {receipt.name}: {first_line(error)}") from error
        if content.strip():  # an annotator who has confirmed nothing
            part = Source(content, source.mapping, Receipt(member.name, skipped=receipt.skipped))
            found += [replace(table, annotator=member.stem) for table in _READERS[member.suffix](part)]
            receipt.remarks += part.receipt.remarks
            receipt.length = max(receipt.length, part.receipt.length)
    if len(found) == 1:
        found[0].annotator = ""
    elif not all({"label", "entities"} & set(table.names) or not table.names for table in found):
        raise AbsaError(f"{receipt.name} holds several files, and is no export of doccano; unpack it.")
    return [table for table in found if table.names]


def _members(archive: ZipFile) -> list[PurePosixPath]:
    paths = [PurePosixPath(info.filename) for info in archive.infolist() if not info.is_dir()]
    return sorted(path for path in paths if not path.name.startswith("."))
