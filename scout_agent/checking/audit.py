"""What `verify` found in someone's report: as claims, as a summary, as JSON and as a report."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from scout_agent.report.blocks import Block, Prose, Section, Statement, label, statements_in
from scout_agent.report.evidence import Source
from scout_agent.report.report import Report, assemble
from scout_agent.report.verdicts import VERDICTS, Verdict
from scout_agent.text.wording import count

MATCHED = (
    "Matched is no pass: figures, names and wording were found, but nothing judged the meaning."
)


@dataclass(frozen=True)
class Evidence:
    url: str
    quote: str
    page: int | None = None
    archived: str = ""  # the date of the Internet Archive's copy, if the link is dead


@dataclass(frozen=True)
class DeadLink:
    url: str
    error: str


@dataclass(frozen=True)
class Claim:
    id: str
    text: str
    verdict: Verdict
    score: float
    evidence: tuple[Evidence, ...]  # the best found, even where it falls short
    reason: str
    line: int
    dead_links: tuple[DeadLink, ...]


@dataclass(frozen=True)
class Audit:
    title: str
    sections: tuple[Section, ...]  # the report as it was given, each statement with its verdict
    sources: dict[int, Source]
    texts: dict[int, str]  # of each source, by its id
    lines: dict[str, int]  # where each statement stands, by its id
    unread: dict[str, tuple[DeadLink, ...]]  # what each statement cites that could not be read
    notices: tuple[str, ...] = ()
    keeps_lines: bool = True  # False where lines are those of a conversion, not of the file

    @cached_property
    def claims(self) -> list[Claim]:
        return [self._claim(s) for s in statements_in(self.sections) if s.kind == "fact"]

    @cached_property
    def reasoning(self) -> list[Claim]:
        """Advice and conclusions, which are not counted among the facts."""
        return [self._claim(s) for s in statements_in(self.sections) if s.kind == "reasoning"]

    @property
    def dead_links(self) -> list[DeadLink]:
        links = (link for claim in self.claims + self.reasoning for link in claim.dead_links)
        return list(dict.fromkeys(links))

    @property
    def summary(self) -> list[str]:
        lines = [_tally(self.claims, "fact")]
        if self.reasoning:
            lines.append(_tally(self.reasoning, "statement", " of advice or reasoning"))
        if any(claim.verdict == "matched" for claim in self.claims):
            lines.append(MATCHED)
        return [*lines, *self.notices]

    @cached_property
    def report(self) -> Report:
        """The summary and the faults, then the report as it was given."""
        findings = Section("audit", label("Audit"), tuple(self._findings()))
        sections = list(self.sections)
        if sections and not sections[0].heading.text:
            sections[0] = replace(sections[0], heading=label("The report"))
        return assemble(self.title, [findings, *sections], self.sources)

    def _claim(self, statement: Statement) -> Claim:
        evidence = []
        for quote in statement.quotes:
            source = self.sources[quote.source]
            evidence.append(Evidence(source.url, quote.text, quote.page, source.metadata.archived))
        return Claim(
            statement.id,
            statement.in_context,
            statement.verdict or "unchecked",
            statement.score,
            tuple(evidence),
            statement.reason,
            self.lines[statement.id],
            self.unread.get(statement.id, ()),
        )

    def _findings(self) -> Iterator[Block]:
        yield from (Prose((label(line),)) for line in self.summary)
        faults = [claim for claim in self.claims + self.reasoning if claim.verdict == "unsupported"]
        unchecked = [claim for claim in self.claims if claim.verdict == "unchecked"]
        lists = {
            "Unsupported": _by_reason(faults),
            "Unchecked": _by_reason(unchecked),
            "Dead links": [_item(f"{link.url}: {link.error}") for link in self.dead_links],
        }
        for number, (heading, items) in enumerate(lists.items(), 1):
            if items:
                yield Section(f"audit.{number}", label(heading), tuple(items))


def to_data(audit: Audit) -> dict[str, Any]:
    """What `scout verify --json` prints."""

    def data(claims: list[Claim]) -> list[dict[str, Any]]:
        return [asdict(claim) | {"score": round(claim.score, 3)} for claim in claims]

    counts = Counter(claim.verdict for claim in audit.claims)
    return {
        "summary": {verdict: counts[verdict] for verdict in VERDICTS},
        "claims": data(audit.claims),
        "reasoning": data(audit.reasoning),
        "dead_links": [asdict(link) for link in audit.dead_links],
        "notices": [{"text": text} for text in audit.notices],
    }


def _tally(claims: Sequence[Claim], noun: str, of: str = "") -> str:
    counts = Counter(claim.verdict for claim in claims)
    # The passes are always given, so that none is assumed.
    shown = [verdict for verdict in VERDICTS if counts[verdict] or verdict == "supported"]
    parts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in shown)
    return f"{count(len(claims), noun)}{of}: {parts}."


def _by_reason(claims: Sequence[Claim]) -> list[Prose]:
    texts = defaultdict[str, list[str]](list)
    for claim in claims:
        texts[claim.reason].append(claim.text)
    items = []
    for reason, alike in texts.items():
        if len(alike) == 1:
            items.append(_item(f"“{alike[0]}” ({reason})"))
        else:
            items.append(_item(f"{count(len(alike), 'statement')} ({reason}):"))
            items += [_item(f"“{text}”", depth=1) for text in alike]
    return items


def _item(text: str, depth: int = 0) -> Prose:
    return Prose((label(text),), "bullet", depth)
