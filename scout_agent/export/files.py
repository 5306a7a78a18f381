"""The table of formats, and writing a report to a file in one of them."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, get_args

from scout_agent.errors import UsageError
from scout_agent.export import targets
from scout_agent.export.captions import Citations
from scout_agent.export.privacy import titled, without_paths
from scout_agent.journal.state import AgentState
from scout_agent.report.report import Report


class ExportFormat(NamedTuple):
    module: str  # in this package, with a function `to_bytes(state)`; loaded on first use
    name: str
    about: str
    citations: str = ""  # its default, if it has the choice; `to_bytes` then takes that too


# By suffix.
FORMATS = {
    "md": ExportFormat("markdown", "Markdown", "with a list of sources", "brief"),
    "html": ExportFormat("html", "Web page", "one file, with the quotes", "full"),
    "pdf": ExportFormat("pdf", "PDF", "with linked citations", "brief"),
    "docx": ExportFormat("word", "Word", "with marks and sources", "brief"),
    "bib": ExportFormat("bibtex", "BibTeX", "the sources alone"),
    "json": ExportFormat("data", "JSON", "claims and their quotes", "brief"),
    "csv": ExportFormat("csv", "CSV", "a table's values"),
    "xlsx": ExportFormat("xlsx", "Excel", "a table, with its quotes"),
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


def check_format(format: str, citations: str = "") -> None:
    if format not in FORMATS:
        raise UsageError(f"There is no format {format!r}.", CHOICES)
    if citations not in ("", *get_args(Citations)):
        raise UsageError(f"--citations cannot be {citations!r}.", "Choose brief, full or none.")
    if citations and not FORMATS[format].citations:
        raise UsageError(f"--citations does not apply to {FORMATS[format].name}.", "Leave it out.")


def check_target(target: Path, docs: Iterable[str | Path] = ()) -> None:
    """Refuse a file that cannot be written, or that is one of the `--docs` documents."""
    targets.check_writable(target)
    targets.check_not_among(target, docs)


def export(
    state: AgentState,
    format: str,
    target: Path | None = None,
    *,
    citations: str = "",
    title: str = "",
) -> Path:
    """Write to the file `target`, or under a new name in that folder or the working one."""
    target = target or Path()
    with targets.writing(target):
        if target.is_dir():
            return export_into(state, format, target, citations=citations, title=title)
        targets.check_not_read(target, state.sources.values())
        content = to_bytes(state, format, citations=citations, title=title)
        target.parent.mkdir(parents=True, exist_ok=True)
        check_target(target, state.request.inputs)
        targets.write(target, content)
    return target


def export_into(
    state: AgentState, format: str, folder: Path, *, citations: str = "", title: str = ""
) -> Path:
    """Write under a name made from the goal, which overwrites nothing."""
    content = to_bytes(state, format, citations=citations, title=title)
    with targets.writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        stem = targets.stem(without_paths(state), state.id)
        return targets.create(folder, stem, format, content)


def export_report(report: Report, target: Path) -> Path:
    """Write a report that no mission made, such as an audit, with each statement's verdict."""
    return export(AgentState(report=report, status="done"), format_of(target), target)


def to_bytes(state: AgentState, format: str, *, citations: str = "", title: str = "") -> bytes:
    check_format(format, citations)
    writer = import_module(f"{__package__}.{FORMATS[format].module}")
    state = without_paths(titled(state, title))
    citations = citations or FORMATS[format].citations
    content: bytes = writer.to_bytes(state, citations) if citations else writer.to_bytes(state)
    return content
