"""A table's rows and columns are read and checked before anything is stored or paid for."""

import re
import shlex
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import replace
from pathlib import Path

from scout_agent.errors import SourceError, UsageError
from scout_agent.journal.request import MissionRequest
from scout_agent.journal.table import Column, check_size
from scout_agent.text.cleaning import clean

LARGEST_FILE = 20_000_000
LONGEST_NAME, LONGEST_COLUMN = 300, 1000
LINES = ("", ".txt", ".text", ".lst", ".list", ".md")  # the suffixes of a file with no header
LIST_MARK = re.compile(r"\A(?:[-*•]|\d{1,4}[.)])\s+")


def with_table(request: MissionRequest) -> MissionRequest:
    """The request with its rows file read in, so that a resumed mission has no need of it."""
    if request.rows_file:
        file = Path(request.rows_file).expanduser().absolute()
        header, rows = _read(file)
        request = replace(request, rows_file=str(file), header=header, rows=rows)
    rows = tuple(tuple(map(_on_one_line, row)) for row in request.rows)
    columns = tuple(map(_on_one_line, request.columns)) or left_blank(request.header, rows)
    check_table([row[0] for row in rows], columns)
    if not request.use_model and not columns:
        hint = gaps_advice(request.header, rows) or "Give --column."
        raise UsageError("Without a model, Scout cannot propose columns.", hint)
    if not request.use_model and not (rows or request.docs):
        raise UsageError("Without a model, Scout cannot find rows.", "Give --rows or --docs.")
    return replace(request, rows=rows, columns=columns)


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


def _table_in(file: Path) -> list[list[str]]:
    """Its header, which a list of names leaves empty, and its rows."""
    from scout_agent.sources.formats.file import decode
    from scout_agent.sources.formats.tables import rows_of

    with file.open("rb") as stream:
        body = stream.read(LARGEST_FILE + 1)
    if len(body) > LARGEST_FILE:
        raise SourceError(f"larger than {LARGEST_FILE // 10**6} MB")
    if file.suffix.lower() in LINES and (names := _names_in(decode(body))):
        return [[], *([name] for name in names)]
    return rows_of(body, file.name)


def _read(file: Path) -> tuple[tuple[str, ...], tuple[tuple[str, ...], ...]]:
    try:
        table = _table_in(file)
    except OSError as error:
        raise UsageError(f"Cannot read the rows in {file}: {error.strerror}.") from None
    except SourceError as error:
        raise UsageError(f"Cannot read the rows in {file}: {error}.") from None
    if len(table) < 2:
        hint = "Give a name on each line of a text file, or below the header of a CSV or XLSX file."
        raise UsageError(f"There are no rows in {file}.", hint)
    if _begins_with_serial_numbers(table):
        table = [[name, number, *rest] for number, name, *rest in table]
    if not any(row[0] for row in table[1:]):
        raise UsageError(f"The first column of {file} is empty.", "It must name the things.")
    return tuple(table[0]), tuple(map(tuple, table[1:]))


def _begins_with_serial_numbers(table: Sequence[Sequence[str]]) -> bool:
    firsts = [row[0] for row in table[1:]]
    counts = ([str(n) for n in range(start, start + len(firsts))] for start in (0, 1))
    return len(table[0]) > 1 and firsts in counts


def _names_in(text: str) -> list[str]:
    """Empty for a spreadsheet that was saved as text, with tabs between its columns."""
    lines = [line.strip(" ") for line in text.splitlines() if _on_one_line(line)]
    if all(map(LIST_MARK.match, lines)):
        return [LIST_MARK.sub("", line) for line in lines]
    if all("\t" in line for line in lines):
        return []
    return lines


def left_blank(header: Sequence[str], rows: Sequence[Sequence[str]]) -> tuple[str, ...]:
    """The columns of the rows file that have a heading and nothing else."""
    return tuple(name for n, name in enumerate(header) if n and not any(row[n] for row in rows))


def gaps_advice(
    header: Sequence[str], rows: Sequence[Sequence[str]], researched: Container[str] = ()
) -> str:
    """Names the partly filled columns, but for those whose casefolded name is in `researched`."""
    named = [row for row in rows if row[0]]
    names = [
        name
        for n, name in enumerate(header)
        if name and name.casefold() not in researched and _has_gaps([row[n] for row in named])
    ]
    if not names:
        return ""
    flags = " ".join(f"--column {shlex.quote(name)}" for name in names)
    return (
        f"Partly filled, and so not researched: {'; '.join(names)}."
        f" Give {flags} to research every row, beside your own values."
    )


def _has_gaps(cells: Sequence[str]) -> bool:
    return any(cells) and not all(cells)


def _on_one_line(text: str) -> str:
    return " ".join(clean(text).split())
