"""The tables in data files, as one tool: each query's result is a source of its own."""

import asyncio
import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import parse_qs, quote, urlencode

from scout_agent.data.files import DATABASES, RECORDS, LoadedTable, distinct_names, is_data, quoted
from scout_agent.data.summary import in_full, summary_text
from scout_agent.errors import SourceError, UsageError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Emit
from scout_agent.pacing import cancel
from scout_agent.report.evidence import Metadata, Query, Scalar
from scout_agent.sources.connectors.connector import Action, Connector, Hit
from scout_agent.sources.connectors.data_tables import DataFile, Tables, local_files
from scout_agent.sources.formats.document import Document
from scout_agent.sources.formats.file import LONGEST_TEXT
from scout_agent.sources.formats.marks import pipe_row
from scout_agent.sources.formats.names import name_of
from scout_agent.sources.formats.secrets import withhold
from scout_agent.sources.reader import Reader
from scout_agent.text.cleaning import clean
from scout_agent.text.terms import terms
from scout_agent.text.wording import abridged, count

MOST_DESCRIBED, BYTES_DESCRIBED = 30, 500_000_000  # other files are loaded when a query names them
OVERVIEW_CHARS, NAMES_CHARS = 4_500, 1_500
MOST_ROWS, RESULT_CHARS, LONGEST_CELL = 200, 12_000, 500
SUMMARY = "?summary"
SUFFIXES = {"csv": ".csv", "tab-separated": ".tsv", "spreadsheet": ".xlsx", "ms-excel": ".xls"}
SUFFIXES |= {"parquet": ".parquet", "ndjson": ".jsonl", "sqlite": ".sqlite"}
QUERY = Action(
    "query",
    "Run one DuckDB SELECT over all rows of the tables. Use it for every count, sum, ranking or"
    " statistic: rows that you read in a file are only a sample. Have the SQL work out the very"
    " figures to report, with telling column names and ORDER BY.",
    {
        "type": "object",
        "properties": {
            "sql": {"type": "string"},
            "title": {"type": "string", "description": "What it asks, in a few words, no figures"},
        },
        "required": ["sql", "title"],
    },
)


