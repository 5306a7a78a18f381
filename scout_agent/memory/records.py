"""The records that both stores hold, one per mission or removal, and what they add up to."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cache
from hashlib import sha256
from typing import Any, Literal

from pydantic import TypeAdapter

from scout_agent.errors import StorageError
from scout_agent.journal.state import AgentState, Status
from scout_agent.report.evidence import Finding
from scout_agent.report.report import plain_text

FORMAT = 3
FINAL = 2**62  # the version of a forgotten mission, which no journal outgrows
WITHDRAWN = FINAL - 1  # the version that MongoDB keeps in place of a mission that became private
NAME = re.compile(r"[\w-]{1,64}", re.ASCII)
Kind = Literal["lesson", "finding", "domain"]


@dataclass(frozen=True)
class Summary:
    id: str
    goal: str
    status: Status
    score: float | None
    started: str
    seconds: float
    parent: str
    kind: str
    is_local: bool  # its thread has had a private source
    thread: str = ""  # the first mission of its thread, which may be itself
    title: str = ""  # of its report
    is_version: bool = False  # its report is a version of the thread's report, not an answer
    changed: bool | None = None  # whether a refresh found changes; None for anything else
    project: str = ""  # the folder whose SCOUT.md it followed


@dataclass(frozen=True)
class Lesson:
    id: str
    text: str
    count: int


@dataclass(frozen=True)
class Known:
    id: str
    finding: Finding
    mission: str


@dataclass(frozen=True)
class Domain:
    site: str
    score: float
    read: int
    failed: int
    cited: int


@dataclass(frozen=True)
class Outcome:
    """How many of one site's pages a mission read, failed to read, and cited."""

    site: str
    read: int
    failed: int
    cited: int


@dataclass(frozen=True)
class Removal:
    kind: Kind
    subject: str  # a lesson's text, a finding's id, or a site
    at: str


@dataclass(frozen=True)
class Record:
    """A higher version replaces a lower one. Without a summary, a record is a tombstone."""

    id: str
    version: int
    private: bool = False  # stays on this machine, and out of web-only missions
    summary: Summary | None = None
    lessons: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    outcomes: tuple[Outcome, ...] = ()
    removal: Removal | None = None
    text: str = ""  # the report's words, for searching
    format: int = FORMAT
    covers_turns: bool = False  # of a tombstone; those of earlier formats left later turns alive


def summary_of(state: AgentState) -> Summary:
    """A turn from format 1 knows only its parent; the library finds its thread."""
    request, report = state.request, state.report
    return Summary(
        id=state.id,
        goal=request.goal,
        status=state.status,
        score=state.score,
        started=state.started,
        seconds=state.usage.seconds,
        parent=request.parent,
        kind=request.kind,
        is_local=state.is_private,
        thread=state.thread,
        title=report.title if report else "",
        is_version=state.is_version,
        changed=report.changed if report and request.kind == "refresh" else None,
        project=request.project,
    )


def text_of(state: AgentState) -> str:
    return plain_text(state.report) if state.report else ""


def record_of(state: AgentState) -> Record:
    summary = summary_of(state)
    record = Record(state.id, state.events, state.is_private, summary, text=text_of(state))
    if not state.request.use_memory:
        return record
    # Reputation steers every web search, so a private mission has no say in it.
    outcomes = () if state.is_private else _outcomes(state)
    return replace(record, lessons=state.lessons, findings=state.findings, outcomes=outcomes)


def _outcomes(state: AgentState) -> tuple[Outcome, ...]:
    sites = {n: source.site for n, source in state.sources.items() if source.origin == "web"}
    if state.inherited:  # the turn that read them has counted them
        for source in state.inherited.sources:
            sites.pop(source.id, None)

    def by_site(sources: Iterable[int]) -> Counter[str]:
        return Counter(sites[n] for n in sources if n in sites)

    read, failed = by_site(state.read), by_site(state.unreadable)
    cited = by_site([source.id for source in state.report.sources] if state.report else [])
    return tuple(Outcome(s, read[s], failed[s], cited[s]) for s in sorted(read | failed))


def tombstone(id: str, private: bool) -> Record:
    return Record(id, FINAL, private, covers_turns=True)


def needs_journal(record: Record) -> bool:
    """To be upgraded. Format 2 added threads and the report; format 3 made a rows file private."""
    if not record.summary or record.format == FORMAT:
        return False
    return record.format == 1 or record.summary.kind != "research"


def upgrade(record: Record, state: AgentState | None) -> Record:
    """For both stores. `state` is that of its journal, if that is needed and can be read."""
    current = replace(record, format=FORMAT)
    if not (old := record.summary):
        return current
    if state:
        # Only the journal's lock tells that a mission was interrupted, and the record has that.
        summary = replace(summary_of(state), status=old.status)
        private = record.private or state.is_private
        return replace(current, private=private, summary=summary, text=text_of(state))
    if record.format > 1:
        return current
    is_version = old.kind != "ask" and old.status in ("done", "partial")
    summary = replace(old, thread=old.parent or old.id, is_version=is_version)
    return replace(current, summary=summary)


def fingerprint(*texts: str) -> str:
    return sha256("\n".join(texts).encode(errors="replace")).hexdigest()[:12]


@cache
def _adapter() -> TypeAdapter[Record]:
    return TypeAdapter(Record)


def to_json(record: Record) -> bytes:
    return json.dumps(asdict(record), ensure_ascii=False).encode(errors="replace")


def parse(fields: Any, name: str) -> Record:
    try:
        refuse_newer(fields["format"], name)
        record = _adapter().validate_python(fields)
        # The id becomes a file name, and another machine may have written it.
        if NAME.fullmatch(record.id):
            return record
    except (ValueError, KeyError, TypeError):
        pass
    raise StorageError(f"{name} is damaged.")


def refuse_newer(found: int, name: str) -> None:
    if found > FORMAT:
        message = f"{name} is in format {found}, and this Scout reads format {FORMAT}."
        raise StorageError(message, "Upgrade Scout.")
