"""Writes a report, or a site of reports, to files that are fit to hand on."""

import json
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from urllib.parse import quote

from scout_agent.errors import ScoutError, StorageError, UsageError
from scout_agent.export.data import to_data
from scout_agent.export.layout import day, lay_out
from scout_agent.export.markdown import to_markdown
from scout_agent.journal.state import AgentState
from scout_agent.report.report import Report

FORMATS = ("md", "html", "pdf", "json")
NAME_BYTES = 80
INDEX = "index.html"
OURS = b'<meta name="generator" content="Scout">'


def format_of(file: Path) -> str:
    """By its suffix; Markdown, unless the name promises something else."""
    suffix = file.suffix.lower()
    if suffix in (".doc", ".docx", ".epub", ".odt", ".rtf"):
        raise UsageError(
            f"Scout cannot write {suffix} files.", f"Choose from {', '.join(FORMATS)}."
        )
    return suffix[1:] if suffix[1:] in FORMATS else "md"


def export(state: AgentState, format: str, target: Path | None = None) -> Path:
    """Write to the file `target`, or under a new name in that folder or the working one."""
    target = target or Path()
    with _writing(target):
        if target.is_dir():
            return export_into(state, format, target)
        content = to_bytes(state, format)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)
    return target


def export_into(state: AgentState, format: str, folder: Path) -> Path:
    content = to_bytes(state, format)
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        return _create(folder, _stem(state), format, content)


def to_bytes(state: AgentState, format: str) -> bytes:
    if format not in FORMATS:
        raise UsageError(f"There is no format {format!r}.", f"Choose from {', '.join(FORMATS)}.")
    state, report = _without_paths(state)
    if format == "pdf":
        from scout_agent.export.pdf import to_pdf

        return to_pdf(lay_out(state, report))
    if format == "html":
        from scout_agent.export.html import to_html

        return to_html(lay_out(state, report)).encode()
    if format == "json":
        return f"{json.dumps(to_data(state), ensure_ascii=False, indent=2)}\n".encode()
    return to_markdown(report).encode()


def export_site(states: Iterable[AgentState], folder: Path) -> int:
    """A page for each mission and an index, in place of an earlier site; returns how many."""
    from scout_agent.export.html import to_html, to_index

    entries = []
    with _writing(folder):
        index, pages = folder / INDEX, folder / "reports"
        if index.exists() and not _is_ours(index):
            raise UsageError(f"{index} was not made by Scout.", "Choose another folder.")
        pages.mkdir(parents=True, exist_ok=True)
        earlier = {page for page in pages.glob("*.html") if _is_ours(page, in_site=True)}
        for state, report in map(_without_paths, states):
            layout = lay_out(state, report)
            content = to_html(layout, home=f"../{INDEX}").encode()
            # An address stays the same from one export to the next.
            if (page := pages / f"{_stem(state)}.html") in earlier:
                page.write_bytes(content)
                earlier.remove(page)
            else:
                page = _create(pages, _stem(state), "html", content)
            link = quote(page.relative_to(folder).as_posix())
            facts = [day(state.started), *layout["facts"]]
            entries.append({"link": link, "title": report.title, "facts": facts})
        index.write_bytes(to_index(entries).encode())
        # What was forgotten since, or is now left out, must not stay published.
        for page in earlier:
            page.unlink()
    return len(entries)


def _is_ours(page: Path, in_site: bool = False) -> bool:
    content = page.read_bytes()
    return OURS in content and (not in_site or f'href="../{INDEX}"'.encode() in content)


def _stem(state: AgentState) -> str:
    """The goal's words in any script, then the id, which also keeps off names such as CON."""
    goal = _without_paths(state)[0].request.goal.lower()
    words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in goal).split()
    short = "-".join(words).encode()[:NAME_BYTES].decode(errors="ignore").strip("-")
    return f"{short or 'report'}-{state.id[:6]}"


def _create(folder: Path, stem: str, suffix: str, content: bytes) -> Path:
    attempts = count(1)
    while True:
        attempt = next(attempts)
        path = folder / f"{stem}{f'-{attempt}' * (attempt > 1)}.{suffix}"
        try:
            with path.open("xb") as file:
                file.write(content)
        except FileExistsError:
            continue
        except OSError:
            path.unlink(missing_ok=True)
            raise
        return path


@contextmanager
def _writing(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"Cannot write {target}: {error.strerror}.") from None


def _without_paths(state: AgentState) -> tuple[AgentState, Report]:
    """The mission and its report, with local documents known by their names alone."""
    if not (report := state.report):
        hint = f'"scout show {state.id}" says why.'
        raise ScoutError(f"Mission {state.id} has no report.", hint)
    paths = sorted((Path(doc) for doc in state.request.docs), key=lambda path: -len(path.parts))

    def bare(text: str) -> str:
        for path in paths:
            if path.is_absolute() and path.name:
                text = text.replace(path.as_uri(), path.name).replace(str(path), path.name)
        return text

    def named(url: str) -> str:
        return f"file:{url.rpartition('/')[2]}" if url.startswith("file:") else url

    report = replace(
        report,
        title=bare(report.title),
        notice=bare(report.notice),
        sources=tuple(replace(s, url=named(s.url), title=bare(s.title)) for s in report.sources),
        changes=tuple(replace(change, url=named(change.url)) for change in report.changes),
    )
    brief = replace(state.request, goal=bare(state.request.goal))
    # A local server's model is often named by the path of its file.
    model = state.model.replace("\\", "/").rpartition("/")[2]
    state = replace(state, request=brief, model=model, reason=bare(state.reason), report=report)
    return state, report
