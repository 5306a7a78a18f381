"""SQL on the tables in some files, with no model: `scout query`, in Python and over MCP."""

import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from scout_agent.errors import ScoutError, SourceError, UsageError
from scout_agent.report.evidence import Scalar
from scout_agent.sources.connectors.data_tables import Tables, local_files

MOST_ROWS = 100_000
LISTING = ("table", "rows", "column", "type", "unit", "values")


@dataclass(frozen=True)
class QueryResult:
    columns: tuple[str, ...]
    rows: tuple[tuple[Scalar, ...], ...]
    notices: tuple[str, ...] = ()  # what is ambiguous, left out or not converted in the tables
    is_partial: bool = False  # rows were cut, or a file could not be listed


async def run_query(
    sql: str, docs: Sequence[str], cache_dir: Path, most_rows: int = MOST_ROWS
) -> QueryResult:
    """Without SQL, a row for each column of each table. Raises ScoutError."""
    for path in docs:
        if not (path and os.path.exists(Path(path).expanduser())):  # noqa: PTH110
            raise UsageError(f"There is no file or folder {path!r}.", "Check --docs.")
    with closing(Tables()) as tables:
        tables.files = local_files(docs, cache_dir)
        if not tables.files:
            hint = "Give --docs with CSV, TSV, Excel, ODS, Parquet, JSON Lines or SQLite files."
            raise UsageError("There is no data file to query.", hint)
        if not sql.strip():
            return await _listing(tables)
        try:
            query, is_cut, _, notices = await tables.query(sql, most_rows)
        except SourceError as error:
            raise SourceError(f"The query failed: {error}") from None
    if is_cut:
        notices.append(f"Only the first {most_rows:,} rows of the result are given.")
    return QueryResult(query.columns, query.rows, tuple(notices), is_cut)


async def _listing(tables: Tables) -> QueryResult:
    await tables.load(tables.files)
    faults = [f"Could not load {f.path.name}: {f.fault}." for f in tables.files if f.fault]
    if len(faults) == len(tables.files):
        raise ScoutError(" ".join(faults))
    rows, notices = [], []
    for file in tables.files:
        notices += [f"{file.stem}: Not read: {part}." for part in file.unread]
        for name, table in file.tables.items():
            notices += [f"{name}: {doubt}" for doubt in table.doubts]
            rows += [
                (name, table.rows, column.name, column.kind, column.unit, column.holds(table.rows))
                for column in table.columns
            ]
    return QueryResult(LISTING, tuple(rows), (*faults, *notices), bool(faults))
