"""Which local files are documents, and reading one."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from pathspec import GitIgnoreSpec

from scout_agent.errors import SourceError
from scout_agent.sources.formats.document import Document
from scout_agent.sources.formats.extract import LARGEST_FILE, extract

SECONDS_TO_READ = 60
CONTENT_TYPES = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), "text/markdown"),
    **dict.fromkeys((".txt", ".text", ".rst"), "text/plain"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "text/html"),
    ".pdf": "application/pdf",
}
UNREAD_TYPES = (".csv", ".doc", ".docx", ".epub", ".odt", ".ppt", ".pptx", ".rtf", ".xls", ".xlsx")
Rules = tuple[tuple[Path, GitIgnoreSpec], ...]


def documents_under(root: Path, others: Counter[str] | None = None) -> Iterator[Path]:
    """Nothing hidden, ignored by git, or reached by a link; a file named outright is taken.

    `others` counts, by suffix, the files that people would expect to be read and that are not.
    """
    if not root.is_dir():
        yield root
        return
    pending = [(root, _inherited(root))]
    while pending:
        folder, rules = pending.pop()
        rules += _rules_in(folder)
        for entry in _entries(folder):
            path, is_folder = folder / entry.name, entry.is_dir(follow_symlinks=False)
            is_document = entry.is_file(follow_symlinks=False) and type_of(path)
            if entry.name.startswith(".") or _ignored(path, is_folder, rules):
                continue
            # A Windows junction passes for a plain folder.
            if is_folder and path.resolve().is_relative_to(root):
                pending.append((path, rules))
            elif is_document:
                yield path
            elif others is not None and path.suffix.lower() in UNREAD_TYPES:
                others[path.suffix.lower()] += 1


def type_of(path: Path) -> str:
    return "text/plain" if path.name == "README" else CONTENT_TYPES.get(path.suffix.lower(), "")


def read_file(path: Path) -> Document:
    return extract(bytes_of(path), type_of(path), path.absolute().as_uri())


def bytes_of(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise SourceError("not a file" if path.exists() else "no such file")
        if path.stat().st_size > LARGEST_FILE:
            raise SourceError(f"larger than {LARGEST_FILE // 10**6} MB")
        return path.read_bytes()
    except OSError as error:
        raise SourceError((error.strerror or "unreadable").lower()) from None


def path_of(address: str) -> Path:
    """The file that a relative or `file:` address names."""
    try:
        parts = urlsplit(address)
        if parts.scheme in ("", "file") and parts.netloc in ("", "localhost"):
            return Path(url2pathname(parts.path.replace("%5C", "/")))
    except (OSError, ValueError):
        pass
    raise SourceError("not an http(s) address or a file")


def cited_file(address: str, folder: Path | None) -> Path:
    """A report may be anyone's, so it opens only the documents of its own folder."""
    named = path_of(address)
    if folder is None:
        raise SourceError("a local file, and the report has no folder")
    try:
        root = folder.resolve()
        # Checked before the disk is asked too: on Windows, a look at \\host\share connects to it.
        inside = named.drive.lower() in ("", root.drive.lower())
        path = (root / named).resolve() if inside else named
        if not (inside and path.is_relative_to(root)):
            raise SourceError("outside the report's folder")
        if not path.exists() and len(named.parts) == 1:  # Scout's reports give only the name
            alike = [p for p in islice(documents_under(root), 10_000) if p.name == named.name]
            if len(alike) > 1:
                raise SourceError("several files in the report's folder have this name")
            if not alike:
                raise SourceError("not in the report's folder, which is all that may be read")
            path = alike[0]
    except (OSError, ValueError, RuntimeError):
        raise SourceError("not a valid file name") from None
    is_document = type_of(path) or path.suffix.lower() == ".csv"
    if not is_document or any(part.startswith(".") for part in path.relative_to(root).parts):
        raise SourceError("hidden, or not a document")
    return path


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def _inherited(root: Path) -> Rules:
    """The rules from above, up to the repository's top; none if they ignore the folder named."""
    rules: Rules = ()
    for folder in (root, *root.parents):
        rules = (_rules_in(folder) if folder != root else ()) + rules
        if (folder / ".git").exists():
            return () if _ignored(root, True, rules) else rules
    return ()


def _rules_in(folder: Path) -> Rules:
    try:
        lines = (folder / ".gitignore").read_text("utf-8-sig", "replace").splitlines()
    except OSError:
        return ()
    return ((folder, GitIgnoreSpec.from_lines(filter(_is_pattern, lines))),)


def _is_pattern(line: str) -> bool:
    """git passes over a malformed line, where pathspec would refuse the whole file."""
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True


def _ignored(path: Path, is_folder: bool, rules: Rules) -> bool:
    for folder, spec in reversed(rules):
        verdict = spec.check_file(path.relative_to(folder).as_posix() + "/" * is_folder).include
        if verdict is not None:
            return verdict
    return False
