"""CSV and TSV, with whichever separator the spreadsheet that saved it uses."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from scout_agent.errors import SourceError
from scout_agent.sources.formats.document import Document
from scout_agent.sources.formats.file import LONGEST_TEXT, File
from scout_agent.sources.formats.sheets import Rows, Sheet, sheet_text

SEPARATORS = "\t;,|"  # on a tie the earlier wins, as commas are also found in names and numbers
NO_SEPARATOR = "\x1f"
DECLARED_SEPARATOR = re.compile(r'"?sep=([,;|\t:])"?[,;]*\n', re.IGNORECASE)
FENCED = re.compile(r"\s*```\w*\n(.*)\n```\s*", re.DOTALL)
SAMPLE_ROWS = 200
END = "END"


def read(file: File) -> Document:
    rows = delimited_rows(file.text)
    name = file.name.rpartition(".")[0] or file.name
    return Document("", sheet_text(Sheet(name, rows)) if rows else "")


def delimited_rows(text: str) -> Rows:
    csv.field_size_limit(LONGEST_TEXT)
    if fenced := FENCED.fullmatch(text):  # as pasted from a chat
        text = fenced[1]
    if declared := DECLARED_SEPARATOR.match(text):
        text = text[declared.end() :]
    separator = declared[1] if declared else _separator(text)
    rows = [[cell.strip() for cell in row] for row in _reader(f"{text}\n{END}", separator)]
    if rows.pop() != [END]:  # it has been swallowed, with every row since the quote
        raise SourceError(f"row {len(rows) + 1} opens a quote that never closes")
    return {number: row for number, row in enumerate(rows, 1) if any(row)}


def _separator(text: str) -> str:
    """The one that gives the most rows the same width. `csv.Sniffer` fails on a title row."""
    best, most = NO_SEPARATOR, 0
    for separator in SEPARATORS:
        widths = [len(row) for row in islice(filter(None, _reader(text, separator)), SAMPLE_ROWS)]
        alike = max(Counter(width for width in widths if width > 1).values(), default=0)
        if alike > most and (widths[0] > 1 or _is_under_a_title(widths, alike)):
            best, most = separator, alike
    return best


def _is_under_a_title(widths: list[int], alike: int) -> bool:
    """Unlike a single column in which some names have a comma."""
    first = next(index for index, width in enumerate(widths) if width > 1)
    return alike > 1 and alike >= 0.7 * (len(widths) - first) and alike >= len(widths) / 3


def _reader(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
