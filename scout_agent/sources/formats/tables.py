"""A table of values, from a file as people really save it."""

from scout_agent.errors import SourceError
from scout_agent.sources.formats.delimited import delimited_rows
from scout_agent.sources.formats.extract import LARGEST_FILE, PACKAGE_START
from scout_agent.sources.formats.file import decode
from scout_agent.sources.formats.sheets import header_row, without_empty_columns
from scout_agent.text.cleaning import clean


def rows_of(body: bytes, name: str) -> list[list[str]]:
    """The header and rows of a CSV or TSV file, or of a workbook's first sheet, equally long.

    Titles above the header, empty rows and empty columns are left out. Raises SourceError.
    """
    if len(body) > LARGEST_FILE:
        raise SourceError(f"larger than {LARGEST_FILE // 10**6} MB")
    if PACKAGE_START.match(body):
        from scout_agent.sources.formats.office.workbook import first_sheet

        rows = first_sheet(body, name).rows
    else:
        rows = delimited_rows(decode(body))
    if not rows:
        return []
    header = header_row(rows)
    table = without_empty_columns({number: row for number, row in rows.items() if number >= header})
    return [[" ".join(clean(cell).split()) for cell in row] for row in table.values()]
