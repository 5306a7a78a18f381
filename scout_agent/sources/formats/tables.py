"""The tables of a file as people really save it, for rows files and for SQL."""

from scout_agent.data.delimited import delimited_sheet
from scout_agent.data.finding import tables_of
from scout_agent.data.table import DataTable, Sheet
from scout_agent.sources.formats.file import decode

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def tables_in(body: bytes, name: str) -> list[DataTable]:
    """Of delimited text, or of a workbook's visible sheets. Raises SourceError."""
    return [table for sheet in sheets_in(body, name) for table in tables_of(sheet)]


def sheets_in(body: bytes, name: str) -> list[Sheet]:
    if body.startswith(WORKBOOK_STARTS):
        from scout_agent.sources.formats.office.workbook import sheets_of

        return sheets_of(body)
    return [delimited_sheet(decode(body), name)]
