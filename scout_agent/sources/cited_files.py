"""The local file that a report cites, if the report may open it."""

from itertools import islice
from pathlib import Path

from scout_agent.errors import SourceError
from scout_agent.sources.folders import SECRET, path_of, walk
from scout_agent.sources.formats.names import is_document, is_secret

MOST_NAMESAKES_SOUGHT = 10_000  # files looked at for one that a report cites by name alone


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
            path = _only_namesake(named.name, root)
    except (OSError, ValueError, RuntimeError):
        raise SourceError("not a valid file name") from None
    _refuse_private(path.relative_to(root))
    return path


def _refuse_private(relative: Path) -> None:
    if is_secret(relative.name):
        raise SourceError(SECRET)
    if not is_document(relative.name) or any(part.startswith(".") for part in relative.parts):
        raise SourceError("hidden, or not a document")


def _only_namesake(name: str, root: Path) -> Path:
    found = list(islice(walk(root), MOST_NAMESAKES_SOUGHT))
    alike = [path for path in found if isinstance(path, Path) and path.name == name]
    if len(alike) > 1:
        raise SourceError("several files in the report's folder have this name")
    if alike:
        return alike[0]
    if len(found) == MOST_NAMESAKES_SOUGHT:
        raise SourceError(f"not among the first {len(found):,} files in the report's folder")
    raise SourceError("not in the report's folder, which is all that may be read")
