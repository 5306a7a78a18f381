"""CSV and TSV, with whichever separator the spreadsheet that saved it uses."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from scout_agent.data.table import Cell, Sheet
from scout_agent.errors import SourceError
from scout_agent.text.cleaning import clean

SEPARATORS = "\t;,|"  # on a tie the earlier wins, as commas are also found in names and numbers
NO_SEPARATOR = "\x1f"
DECLARED_SEPARATOR = re.compile(r'"?sep=([,;|\t:])"?[,;]*\n', re.IGNORECASE)
FENCED = re.compile(r"\s*```\w*\n(.*)\n```\s*", re.DOTALL)
KEPT_AS_TEXT = re.compile(r'="(.*)"')  # so that a spreadsheet leaves a code's zeros alone
INVISIBLE = str.maketrans("\u00a0\u202f", "  ", "\u200b")  # they would defeat a comparison
DECIMAL_COMMAS = re.compile(r"[^\d\n,;|\t]+(?:\n-?[\d.]++(?:,\d+)?)++\s*")  # in a single column
SAMPLE_ROWS = 200
END = "END"


def delimited_sheet(text: str, file_name: str) -> Sheet:
    if fenced := FENCED.fullmatch(text):  # as pasted from a chat
        text = fenced[1]
    separator = separator_of(text)
    if declared := DECLARED_SEPARATOR.match(text):
        text = text[declared.end() :]
    records = list(records_in(f"{text}\n{END}", separator))
    if records.pop() != [END]:  # it has been swallowed, with every row since the quote
        raise SourceError(f"row {len(records) + 1} opens a quote that never closes")
    rows = {number: list(map(cell_of, record)) for number, record in enumerate(records, 1)}
    rows = {number: row for number, row in rows.items() if any(cell.text for cell in row)}
    name = file_name.rpartition(".")[0] or file_name
    # Where the comma is the decimal mark, spreadsheets put something else between values.
    return Sheet(name, rows, decimal_mark="." if separator == "," else "")


def cell_of(text: str) -> Cell:
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", clean(text)).translate(INVISIBLE)
    if text.startswith("=") and (kept := KEPT_AS_TEXT.fullmatch(text)):
        text = kept[1]
    return Cell(text.strip())


def separator_of(text: str) -> str:
    """The one that gives the most rows the same width. `csv.Sniffer` fails on a title row."""
    if declared := DECLARED_SEPARATOR.match(text):
        return declared[1]
    best, most = NO_SEPARATOR, 0
    if DECIMAL_COMMAS.fullmatch(text):
        return best
    for separator in SEPARATORS:
        widths = list(map(len, islice(filter(None, records_in(text, separator)), SAMPLE_ROWS)))
        alike = max(Counter(width for width in widths if width > 1).values(), default=0)
        if alike > most and (widths[0] > 1 or _is_under_a_title(widths, alike)):
            best, most = separator, alike
    return best


def _is_under_a_title(widths: list[int], alike: int) -> bool:
    """Unlike a single column in which some names have a comma."""
    first = next(index for index, width in enumerate(widths) if width > 1)
    return alike > 1 and alike >= 0.7 * (len(widths) - first) and alike >= len(widths) / 3


def records_in(text: str, separator: str) -> Iterator[list[str]]:
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
