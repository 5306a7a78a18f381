"""Large CSV files, JSON Lines and SQLite, as rows of text that DuckDB streams."""

import csv
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import TextIO

from scout_agent.data.database import Connection, literal, unglobbed
from scout_agent.data.delimited import DECLARED_SEPARATOR, cell_of, records_in, separator_of
from scout_agent.data.files import LoadedTable, quoted
from scout_agent.data.large import write_texts
from scout_agent.data.layout import layouts
from scout_agent.data.spelling import SPACES
from scout_agent.data.table import Column
from scout_agent.errors import SourceError

NEITHER_QUOTE_NOR_BREAK = bytes(set(range(256)) - set(b'"\n'))
HEAD = 200_000  # characters in which the header is sought


class SeveralTables(Exception):
    """The file does not begin as one table does, so it must be read cell by cell."""


def write_delimited(
    connection: Connection, file: Path, encoding: str, scratch: Path
) -> LoadedTable:
    with file.open(encoding=encoding, errors="replace") as text:
        head = text.read(HEAD).removeprefix("\ufeff").rpartition("\n")[0]
        separator = separator_of(head)
        records = list(records_in(head, separator))[:-1]
        start = 1 if DECLARED_SEPARATOR.match(head) else 0
        rows = {n: [cell_of(cell).text for cell in row] for n, row in enumerate(records, 1)}
        found = list(layouts({n: row for n, row in rows.items() if any(row) and n > start}))
        if len(found) != 1 or not found[0].body:
            raise SeveralTables
        layout, skipped = found[0], found[0].body[0] - 1
        text.seek(0)
        list(islice(csv.reader(text, delimiter=separator), skipped))
        spans_lines = _copy(text, separator, scratch)
    source = _csv(scratch, separator, max(map(len, records)), spans_lines)
    cells = ", ".join(f"c{place} AS c{n}" for n, place in enumerate(layout.places))
    texts = f"SELECT {cells} FROM {source}"
    columns = [Column(name, place=place) for place, name in enumerate(layout.names)]
    mark = "." if separator == "," else ""
    return write_texts(connection, "t0", "", texts, columns, mark, first_row=skipped + 1)


def _copy(text: TextIO, separator: str, file: Path) -> bool:
    """As UTF-8 with plain spaces and line ends. Says whether a line leaves a quote open."""
    spans_lines = False
    with file.open("w", encoding="utf-8", newline="") as copy:
        while block := text.read(2**20) + text.readline(2**20):
            for space in set(SPACES + "\t") - {separator, " "}:
                block = block.replace(space, " ")
            marks = block.encode().translate(None, NEITHER_QUOTE_NOR_BREAK)
            spans_lines |= b'"' in marks.replace(b'""', b"")
            copy.write(block)
    return spans_lines


def _csv(file: Path, separator: str, width: int, spans_lines: bool = True) -> str:
    """DuckDB cannot pad short rows in parallel where a cell may hold a line break."""
    columns = ", ".join(f"c{place}: 'VARCHAR'" for place in range(width))
    return (
        f"read_csv({literal(unglobbed(file))}, auto_detect = false, header = false,"
        f" delim = {literal(separator)}, quote = '\"', escape = '\"', columns = {{{columns}}},"
        f" null_padding = true, parallel = {not spans_lines}, hive_partitioning = false)"
    )


def write_json_lines(connection: Connection, file: Path) -> LoadedTable:
    source = f"read_ndjson_objects({literal(unglobbed(file))}, hive_partitioning = false)"
    keys = connection.sql(
        f"SELECT key FROM (SELECT unnest(k) AS key, generate_subscripts(k, 1) AS place"
        f" FROM (SELECT DISTINCT json_keys(json) AS k FROM {source}))"
        " GROUP BY key ORDER BY min(place), key LIMIT 1001"
    ).fetchall()
    if not 0 < len(keys) <= 1_000:
        raise SourceError("its lines are not records with up to 1,000 fields")
    paths = ", ".join(literal("/" + key.replace("~", "~0").replace("/", "~1")) for (key,) in keys)
    cells = ", ".join(f"fields[{n + 1}] AS c{n}" for n in range(len(keys)))
    fields = f"SELECT json_extract_string(json, [{paths}]) AS fields FROM {source}"
    texts = f"SELECT {cells} FROM ({fields})"
    columns = [Column(key, place=place) for place, (key,) in enumerate(keys)]
    return write_texts(connection, "t0", "", texts, columns, ".", first_row=None)


def write_sqlite(connection: Connection, file: Path, scratch: Path) -> Iterator[LoadedTable]:
    """DuckDB would have to download its reader for SQLite, so the rows go through a CSV file."""
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as database:
            database.text_factory = lambda text: text.decode(errors="replace")
            listing = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
            names = database.execute(f"{listing} AND name NOT GLOB 'sqlite_*'").fetchall()
            for number, (name,) in enumerate(names):
                rows = database.execute(f"SELECT * FROM {quoted(name)}")
                with scratch.open("w", encoding="utf-8", newline="") as text:
                    csv.writer(text, lineterminator="\n").writerows(rows)
                columns = [Column(about[0], place=n) for n, about in enumerate(rows.description)]
                texts = f"FROM {_csv(scratch, ',', len(columns))}"
                yield write_texts(
                    connection, f"t{number}", name, texts, columns, ".", first_row=None
                )
    except sqlite3.Error as error:
        raise SourceError(f"not an SQLite database that can be opened ({error})") from None
