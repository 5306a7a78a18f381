"""The tables of some data files, by name, and SQL on them in a worker that can be killed."""

import asyncio
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from scout_agent.data.files import (
    LoadedFile,
    LoadedTable,
    Selection,
    is_data,
    plain_name,
    table_names,
)
from scout_agent.errors import SourceError
from scout_agent.report.evidence import QueriedTable, Query
from scout_agent.sources.connectors.data_cache import cached, load
from scout_agent.sources.folders import Skipped, bytes_of, root_of, walk
from scout_agent.sources.workers import Workers
from scout_agent.text.cleaning import clean
from scout_agent.text.wording import abridged

SECONDS_TO_LOAD, SECONDS_TO_QUERY = 300, 30
NAMINGS = (
    "{0.stem}",
    "{0.parent.name}_{0.stem}",
    "{0.stem}_{1}",
    "{0.parent.parent.name}_{0.parent.name}_{0.stem}_{1}",
)


@dataclass
class DataFile:
    url: str
    path: Path
    stem: str
    cache: Path
    body: bytes | None = None  # of a download
    loaded: LoadedFile | None = None
    fault: str = ""

    @property
    def unread(self) -> tuple[str, ...]:
        return self.loaded.unread if self.loaded else ()

    @property
    def tables(self) -> dict[str, LoadedTable]:
        tables = self.loaded.tables if self.loaded else ()
        return dict(zip(table_names(self.stem, tables), tables, strict=True))


class Queried(NamedTuple):
    query: Query
    is_cut: bool
    files: list[DataFile]  # those that it read
    doubts: list[str]  # about the tables that it read


class Tables:
    def __init__(self) -> None:
        self.files: list[DataFile] = []
        # A query limits the memory of its process for good, so files are loaded in another.
        self._loader, self._runner = Workers(1), Workers(1, _import_duckdb)
        self._loading = asyncio.Lock()

    def close(self) -> None:
        self._loader.close()
        self._runner.close()

    async def load(self, files: Sequence[DataFile]) -> None:
        """Each is then `loaded`, or has a `fault`."""
        async with self._loading:
            for file in files:
                if not file.loaded and not file.fault:
                    try:
                        file.loaded = await self._load(file)
                    except SourceError as error:
                        file.fault = clean(abridged(str(error), 400)).rstrip(".")
            self._loader.close()

    async def _load(self, file: DataFile) -> LoadedFile:
        body, file.body = file.body, None
        if body is None:
            if loaded := cached(file.path, file.cache):
                return loaded
            body = None if file.path.is_file() else await asyncio.to_thread(bytes_of, file.path)
        return await self._loader.run(SECONDS_TO_LOAD, load, file.path, file.cache, body)

    async def query(self, sql: str, most_rows: int) -> Queried:
        """Only the files that it may mean are loaded. Raises SourceError."""
        self._runner.start()
        meant = [file for file in self.files if plain_name(file.stem) in plain_name(sql)]
        await self.load(meant)
        holders = {name: (f, f.loaded) for f in meant if f.loaded for name in f.tables}
        places = {n: (loaded.database, f.tables[n].key) for n, (f, loaded) in holders.items()}
        try:
            columns, rows, read = await self._runner.run(
                SECONDS_TO_QUERY, _run, sql, places, most_rows + 1
            )
        except SourceError as error:
            raise SourceError(clean(error.message), self._hint(error.message, meant)) from None
        queried, files, doubts = [], {}, []
        for name in read:
            file, loaded = holders[name]
            table, files[file.url] = file.tables[name], file
            queried.append(QueriedTable(name, file.path.name, loaded.digest, table.rows))
            doubts += [f"{name}: {doubt}" for doubt in table.doubts]
        query = Query(sql, columns, rows[:most_rows], tuple(queried))
        return Queried(query, len(rows) > most_rows, list(files.values()), doubts)

    def _hint(self, message: str, meant: Sequence[DataFile]) -> str:
        if not message.startswith("there is no table"):
            return ""
        faults = [
            f"{file.path.name} could not be loaded: {file.fault}" for file in meant if file.fault
        ]
        names = [name for file in self.files for name in file.tables or [file.stem]]
        return clean(f"({'; '.join(faults) or 'there are: ' + abridged(', '.join(names), 500)})")


def _import_duckdb() -> None:
    import_module("scout_agent.data.sql")


def _run(sql: str, tables: dict[str, tuple[str, str]], most_rows: int) -> Selection:
    """So that only the worker imports DuckDB."""
    from scout_agent.data.sql import run

    return run(sql, tables, most_rows)


def local_files(paths: Sequence[str], cache_dir: Path) -> list[DataFile]:
    """Files that share a stem are told apart by their folders, or else by their suffixes."""
    found = list(dict.fromkeys(_data_under(paths)))
    stems = dict.fromkeys(found, "")
    for naming in NAMINGS:
        wanted = {
            path: stem or naming.format(path, path.suffix[1:]) for path, stem in stems.items()
        }
        times = Counter(map(plain_name, wanted.values()))
        stems = {p: s if stems[p] or times[plain_name(s)] == 1 else "" for p, s in wanted.items()}
    cache = cache_dir / "data"
    return [DataFile(p.as_uri(), p, clean(stems[p] or str(p)), cache) for p in found]


def _data_under(paths: Sequence[str]) -> Iterator[Path]:
    roots = (root_of(path) for path in paths if path)
    for root in filter(os.path.exists, roots):
        yield from (p for p in walk(root) if not isinstance(p, Skipped) and is_data(p.name))
