"""Where an export may be written, and under what name."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from scout_agent.errors import SourceError, StorageError, UsageError
from scout_agent.files import write_atomically
from scout_agent.journal.state import AgentState
from scout_agent.report.evidence import Source

NAME_BYTES = 80
DESCRIPTORS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))
ANOTHER_NAME = "Choose another name."


def check_writable(target: Path) -> None:
    with writing(target, UsageError):
        if obstacle := _obstacle(target):
            raise UsageError(f"Cannot write the file {target}: {obstacle}.")


def check_not_among(target: Path, docs: Iterable[str | Path]) -> None:
    """Scout's own reports are not documents, so one of them may be replaced."""
    if not target.is_file():
        return
    files = (file for doc in docs for file in _files_in(Path(doc).expanduser()))
    if any(_is_same(target, file) for file in files) and not _is_report(target):
        raise UsageError(f"{target} is one of the documents.", ANOTHER_NAME)


def check_not_read(target: Path, sources: Iterable[Source]) -> None:
    local = [source.url for source in sources if source.is_local]
    if not (local and target.is_file()):
        return
    from urllib.request import url2pathname  # slow to load

    files = (Path(url2pathname(url.removeprefix("file://"))) for url in local)
    if any(_is_same(target, file) for file in files):
        raise UsageError(f"{target} is one of the documents that the mission read.", ANOTHER_NAME)


def write(target: Path, content: bytes) -> None:
    if _is_stream(target):
        with target.open("ab") as stream:
            stream.write(content)
    else:
        write_atomically(target, content, mode=0o666, keep_mode=True)


def create(folder: Path, stem: str, suffix: str, content: bytes) -> Path:
    """Write under the first name of `stem`, `stem-2`, `stem-3`… that is free."""
    path, attempt = folder / f"{stem}.{suffix}", 1
    while not _reserve(path):
        attempt += 1
        path = folder / f"{stem}-{attempt}.{suffix}"
    try:
        write(path, content)
    except OSError:
        path.unlink()
        raise
    return path


def subject(state: AgentState) -> str:
    """The goal, unless that was only a change to an earlier report, such as "make it shorter"."""
    if state.report and state.is_version and state.request.kind in ("ask", "restore"):
        return state.report.title
    return state.request.goal


def stem(state: AgentState, id: str) -> str:
    """The subject's words in any script, then the id, which also keeps off names such as CON."""
    words = "-".join(words_of(subject(state)))
    short = words.encode()[:NAME_BYTES].decode(errors="ignore").strip("-")
    return f"{short or 'report'}-{id[:6]}"


def words_of(text: str) -> list[str]:
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text.lower()).split()


@contextmanager
def writing(target: Path, failure: type[Exception] = StorageError) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise failure(f"Cannot write {target}: {error.strerror}.") from None


def _obstacle(target: Path) -> str:
    if target.is_dir():
        return "it is a folder"
    if target.exists() and not os.access(target, os.W_OK):
        return "it is read-only"
    if _is_stream(target):
        return ""
    folder = Path(os.path.realpath(target)).parent
    if not folder.is_dir():
        return "its folder does not exist"
    if not os.access(folder, os.W_OK):
        return "its folder is read-only"
    return ""


def _is_stream(target: Path) -> bool:
    """/dev/stdout counts even where the shell has pointed it at a file, which is not ours."""
    return target.exists() and (not target.is_file() or target.parent in DESCRIPTORS)


def _reserve(path: Path) -> bool:
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def _files_in(doc: Path) -> Iterator[Path]:
    yield doc
    seen = set()
    for folder, subfolders, names in os.walk(doc, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            subfolders.clear()
        else:
            seen.add(real)
            yield from (Path(folder, name) for name in names)


def _is_same(target: Path, file: Path) -> bool:
    try:
        return target.samefile(file)
    except OSError:  # a document that is gone, or a link that leads nowhere
        return False


def _is_report(file: Path) -> bool:
    """The folder index has the last word on what is a document."""
    from scout_agent.sources.connectors.document_entries import OWN_REPORT, read_evidence

    try:
        read_evidence(file.absolute())
    except SourceError as error:
        return error.message == OWN_REPORT
    return False
