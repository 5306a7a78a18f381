"""A table's rows and columns are read and checked before anything is stored or paid for."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

from scout_agent.data import table as data
from scout_agent.errors import SourceError, UsageError
from scout_agent.journal.request import MissionRequest
from scout_agent.journal.table import Column, Original, check_size
from scout_agent.report.grid import Amount, amount_in
from scout_agent.roles.tabulator import gaps_of
from scout_agent.sources.addresses import without_secrets
from scout_agent.text.cleaning import clean
from scout_agent.workflows.table.calculating import missing_inputs

LARGEST_FILE = 20_000_000
LONGEST_NAME, LONGEST_COLUMN = 300, 1000
LINES = ("", ".txt", ".text", ".lst", ".list", ".md")  # the suffixes of a file with no header
LIST_MARK = re.compile(r"\A(?:[-*•]|\d{1,4}[.)])\s+")
ID_HEADING = re.compile(r"(?i)(.*[\W_])?(id|no|nr|num|number|#|code|ref|key|index|sno|serial)\.?")
FIRST_DAY = datetime(1899, 12, 30)


def with_table(request: MissionRequest) -> MissionRequest:
    """The request with its rows file read in, so that a resumed mission has no need of it."""
    if request.rows_file:
        file = Path(request.rows_file).expanduser().absolute()
        try:
            request = _with_rows(replace(request, rows_file=str(file)), file)
        except OSError as error:
            raise UsageError(f"Cannot read the rows in {file}: {error.strerror}.") from None
        except SourceError as error:
            raise UsageError(f"Cannot read the rows in {file}: {error}.") from None
    rows = tuple((_on_one_line(name), *map(clean, cells)) for name, *cells in request.rows)
    request = replace(request, rows=rows, columns=tuple(map(_on_one_line, request.columns)))
    check_table([row[0] for row in rows], request.columns)
    if not request.use_model and not (request.columns or any(gaps_of(request))):
        raise UsageError("Without a model, Scout cannot propose columns.", "Give --column.")
    if not request.use_model and not (rows or request.docs):
        raise UsageError("Without a model, Scout cannot find rows.", "Give --rows or --docs.")
    return request


def check_table(names: Sequence[str], columns: Sequence[str]) -> None:
    check_size(len(names), len(columns))
    if long := next((name for name in names if len(name) > LONGEST_NAME), ""):
        message = f"The name of the row “{long[:40]}…” has more than {LONGEST_NAME} characters."
        raise UsageError(message, "The first column names the thing; put details in others.")
    if any(len(column) > LONGEST_COLUMN for column in columns):
        raise UsageError(f"A column has more than {LONGEST_COLUMN:,} characters.")
    headings = Counter(Column.parse(column).name.casefold() for column in columns)
    if "" in headings:
        raise UsageError("A column has no name.", 'Give one as "NAME" or "NAME: question".')
    if twice := [heading for heading, times in headings.items() if times > 1]:
        raise UsageError(f"Two columns are called {twice[0]!r}.")
    missing_inputs(list(map(Column.parse, columns)), ())


def _with_rows(request: MissionRequest, file: Path) -> MissionRequest:
    from scout_agent.sources.formats.file import decode
    from scout_agent.sources.formats.tables import tables_in

    with file.open("rb") as stream:
        body = stream.read(LARGEST_FILE + 1)
    if len(body) > LARGEST_FILE:
        raise SourceError(f"larger than {LARGEST_FILE // 10**6} MB")
    if file.suffix.lower() in LINES and (names := _names_in(decode(body))):
        return replace(request, rows=tuple((name,) for name in names))
    tables = tables_in(body, file.name)
    if not (tables and tables[0].rows):
        hint = "Give a name on each line of a text file, or below the header of a CSV or XLSX file."
        raise UsageError(f"There are no rows in {file}.", hint)
    table, first = tables[0], _place_of_names(tables[0])
    check_size(len(table.rows), 0)
    if not any(row.cells[first].text for row in table.rows):
        raise UsageError(f"The first column of {file} is empty.", "It must name the things.")
    places = sorted(range(len(table.columns)), key=lambda place: place != first)
    doubts = list(table.doubts)
    if tables[1:]:
        doubts.append(f"{file.name} holds {len(tables)} tables, and only the first is read.")
    return replace(
        request,
        header=tuple(_on_one_line(table.columns[n].name) for n in places),
        rows=tuple(tuple(row.cells[n].text for n in places) for row in table.rows),
        originals=tuple(
            tuple(_original(row.cells[n], table.columns[n].unit) for n in places)
            for row in table.rows
        ),
        rows_doubts=tuple(doubts),
    )


def _place_of_names(table: data.DataTable) -> int:
    """The first column that is no id. Only a sure sign counts, since names are searched for."""
    for place, column in enumerate(table.columns):
        texts = [row.cells[place].text for row in table.rows]
        is_serial = all(map(str.isdigit, texts)) and texts[0] in ("0", "1")
        are_codes = all(re.fullmatch(r"(\S*\d\S*)?", text) for text in texts)
        is_id = is_serial or (are_codes and ID_HEADING.fullmatch(column.name or "#"))
        if not is_id:
            return place if column.kind == "text" and any(texts) else 0
    return 0


def _original(cell: data.Cell, unit: str) -> Original:
    link, kept = without_secrets(cell.link), cell.format
    if isinstance(cell.stored, str):
        kept = "@"  # text, though it may count as a number
    match cell.value if isinstance(cell.stored, str | None) else cell.stored:
        case bool():
            return Original(link=link)
        case float() | int() as number:
            return Original(number, kept, link)
        case Decimal() as number:
            written = amount_in(cell.text)
            if not written or written.number != number:
                written = Amount("", number, f" {unit}" if unit not in ("", "%") else unit)
            return Original(float(written.value), kept or written.format, link)
        case datetime() as moment:
            days = (moment.replace(tzinfo=None) - FIRST_DAY) / timedelta(1)
            return Original(days, kept or "yyyy-mm-dd hh:mm:ss", link)
        case date() as day:
            return Original((day - FIRST_DAY.date()).days, kept or "yyyy-mm-dd", link)
        case time() as hour:
            days = (datetime.combine(FIRST_DAY, hour, None) - FIRST_DAY) / timedelta(1)
            return Original(days, kept or "hh:mm:ss", link)
        case timedelta() as span:
            return Original(span / timedelta(1), kept or "[h]:mm:ss", link)
    return Original(link=link)


def _names_in(text: str) -> list[str]:
    """Empty for a spreadsheet that was saved as text, with tabs between its columns."""
    lines = [line.strip(" ") for line in text.splitlines() if _on_one_line(line)]
    if all(map(LIST_MARK.match, lines)):
        return [LIST_MARK.sub("", line) for line in lines]
    if all("\t" in line for line in lines):
        return []
    return lines


def _on_one_line(text: str) -> str:
    return " ".join(clean(text).split())
