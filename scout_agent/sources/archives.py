"""Zip archives, read as folders: a member's path is `a.zip/inner/x.pdf`."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path, PurePosixPath

from scout_agent.errors import SourceError
from scout_agent.sources.formats.extract import LARGEST_FILE

LARGEST_UNPACKED = 2_000_000_000  # bytes, of all members together
MOST_GROWTH = 100  # documents grow some ten times in unpacking, and a bomb a thousand
IS_ENCRYPTED, HAS_UTF8_NAME = 0x1, 0x800


def is_archive(name: str) -> bool:
    return name.lower().endswith(".zip")


def on_disk(path: Path) -> Path:
    """The archive that holds the file, or else the file itself."""
    return next((up for up in path.parents if is_archive(up.name) and up.is_file()), path)


def members(archive: Path) -> list[Path]:
    with _opened(archive) as (_, listed):
        return [archive / name for name in sorted(listed)]


def member_size(path: Path) -> int:
    archive = on_disk(path)
    with _opened(archive) as (_, listed):
        return listed[path.relative_to(archive).as_posix()].file_size


def member_bytes(path: Path) -> bytes:
    archive = on_disk(path)
    with _opened(archive) as (opened, listed):
        member = listed[path.relative_to(archive).as_posix()]
        if member.flag_bits & IS_ENCRYPTED:
            raise SourceError("encrypted in its archive")
        # Python unpacks the other methods with no bound on memory.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise SourceError("packed by a method other than Deflate")
        with opened.open(member) as content:
            return content.read(member.file_size)


Listing = tuple[zipfile.ZipFile, dict[str, zipfile.ZipInfo]]


@contextmanager
def _opened(archive: Path) -> Iterator[Listing]:
    try:
        yield _listing(archive, archive.stat().st_ctime_ns, archive.stat().st_mtime_ns)
    except KeyError:
        raise SourceError("no such file") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError):
        raise SourceError("a damaged archive") from None


@lru_cache(maxsize=1)  # or each member would cost a reading of the whole list
def _listing(archive: Path, *_changed: int) -> Listing:
    opened = zipfile.ZipFile(archive)
    files = [member for member in opened.infolist() if not member.is_dir()]
    unpacked = sum(member.file_size for member in files)
    if unpacked > LARGEST_UNPACKED:
        raise SourceError(f"an archive of more than {LARGEST_UNPACKED // 10**9} GB unpacked")
    if unpacked > max(LARGEST_FILE, MOST_GROWTH * archive.stat().st_size):
        raise SourceError(f"an archive that unpacks to over {MOST_GROWTH} times its size")
    listed = {_name_of(member): member for member in files}
    if len(listed) < len(files) or "." in listed:
        raise SourceError("an archive whose files cannot be told apart by name")
    return opened, listed


def _name_of(member: zipfile.ZipInfo) -> str:
    """It never leads out of the archive."""
    name = member.filename
    if not member.flag_bits & HAS_UTF8_NAME:  # macOS and Linux write UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    parts = name.replace("\\", "/").replace(":", "_").split("/")
    return str(PurePosixPath(*(part for part in parts if part != "..")))
