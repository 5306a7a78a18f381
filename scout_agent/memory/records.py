"""The records that both stores hold, one per mission or removal, and what they add up to."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from typing import Any, Literal

from pydantic import TypeAdapter

from scout_agent.errors import StorageError
from scout_agent.journal.state import AgentState, Status
from scout_agent.report.evidence import Finding

FORMAT = 1
FINAL = 2**62  # the version of a forgotten mission, which no journal outgrows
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
    is_local: bool  # it read local documents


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
    format: int = FORMAT


def summary_of(state: AgentState) -> Summary:
    brief = state.request
    local = bool(brief.docs) or any(source.is_local for source in state.sources.values())
    when = state.started, state.usage.seconds
    return Summary(
        state.id, brief.goal, state.status, state.score, *when, brief.parent, brief.kind, local
    )


def record_of(state: AgentState) -> Record:
    summary = summary_of(state)
    if not state.request.use_memory:
        return Record(state.id, state.events, summary.is_local, summary)
    # Reputation steers every web search, so a mission on local documents has no say in it.
    outcomes = () if summary.is_local else _outcomes(state)
    taught = state.lessons, state.findings, outcomes
    return Record(state.id, state.events, summary.is_local, summary, *taught)


def _outcomes(state: AgentState) -> tuple[Outcome, ...]:
    in_report = [source.id for source in state.report.sources] if state.report else []
    sites = {n: source.site for n, source in state.sources.items() if source.origin == "web"}
    read, failed, cited = (
        Counter(sites[n] for n in numbers if n in sites)
        for numbers in (state.read, state.unreadable, in_report)
    )
    return tuple(Outcome(s, read[s], failed[s], cited[s]) for s in sorted(read | failed))


def fingerprint(*texts: str) -> str:
    return sha256("\n".join(texts).encode(errors="replace")).hexdigest()[:12]


@cache
def _adapter() -> TypeAdapter[Record]:
    return TypeAdapter(Record)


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
