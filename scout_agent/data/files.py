"""Which files hold tables, what is known of one once it is loaded, and what SQL calls them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple

from scout_agent.data.summary import ColumnSummary
from scout_agent.report.evidence import Scalar

DELIMITED = (".csv", ".tsv", ".tab")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
RECORDS = (".parquet", ".jsonl", ".ndjson")
DATABASES = (".sqlite", ".sqlite3", ".db")


def is_data(name: str) -> bool:
    return PurePath(name).suffix.lower() in (*DELIMITED, *WORKBOOKS, *RECORDS, *DATABASES)


@dataclass(frozen=True)
class LoadedTable:
    key: str  # its name in the database
    sheet: str
    rows: int
    columns: tuple[ColumnSummary, ...]
    doubts: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()  # its titles and notes


@dataclass(frozen=True)
class LoadedFile:
    path: str
    stamp: str  # changes whenever the file does
    digest: str
    database: str
    tables: tuple[LoadedTable, ...]
    unread: tuple[str, ...] = ()  # of the sheets that gave no table


class Selection(NamedTuple):
    columns: tuple[str, ...]
    rows: tuple[tuple[Scalar, ...], ...]
    tables: list[str]  # those that it read


def table_names(stem: str, tables: Sequence[LoadedTable]) -> list[str]:
    """The stem, with the sheet if there are several, and a number if a sheet has several."""
    sheets = [table.sheet for table in tables]
    names = []
    for place, sheet in enumerate(sheets):
        name = f"{stem}_{sheet}" if len(set(sheets)) > 1 else stem
        number = sheets[: place + 1].count(sheet)
        names.append(f"{name}_{number}" if sheets.count(sheet) > 1 else name)
    return names


def distinct_names(names: Iterable[str]) -> list[str]:
    """SQL takes no notice of case."""
    taken: dict[str, str] = {}
    for name in names:
        free, number = name, 1
        while free.lower() in taken:
            number += 1
            free = f"{name}_{number}"
        taken[free.lower()] = free
    return list(taken.values())


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def plain_name(name: str) -> str:
    """A spelling that needs no quotes, which a table answers to as well."""
    return re.sub(r"\W+", "_", name).lower()
