"""Tables are written into a DuckDB file, which queries then open to read."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

import duckdb

from scout_agent.data.files import LoadedTable, distinct_names, quoted
from scout_agent.data.summary import COMMONEST, ColumnSummary, in_full
from scout_agent.data.table import Column, DataTable, Value
from scout_agent.errors import SourceError

Connection = duckdb.DuckDBPyConnection
TYPES = {
    "text": "VARCHAR",
    "date": "DATE",
    "datetime": "TIMESTAMP",
    "time": "TIME",
    "duration": "INTERVAL",
    "boolean": "BOOLEAN",
}
MOST_EXACT_DECIMALS = 6  # longer ones are the noise of a measurement or a formula
# DuckDB cuts a median or a percentile to its column's decimals: that of 1.1 and 1.2 would be 1.1.
SPARE_DECIMALS = 2
AS_WRITTEN = " (as written)"


@contextmanager
def connected(file: Path | None, memory: str) -> Iterator[Connection]:
    settings: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
        "memory_limit": memory,
        "threads": 4,
    }
    try:
        with duckdb.connect(file or ":memory:", config=settings) as connection:
            connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
            yield connection
    except duckdb.OutOfMemoryException:
        raise SourceError(f"it needs more than {memory} of memory") from None
    except duckdb.Error as error:
        raise SourceError(" ".join(str(error).partition("Possible fixes")[0].split())) from None


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def type_of(column: Column, values: Iterable[Value]) -> str:
    if column.kind != "number":
        return TYPES[column.kind]
    numbers = [value for value in values if isinstance(value, Decimal)]
    decimals = decimals_in(numbers)
    if decimals > MOST_EXACT_DECIMALS or any(abs(number) >= 10**18 for number in numbers):
        return "DOUBLE"
    return f"DECIMAL(38,{decimals + SPARE_DECIMALS})" if decimals else "BIGINT"


def decimals_in(numbers: Iterable[Decimal]) -> int:
    return max([0, *(-int(number.normalize().as_tuple().exponent) for number in numbers)])


def names_of(columns: Sequence[Column]) -> list[str]:
    return distinct_names(column.name or f"column{n}" for n, column in enumerate(columns, 1))


def write_table(connection: Connection, key: str, table: DataTable) -> LoadedTable:
    """What could not be converted stays within reach, in a column of its own."""
    selected, lists = [], []

    def add(name: str, type: str, values: Sequence[Value]) -> None:
        selected.append(f"unnest(from_json(?, '[\"VARCHAR\"]'))::{type} AS {quoted(name)}")
        lists.append(json.dumps([in_full(value) or None for value in values]))

    names = names_of(table.columns)
    for place, (name, column) in enumerate(zip(names, table.columns, strict=True)):
        cells = [row.cells[place] for row in table.rows]
        values = [cell.value for cell in cells]
        add(name, type_of(column, values), values)
        if any(strays := [cell.text if cell.value is None else None for cell in cells]):
            add(name + AS_WRITTEN, "VARCHAR", strays)
    connection.execute(f"CREATE TABLE {key} AS SELECT {', '.join(selected)}", lists)
    units = {name: column.unit for name, column in zip(names, table.columns, strict=True)}
    remarks = [line for _, line in table.asides]
    return described(connection, key, table.sheet, units, table.doubts, remarks)


def write_parquet(connection: Connection, key: str, file: Path) -> LoadedTable:
    source = f"read_parquet({literal(unglobbed(file))}, hive_partitioning = false)"
    relation = connection.sql(f"FROM {source}")
    selected = []
    for name, type in zip(relation.columns, relation.types, strict=True):
        cast = ""
        is_exact = (
            f"bool_and(round({quoted(name)}, 4) = {quoted(name)} AND abs({quoted(name)}) < 1e11)"
        )
        if type.id == "double" and relation.aggregate(is_exact).fetchall() == [(True,)]:
            cast = f"::DECIMAL(18,4)::DECIMAL(38,{4 + SPARE_DECIMALS})"  # sums of doubles drift
        if type.id == "decimal" and int(str(type.children[0][1])) + SPARE_DECIMALS <= 38:
            cast = f"::DECIMAL(38,{int(str(type.children[1][1])) + SPARE_DECIMALS})"
        selected.append(f"{quoted(name)}{cast} AS {quoted(name)}")
    connection.execute(f"CREATE TABLE {key} AS SELECT {', '.join(selected)} FROM {source}")
    return described(connection, key, "", {})


def unglobbed(file: Path) -> str:
    """DuckDB takes a file's name for a pattern."""
    return "".join(f"[{sign}]" if sign in "*?[" else sign for sign in str(file))


def described(
    connection: Connection,
    key: str,
    sheet: str,
    units: dict[str, str],
    doubts: Sequence[str] = (),
    remarks: Sequence[str] = (),
) -> LoadedTable:
    table = connection.sql(f"FROM {key}")
    [(rows,)] = table.count("*").fetchall()
    columns = tuple(
        _summary(connection, key, name, str(type), units.get(name, ""))
        for name, type in zip(table.columns, table.types, strict=True)
    )
    return LoadedTable(key, sheet, rows, columns, tuple(doubts), tuple(remarks))


def _summary(connection: Connection, key: str, name: str, type: str, unit: str) -> ColumnSummary:
    column, kind = quoted(name), "DECIMAL" if type.startswith("DECIMAL") else type
    if kind in ("VARCHAR", "BOOLEAN") or not kind.replace(" ", "").isalpha():
        [(filled, estimate)] = connection.sql(
            f"SELECT count({column}), approx_count_distinct({column}) FROM {key}"
        ).fetchall()
        present = f"FROM {key} WHERE {column} IS NOT NULL"
        if estimate > 200_000:  # counting them all would take longer than loading did
            examples = connection.sql(f"SELECT {column}::VARCHAR, 0 {present} LIMIT 3").fetchall()
            return ColumnSummary(name, kind, unit, filled, None, _shortened(examples))
        counted = connection.sql(
            f"SELECT {column}::VARCHAR, count(*), count(*) OVER () {present}"
            f" GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {COMMONEST}"
        ).fetchall()
        return ColumnSummary(
            name, kind, unit, filled, filled and counted[0][2], _shortened(counted)
        )
    is_number = kind in ("DECIMAL", "DOUBLE", "FLOAT") or kind.endswith(("INT", "INTEGER"))
    total = f"sum({column})" if is_number else "NULL"
    [(filled, *figures)] = connection.sql(
        f"SELECT count({column}), min({column}), max({column}), {total} FROM {key}"
    ).fetchall()
    return ColumnSummary(name, kind, unit, filled, 0, (), *map(in_full, figures))


def _shortened(counted: Sequence[tuple[str, int]]) -> tuple[tuple[str, int], ...]:
    return tuple((row[0][:200], row[1]) for row in counted)
