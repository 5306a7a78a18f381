"""A data file is loaded once, into a database that is kept until the file changes."""

import hashlib
import os
import pickle
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from scout_agent.data.files import DATABASES, DELIMITED, RECORDS, LoadedFile, LoadedTable
from scout_agent.errors import SourceError
from scout_agent.files import write_atomically
from scout_agent.sources.folders import bytes_of, cause_of, root_of
from scout_agent.sources.formats.file import encoding_of

if TYPE_CHECKING:
    from scout_agent.data.database import Connection

LARGEST_FILE = 2_000_000_000  # bytes
LARGEST_IN_PYTHON = 1_000_000
MEMORY = "500 MB"
EDITION = 1  # of the loader; raise it when the same file would load differently


def cached(path: Path, cache: Path) -> LoadedFile | None:
    """Raises SourceError for a file that is too large to load."""
    stamp = _stamp(path)
    with suppress(OSError, EOFError, pickle.UnpicklingError, AttributeError, ImportError):
        loaded: LoadedFile = pickle.loads((_folder(path, cache) / "about").read_bytes())
        if loaded.stamp == stamp and Path(loaded.database).exists():
            return loaded
    return None


def load(path: Path, cache: Path, body: bytes | None = None) -> LoadedFile:
    """`body` is given for what is not on the disk: a download, or a member of an archive."""
    from scout_agent.data.database import connected

    stamp, folder = _stamp(path), _folder(path, cache)
    try:
        for private in (cache, folder):
            private.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(folder / "path", os.fsencode(path))
        for unfinished in folder.glob("draft*"):  # of a worker that was killed
            if unfinished.stat().st_mtime < (folder / "path").stat().st_mtime - 600:
                shutil.rmtree(unfinished, ignore_errors=True)
        with TemporaryDirectory(prefix="draft", dir=folder) as name:
            draft, file = Path(name), path
            if body is not None:
                (file := draft / f"copy{path.suffix}").write_bytes(body)
            with connected(draft / "tables.duckdb", MEMORY) as connection:
                tables, unread = _write(connection, file, draft / "rows.csv")
            with file.open("rb") as stream:
                digest = hashlib.file_digest(stream, "sha256").hexdigest()
            database = (draft / "tables.duckdb").replace(folder / "tables.duckdb")
        loaded = LoadedFile(str(path), stamp, digest, str(database), tuple(tables), tuple(unread))
        write_atomically(folder / "about", pickle.dumps(loaded))
    except OSError as error:
        raise SourceError(cause_of(error)) from None
    return loaded


def forget_data(paths: Sequence[str], cache_dir: Path) -> None:
    """Drop what is cached of the data files at or under these `--docs` paths."""
    roots = list(map(root_of, paths))
    for record in (cache_dir / "data").glob("*/path"):
        if any(map(Path(os.fsdecode(record.read_bytes())).is_relative_to, roots)):
            shutil.rmtree(record.parent)


def _folder(path: Path, cache: Path) -> Path:
    return cache / hashlib.sha256(os.fsencode(path)).hexdigest()[:24]


def _stamp(path: Path) -> str:
    """A member of an archive changes with the archive, and SQLite's rows with its log."""
    on_disk = next((file for file in (path, *path.parents) if os.path.exists(file)), path)  # noqa: PTH110
    files = [file.stat() for file in (on_disk, Path(f"{on_disk}-wal")) if os.path.isfile(file)]  # noqa: PTH113
    if files and files[0].st_size > LARGEST_FILE:
        raise SourceError(f"larger than {LARGEST_FILE // 10**9} GB")
    return repr([EDITION, *((s.st_size, s.st_mtime_ns, s.st_ino) for s in files if s.st_size)])


def _write(
    connection: "Connection", file: Path, scratch: Path
) -> tuple[list[LoadedTable], list[str]]:
    from scout_agent.data import database, streams
    from scout_agent.data.finding import tables_of
    from scout_agent.sources.formats.tables import sheets_in

    suffix = file.suffix.lower()
    if suffix == ".parquet":
        return [database.write_parquet(connection, "t0", file)], []
    if suffix in RECORDS:
        return [streams.write_json_lines(connection, file)], []
    if suffix in DATABASES:
        return list(streams.write_sqlite(connection, file, scratch)), []
    if suffix in DELIMITED and file.stat().st_size > LARGEST_IN_PYTHON:
        with suppress(streams.SeveralTables):
            return [streams.write_delimited(connection, file, _encoding(file), scratch)], []
    sheets = sheets_in(bytes_of(file), file.name)
    found = [table for sheet in sheets for table in tables_of(sheet)]
    found = [table for table in found if table.rows] or found
    if not found:
        raise SourceError("it holds no table")
    tables = [database.write_table(connection, f"t{n}", table) for n, table in enumerate(found)]
    return tables, [f"sheet {s.name}: {part}" for s in sheets if not s.rows for part in s.unread]


def _encoding(file: Path) -> str:
    """Told from the first part that is not plain ASCII."""
    with file.open("rb") as stream:
        while part := stream.read(2**18) + stream.readline(2**18):
            if not part.isascii() or b"\0" in part:
                return encoding_of(part)
    return "utf-8"