class Data(Connector):
    name = "data"

    def __init__(self, paths: Sequence[str], cache_dir: Path, reader: Reader, emit: Emit) -> None:
        super().__init__(reader)
        self.is_private = bool(paths)  # with none, it holds only what is fetched from the web
        self._paths, self._cache_dir, self._emit = paths, cache_dir, emit
        self._tables = Tables()
        self._results: dict[str, Document] = {}
        self._downloads: TemporaryDirectory[str] | None = None
        self._loading: list[asyncio.Task[None]] = []
        reader.on_data = self.add

    async def prepare(self) -> None:
        files = await asyncio.to_thread(local_files, self._paths, self._cache_dir)
        self._tables.files += files
        first, room = [], BYTES_DESCRIBED
        for file in sorted(files, key=_size)[:MOST_DESCRIBED]:
            first.append(file)
            if (room := room - _size(file)) < 0:
                break
        await self._tables.load(first)
        # Of the files that are read as text too, the documents' connector names the faults.
        failed = [file for file in first if file.fault and _is_only_queried(file)]
        faults = [clean(f"Could not read {file.path.name}: {file.fault}.") for file in failed]
        if faults and {file.path for file in failed} >= {Path(p).resolve() for p in self._paths}:
            raise UsageError(" ".join(faults))
        for fault in faults:
            self._emit(ev.Noticed(fault, changes_answer=True))

    async def close(self) -> None:
        await cancel(*self._loading)
        self._tables.close()
        if self._downloads:
            self._downloads.cleanup()

    def add(self, url: str, body: bytes, content_type: str = "") -> None:
        """Whatever was fetched; it is kept if it is a data file."""
        name = Path(clean(name_of(url)).replace("/", "_")[-100:] or "data")
        if not is_data(name.name):
            suffix = next((s for label, s in SUFFIXES.items() if label in content_type.lower()), "")
            name = Path(name.stem + suffix)
        if not is_data(name.name) or "html" in content_type or self._file_at(url):
            return
        self._downloads = self._downloads or TemporaryDirectory(ignore_cleanup_errors=True)
        folder = Path(self._downloads.name) / hashlib.sha256(url.encode()).hexdigest()[:24]
        stem = distinct_names([*(file.stem for file in self._tables.files), name.stem])[-1]
        self._tables.files.append(file := DataFile(url, folder / name, stem, folder, body))
        self._loading.append(asyncio.create_task(self._tables.load([file])))

    def overview(self) -> str:
        files = [file for file in self._tables.files if not file.fault]
        if not files:
            return ""
        tables = [(name, f, table) for f in files for name, table in f.tables.items()]
        share = max(400, OVERVIEW_CHARS // max(1, len(tables)))
        shown = tables[: OVERVIEW_CHARS // share]
        lines = ["Tables for the `query` tool:"]
        lines += [_described(name, file.path.name, table, share) for name, file, table in shown]
        others = [name for name, *_ in tables[len(shown) :]] + [
            f.stem for f in files if not f.loaded
        ]
        if others:
            names = abridged(", ".join(map(quoted, others)), NAMES_CHARS)
            lines.append(f"{len(others)} more, whose columns `DESCRIBE name` gives: {names}")
        return _safe("\n".join(lines))

    def actions(self) -> Sequence[Action]:
        return [QUERY] if any(not file.fault for file in self._tables.files) else []

    async def act(self, name: str, arguments: Mapping[str, Any]) -> Hit:
        sql = clean(str(arguments.get("sql") or "")).strip()
        title = abridged(clean(str(arguments.get("title") or sql)), 80)
        urls, document = await self._result(sql, title)
        fields = urlencode({"sql": sql, "title": title, "with": urls[1:]}, True, quote_via=quote)
        # A fragment is never sent, so the SQL cannot reach the site that the file came from.
        address = f"{urls[0]}{'?' if urls[0].startswith('file:') else '#'}{fields}"
        self._results[address] = document
        return Hit(address, document.title, metadata=document.metadata)

    def named(self, name: str) -> Hit | None:
        is_summary = name.startswith("file:") and name.endswith(SUMMARY)
        return Hit(name, name_of(name)) if is_summary or _query_in(name) else None

    async def search(self, query: str) -> list[Hit]:
        """The summaries of the files whose rows no other connector can show."""
        wanted = set(terms(query))
        files = [file for file in self._tables.files if file.loaded and _is_only_queried(file)]
        files.sort(key=lambda file: -len(wanted.intersection(terms(_summary(file)))))
        return [Hit(file.url + SUMMARY, file.path.name) for file in files[:3]]

    async def open(self, hit: Hit) -> Document:
        if hit.url in self._results:
            return self._results[hit.url]
        if not (asked := _query_in(hit.url)):
            file = await self._required(hit.url.removesuffix(SUMMARY))
            return Document(clean(file.path.name), _safe(_summary(file)))
        urls, sql, title = asked
        # An address that a model has made up comes with no result, and must fetch nothing.
        for url in urls if hit.metadata.query else ():
            if url.startswith("http") and not self._file_at(url):
                with suppress(SourceError):  # it may have no text, and still hold tables
                    await self.reader.open(url, archived=False)
        files = [await self._required(url) for url in urls]
        read, document = await self._result(sql, title)
        if set(read) != {file.url for file in files}:
            raise SourceError("the names of its tables now mean other files")
        return document

    def _file_at(self, url: str) -> DataFile | None:
        return next((file for file in self._tables.files if file.url == url), None)

    async def _required(self, url: str) -> DataFile:
        if not (file := self._file_at(url)):
            raise SourceError("its data file is gone")
        await self._tables.load([file])
        if file.fault:
            raise SourceError(file.fault)
        return file

    async def _result(self, sql: str, title: str) -> tuple[list[str], Document]:
        """The addresses of the files that it read, local ones first, and what it gave."""
        query, is_cut, files, doubts = await self._tables.query(sql, MOST_ROWS)
        if not files:
            raise SourceError("a query must read a table")
        rows: list[tuple[Scalar, ...]] = []
        lines, room = [pipe_row(list(query.columns))], RESULT_CHARS
        for row in query.rows:
            cells = [_safe(abridged(c, LONGEST_CELL)) if isinstance(c, str) else c for c in row]
            line = pipe_row(list(map(in_full, cells)))
            if (room := room - len(line)) < 0 and rows:
                is_cut = True
                break
            rows.append(tuple(cells))
            lines.append(line)
        remarks = [*_about_size(len(rows), is_cut), *map(_safe, doubts[:8])]
        title = f"{', '.join(file.path.name for file in files)}: {title}"
        metadata = Metadata(query=Query(sql, query.columns, tuple(rows), query.tables))
        text = "\n\n".join(["\n".join(lines), *remarks])
        urls = sorted((file.url for file in files), key=lambda url: not url.startswith("file:"))
        return urls, Document(clean(title), clean(text), metadata=metadata)


def _safe(text: str) -> str:
    safe, _ = withhold(clean(text))
    return safe


def _about_size(rows: int, is_cut: bool) -> Iterator[str]:
    if is_cut:
        yield f"The result is cut after {count(rows, 'row')}; it has more."
    elif not rows:
        yield "The result has no rows."


def _query_in(address: str) -> tuple[list[str], str, str] | None:
    """The files, the SQL and the title that an address holds."""
    url, found, rest = address.partition("?sql=" if address.startswith("file:") else "#sql=")
    fields = parse_qs(f"sql={rest}") if found else {}
    if "sql" not in fields:
        return None
    return [url, *fields.get("with", [])], fields["sql"][0], fields.get("title", [""])[0]


def _size(file: DataFile) -> int:
    return os.path.getsize(file.path) if os.path.isfile(file.path) else 0  # noqa: PTH113, PTH202


def _is_only_queried(file: DataFile) -> bool:
    """Reading it as text gives no summary. Many a `.db` file is no database."""
    suffix = file.path.suffix.lower()
    if not file.url.startswith("file:") or (suffix == ".db" and not file.loaded):
        return False
    return suffix in (*RECORDS, *DATABASES) or _size(file) > LONGEST_TEXT


def _summary(file: DataFile) -> str:
    tables = file.tables.items()
    return "\n\n".join(summary_text(n, t.rows, t.columns, t.doubts) for n, t in tables)


def _described(name: str, file: str, table: LoadedTable, room: int) -> str:
    """With each column's values if there is room, or else with as many names as fit."""
    remarks = abridged(" · ".join(table.remarks), 150)
    heading = f"{quoted(name)} ({file}, {count(table.rows, 'row')}) {remarks}".strip()
    doubts = [f"! {abridged(' '.join(table.doubts), room // 3)}"] if table.doubts else []
    typed = [" ".join(f"{quoted(c.name)} {c.kind} {c.unit}".split()) for c in table.columns]
    # With totals at hand, a model would report them without a query, and so without evidence.
    values = [replace(column, total="").holds(table.rows) for column in table.columns]
    lines = [f"  {column}: {held}" for column, held in zip(typed, values, strict=True)]
    if sum(map(len, lines)) > room:
        lines = [f"  {count(len(typed), 'column')}: {abridged(', '.join(typed), room)}"]
    return "\n".join([heading, *lines, *doubts])
