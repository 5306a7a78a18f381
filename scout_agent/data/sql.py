"""One SELECT over the loaded tables, and nothing else: no file, no network, no change."""

import json
import math
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any

import duckdb

from scout_agent.data.database import Connection, connected, literal
from scout_agent.data.files import Selection, plain_name, quoted
from scout_agent.data.summary import in_full
from scout_agent.errors import SourceError
from scout_agent.report.evidence import Scalar
from scout_agent.text.cleaning import clean

MEMORY = "800 MB"
LARGEST_PROCESS = 2_000_000_000  # bytes; DuckDB's own limit leaves out single strings and lists
LONGEST_RESULT = 100_000_000  # characters
TABLE_FUNCTIONS = ("range", "generate_series", "unnest", "json_each", "json_tree")


def run(sql: str, tables: Mapping[str, tuple[str, str]], most_rows: int) -> Selection:
    """`tables` gives each name's database and key. This limits the memory of its whole process."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # it has a lower limit already
            resource.setrlimit(resource.RLIMIT_DATA, (LARGEST_PROCESS, LARGEST_PROCESS))
    names = {plain_name(name): name for name in tables} | {name.lower(): name for name in tables}
    try:
        with connected(None, MEMORY) as connection:
            used = {name: names[name.lower()] for name in _tables_in(connection, sql, names)}
            _confine(connection, {alias: tables[name] for alias, name in used.items()})
            relation = connection.sql(sql).limit(most_rows)
            rows = tuple(tuple(map(_scalar, row)) for row in relation.fetchall())
            columns = tuple(map(clean, relation.columns))
    except MemoryError:
        raise SourceError(f"it needs more than {MEMORY} of memory") from None
    if sum(len(cell) for row in rows for cell in row if isinstance(cell, str)) > LONGEST_RESULT:
        raise SourceError(f"its result is longer than {LONGEST_RESULT:,} characters")
    return Selection(columns, rows, sorted(set(used.values())))


def _tables_in(connection: Connection, sql: str, names: Mapping[str, str]) -> list[str]:
    statements = connection.extract_statements(sql)
    [(tree,)] = connection.execute("SELECT json_serialize_sql(?)", [sql]).fetchall()
    nodes = list(_nodes(json.loads(tree)))
    kinds = [statement.type for statement in statements]
    if kinds != [duckdb.StatementType.SELECT] or nodes[0]["error"]:
        raise SourceError("only one SELECT can be run; a PIVOT must list its values with IN")
    own = {entry["key"].lower() for n in nodes if "cte_map" in n for entry in n["cte_map"]["map"]}
    read = []
    for node in nodes:
        if node.get("type") == "TABLE_FUNCTION":
            if (function := node["function"].get("function_name")) not in TABLE_FUNCTIONS:
                raise SourceError(f"{function} is not allowed: only the loaded tables can be read")
        elif node.get("type") == "SHOW_REF" and not node.get("query"):
            raise SourceError("there is no table in it to describe")
        elif node.get("type") == "BASE_TABLE":
            name = ".".join(node["qualified_name"]["path"])
            if name.lower() in names:
                read.append(name)
            elif name.lower() not in own:
                raise SourceError(f"there is no table {quoted(name)}")
    return read


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    pending = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, dict):
            yield node
            pending += node.values()
        elif isinstance(node, list):
            pending += node


def _confine(connection: Connection, tables: Mapping[str, tuple[str, str]]) -> None:
    databases = list({database for database, _ in tables.values()})
    for number, database in enumerate(databases):
        connection.execute(f"ATTACH {literal(database)} AS file{number} (READ_ONLY)")
    for name, (database, key) in tables.items():
        rows = f"file{databases.index(database)}.{key}"
        connection.execute(f"CREATE VIEW IF NOT EXISTS {quoted(name)} AS FROM {rows}")
    connection.execute(
        "SET temp_directory = ''; SET enable_external_access = false; SET lock_configuration = true"
    )


def _scalar(value: object) -> Scalar:
    """A number that a float would round is given as text."""
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, list | dict):
        return clean(json.dumps(value, ensure_ascii=False, default=in_full))
    text = clean(in_full(value))
    if not isinstance(value, float | Decimal) or not math.isfinite(value):
        return text
    if "." not in text:
        return int(text)
    return float(text) if Decimal(repr(float(text))) == Decimal(text) else text
