"""Which local files are documents, and reading one."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from pathspec import GitIgnoreSpec

from scout_agent.data.files import is_data
from scout_agent.errors import SourceError
from scout_agent.sources.archives import is_archive, member_bytes, member_size, members, on_disk
from scout_agent.sources.formats.document import Document, NotADocument
from scout_agent.sources.formats.extract import LARGEST_FILE, extract
from scout_agent.sources.formats.names import is_document, is_secret

SECONDS_TO_READ = 60
SECRET = "may hold keys or passwords"
Rules = tuple[tuple[Path, GitIgnoreSpec], ...]


class Skipped(NamedTuple):
    path: Path
    cause: str
    is_loss: bool = False  # it may hold text that the user meant to be read


def root_of(given: str) -> Path:
    """The file or folder that a `--docs` path names, links followed."""
    return Path(os.path.realpath(Path(given).expanduser()))


def walk(root: Path) -> Iterator[Path | Skipped]:
    """Each document or data file under `root`, and each file or folder that is passed over.

    A file that is named outright is taken even if it is hidden or ignored, but never a secret.
    """
    if not root.is_dir():
        yield from [Skipped(root, SECRET)] if is_secret(root.name) else _unpacked(root)
        return
    pending = [(root, _inherited(root))]
    while pending:
        folder, rules = pending.pop()
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            yield Skipped(folder, cause_of(error), is_loss=True)
            continue
        rules += _rules_in(folder)
        for entry in entries:
            path = folder / entry.name
            if cause := _why_skipped(entry, root, rules):
                yield Skipped(path, cause)
            elif entry.is_dir():
                pending.append((path, rules))
            else:
                yield from _unpacked(path)


def _unpacked(file: Path) -> list[Path | Skipped]:
    if not is_archive(file.name):
        return [file]
    try:
        return [_member(path, file) for path in members(file)]
    except SourceError as error:
        return [Skipped(file, str(error), is_loss=True)]
    except OSError as error:
        return [Skipped(file, cause_of(error), is_loss=True)]


def _member(path: Path, archive: Path) -> Path | Skipped:
    if is_secret(path.name):
        return Skipped(path, SECRET)
    if any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(archive).parts):
        return Skipped(path, "hidden")
    if is_archive(path.name):
        return Skipped(path, "an archive inside an archive", is_loss=True)
    return path if _is_wanted(path.name) else Skipped(path, str(NotADocument()))


def _is_wanted(name: str) -> bool:
    return is_document(name) or is_data(name) or is_archive(name)


def _why_skipped(entry: os.DirEntry[str], root: Path, rules: Rules) -> str:
    path, is_folder = Path(entry.path), entry.is_dir(follow_symlinks=False)
    if not is_folder and is_secret(entry.name):
        return SECRET
    if entry.name.startswith("."):
        return "hidden"
    if _ignored(path, is_folder, rules):
        return "ignored by git"
    # A Windows junction passes for a plain folder.
    if entry.is_symlink() or (is_folder and not path.resolve().is_relative_to(root)):
        return "a link, which is not followed"
    if entry.name.startswith("~$"):
        return "an editor's lock file"
    if is_folder or (entry.is_file() and _is_wanted(entry.name)):
        return ""
    return str(NotADocument())


def read_file(path: Path) -> Document:
    if is_secret(path.name):
        raise NotADocument(SECRET)
    return extract(bytes_of(path), "", path.absolute().as_uri())


def bytes_of(path: Path) -> bytes:
    try:
        if not on_disk(path).is_file():
            raise SourceError("not a file" if path.exists() else "no such file")
        if size_of(path) > LARGEST_FILE:
            raise SourceError(f"larger than {LARGEST_FILE // 10**6} MB")
        return path.read_bytes() if path.is_file() else member_bytes(path)
    except OSError as error:
        raise SourceError(cause_of(error)) from None


def size_of(path: Path) -> int:
    return path.stat().st_size if on_disk(path) == path else member_size(path)


def path_of(address: str) -> Path:
    """The file that a relative or `file:` address names."""
    try:
        parts = urlsplit(address)
        if parts.scheme in ("", "file") and parts.netloc in ("", "localhost"):
            return Path(url2pathname(parts.path.replace("%5C", "/")))
    except (OSError, ValueError):
        pass
    raise SourceError("not an http(s) address or a file")


def cause_of(error: OSError) -> str:
    return (error.strerror or "unreadable").lower()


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
