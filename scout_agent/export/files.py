"""The table of formats, and writing a report to a file in one of them."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from scout_agent.errors import UsageError
from scout_agent.export import targets
from scout_agent.export.privacy import without_paths
from scout_agent.journal.state import AgentState
from scout_agent.report.report import Report


class Format(NamedTuple):
    module: str  # in this package, with a function `to_bytes(state)`; loaded on first use
    name: str
    about: str


# By suffix.
FORMATS = {
    "md": Format("markdown", "Markdown", "with a list of sources"),
    "html": Format("html", "Web page", "one file, with the quotes"),
    "pdf": Format("pdf", "PDF", "with linked citations"),
    "docx": Format("word", "Word", "with the quotes in footnotes"),
    "bib": Format("bibtex", "BibTeX", "the sources alone"),
    "json": Format("data", "JSON", "claims and their quotes"),
    "csv": Format("csv", "CSV", "a table's values"),
    "xlsx": Format("xlsx", "Excel", "a table, with its quotes"),
}
OTHER_SUFFIXES = {"": "md", "markdown": "md", "txt": "md", "htm": "html"}
CHOICES = f"Choose from {', '.join(FORMATS)}."


def format_of(file: Path) -> str:
    """The format that a file's name asks for."""
    suffix = file.suffix.lower().removeprefix(".")
    format = OTHER_SUFFIXES.get(suffix, suffix)
    if format not in FORMATS:
        raise UsageError(f"Scout cannot write .{suffix} files.", CHOICES)
    return format


def check_format(format: str) -> None:
    if format not in FORMATS:
        raise UsageError(f"There is no format {format!r}.", CHOICES)


def check_target(target: Path, docs: Iterable[str | Path] = ()) -> None:
    """Refuse a file that cannot be written, or that is one of the `--docs` documents."""
    targets.check_writable(target)
    targets.check_not_among(target, docs)


def export(state: AgentState, format: str, target: Path | None = None) -> Path:
    """Write to the file `target`, or under a new name in that folder or the working one."""
    target = target or Path()
    with targets.writing(target):
        if target.is_dir():
            return export_into(state, format, target)
        targets.check_not_read(target, state.sources.values())
        content = to_bytes(state, format)
        target.parent.mkdir(parents=True, exist_ok=True)
        check_target(target, state.request.inputs)
        targets.write(target, content)
    return target


def export_into(state: AgentState, format: str, folder: Path) -> Path:
    """Write under a name made from the goal, which overwrites nothing."""
    content = to_bytes(state, format)
    with targets.writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        stem = targets.stem(without_paths(state), state.id)
        return targets.create(folder, stem, format, content)


def export_report(report: Report, target: Path) -> Path:
    """Write a report that no mission made, such as an audit, with each statement's verdict."""
    return export(AgentState(report=report, status="done"), format_of(target), target)


def to_bytes(state: AgentState, format: str) -> bytes:
    check_format(format)
    writer = import_module(f"{__package__}.{FORMATS[format].module}")
    content: bytes = writer.to_bytes(without_paths(state))
    return content
