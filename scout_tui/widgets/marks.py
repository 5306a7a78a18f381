"""The marks in a report, `[3]` and `†`, and what each opens onto."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Self

from scout_agent.journal.files import MissionFolder
from scout_agent.journal.state import AgentState
from scout_agent.report.blocks import Citation, Statement
from scout_agent.report.evidence import Note, Source
from scout_tui.look import verdict_sign


@dataclass(frozen=True)
class Records:
    """The sources, notes and stored texts that a report's citations point into."""

    sources: Mapping[int, Source] = field(default_factory=dict)
    notes: Mapping[int, Note] = field(default_factory=dict)
    text_of: Callable[[int], str | None] = lambda source: None

    @classmethod
    def of(cls, state: AgentState, folder: MissionFolder) -> Self:
        listed = {source.id: source for source in state.report.sources} if state.report else {}
        return cls(listed | state.sources, state.notes, cache(folder.source_text))


@dataclass(frozen=True, eq=False)
class Mark:
    """A statement, and those of its citations that are shown together."""

    statement: Statement
    citations: tuple[Citation, ...]
    records: Records

    @classmethod
    def whole(cls, statement: Statement, records: Records) -> Self:
        return cls(statement, statement.citations, records)

    @property
    def label(self) -> str:
        if self.citations:
            return "".join(f"[{citation.n or '·'}]" for citation in self.citations)
        if self.statement.kind == "reasoning":
            return "†"
        return f"[{verdict_sign(self.statement.verdict)[0]}]"

    @property
    def source(self) -> Source | None:
        return self.records.sources[self.citations[0].source] if self.citations else None

    @property
    def is_retracted(self) -> bool:
        """Whether it rests on a paper that was retracted."""
        cited = (self.records.sources.get(citation.source) for citation in self.citations)
        own = any(source and "retracted" in source.metadata.caveats for source in cited)
        return own or any(premise.is_retracted for premise in self.premises)

    @property
    def premises(self) -> list["Mark"]:
        return [Mark.whole(premise, self.records) for premise in self.statement.premises]


def marks_of(statement: Statement, records: Records) -> list[Mark]:
    """One for each citation. Reasoning has one, and so has a checked fact that cites nothing."""
    if statement.citations:
        return [Mark(statement, (citation,), records) for citation in statement.citations]
    if statement.kind == "reasoning" or (statement.kind == "fact" and statement.verdict):
        return [Mark.whole(statement, records)]
    return []
