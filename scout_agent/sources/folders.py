"""Which files under a path are documents."""

import os
from collections.abc import Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

CONTENT_TYPES = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), "text/markdown"),
    **dict.fromkeys((".txt", ".text", ".rst"), "text/plain"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "text/html"),
    ".pdf": "application/pdf",
}
Rules = tuple[tuple[Path, GitIgnoreSpec], ...]


def documents_under(root: Path) -> Iterator[Path]:
    """Nothing hidden, ignored by git, or reached by a link; a file named outright is taken."""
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


def type_of(path: Path) -> str:
    return CONTENT_TYPES.get(path.suffix.lower(), "")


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
    return ((folder, GitIgnoreSpec.from_lines(lines)),)


def _ignored(path: Path, is_folder: bool, rules: Rules) -> bool:
    for folder, spec in reversed(rules):
        verdict = spec.check_file(path.relative_to(folder).as_posix() + "/" * is_folder).include
        if verdict is not None:
            return verdict
    return False
