"""Keeps the paths of this machine out of a file that is handed on."""

import re
from dataclasses import replace
from pathlib import Path

from scout_agent.errors import ScoutError
from scout_agent.journal.state import AgentState
from scout_agent.report.evidence import Source
from scout_agent.report.report import Report

FOLDERS = re.compile(r"(?<![\w:/.])(?:file://|~|[A-Za-z]:)?[/\\](?:[^/\\\"\n]+[/\\])+")


def report_of(state: AgentState) -> Report:
    if not state.report:
        hint = f'"scout show {state.id}" says why.'
        raise ScoutError(f"Mission {state.id} has no report.", hint)
    return state.report


def titled(state: AgentState, title: str) -> AgentState:
    """With the user's own title, if they gave one."""
    if not title.strip():
        return state
    return replace(state, report=replace(report_of(state), title=" ".join(title.split())))


def without_paths(state: AgentState) -> AgentState:
    """The mission and its report, with local documents known by their names alone."""
    report = report_of(state)
    paths = [path for path in map(Path, state.request.docs) if path.is_absolute() and path.name]
    paths.sort(key=lambda path: len(path.parts), reverse=True)

    def bare(text: str) -> str:
        for path in paths:
            text = text.replace(path.as_uri(), path.name).replace(str(path), path.name)
        return text

    def named(source: Source) -> Source:
        # A tool's result is often titled by the path that the tool was given.
        title = FOLDERS.sub("", source.title) if source.url.startswith("mcp:") else source.title
        return replace(source, url=_file_name(source.url), title=bare(title))

    report = replace(
        report,
        title=bare(report.title),
        notice=bare(report.notice),
        sources=tuple(map(named, report.sources)),
        changes=tuple(replace(change, url=_file_name(change.url)) for change in report.changes),
    )
    return replace(
        state,
        report=report,
        request=replace(state.request, goal=bare(state.request.goal)),
        reason=bare(state.reason),
        notices=[replace(notice, text=bare(notice.text)) for notice in state.notices],
        # A local server's model is often named by the path of its file.
        model=state.model.replace("\\", "/").rpartition("/")[2],
    )


def _file_name(url: str) -> str:
    """A file's address without its folders, and a tool's without its arguments."""
    if server := re.match("mcp:/*[^/?#]*", url):
        return server[0]
    return f"file:{url.rpartition('/')[2]}" if url.startswith("file:") else url
