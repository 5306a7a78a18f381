"""The one report structure that every screen and export is drawn from."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Literal

from scout_agent.report.blocks import (
    Chart,
    Code,
    Drawn,
    Removed,
    Section,
    Statement,
    flatten,
    statements_in,
)
from scout_agent.report.evidence import Source


@dataclass(frozen=True)
class Change:
    """What a refresh found for one claim."""

    kind: Literal["changed", "new", "unbacked", "unchecked", "unchanged"]
    claim: str
    url: str
    old_quote: str = ""
    new_quote: str = ""
    old_figure: str = ""
    new_figure: str = ""


@dataclass(frozen=True)
class Report:
    title: str
    sections: tuple[Section, ...]
    sources: tuple[Source, ...]  # `[n]` is sources[n - 1]
    mode: Literal["model", "digest"] = "model"
    notice: str = ""  # shown under the title: why it is a digest, or what is missing
    removed: tuple[Removed, ...] = ()
    missing: str = ""  # why it is partial; the notice says this too
    changes: tuple[Change, ...] = ()
    change_sections: int = 0  # how many of the first sections tell of those changes
    language: str = ""  # a BCP 47 tag, where known

    @property
    def changed(self) -> bool:
        return any(change.kind in ("changed", "new", "unbacked") for change in self.changes)

    @property
    def body(self) -> tuple[Section, ...]:
        """Its sections without a refresh's account of what changed."""
        return self.sections[self.change_sections :]

    @property
    def blocks(self) -> list[Drawn]:
        return list(flatten(self.sections))

    @property
    def claims(self) -> list[Statement]:
        """Its facts in order, then the quotes that only serve as premises."""
        facts = [s for s in statements_in(self.sections) if s.kind == "fact"]
        premises = [premise for s in self.reasoning for premise in s.premises]
        stated = {fact.id for fact in facts}
        return facts + list({p.id: p for p in premises if p.id not in stated}.values())

    @property
    def reasoning(self) -> list[Statement]:
        return [s for s in statements_in(self.sections) if s.kind == "reasoning"]

    @property
    def unconfirmed(self) -> list[Statement]:
        return [s for s in statements_in(self.sections) if s.kind == "unconfirmed"]

    @property
    def charts(self) -> list[Chart]:
        return [block for block in self.blocks if isinstance(block, Chart)]

    @property
    def code(self) -> list[Code]:
        return [block for block in self.blocks if isinstance(block, Code)]


def plain_text(report: Report) -> str:
    """The report's words without marks, a line for each statement, as a search reads them."""
    return "\n".join(s.text for s in statements_in(report.sections) if s.text)


def assemble(
    title: str,
    sections: Iterable[Section],
    sources: Mapping[int, Source],
    earlier: Sequence[Source] = (),
) -> Report:
    """Number the sources, name the statements, and tie reasoning to the facts that it rests on.

    Sources that an earlier version listed keep their order; the rest follow by first use.
    """
    sections = tuple(sections)
    used = dict.fromkeys(quote.source for s in statements_in(sections) for quote in s.quotes)
    order = dict.fromkeys([*(source.id for source in earlier if source.id in used), *used])
    numbers = {source: n for n, source in enumerate(order, 1)}
    tellings = Counter[str]()

    def addressed(statement: Statement) -> list[Statement]:
        name = _name(statement)
        tellings[name] += 1
        if tellings[name] > 1:
            name = f"{name}-{tellings[name]}"
        return [replace(_numbered(statement, numbers), id=name)]

    sections = tuple(filter(None, (section.revised(addressed) for section in sections)))
    facts = [s for s in statements_in(sections) if s.kind == "fact"]

    def grounded(statement: Statement) -> list[Statement]:
        premises = (_as_stated(premise, facts, numbers) for premise in statement.premises)
        return [replace(statement, premises=tuple(dict.fromkeys(premises)))]

    sections = tuple(filter(None, (section.revised(grounded) for section in sections)))
    return Report(title, sections, tuple(sources[source] for source in numbers))


def _name(statement: Statement) -> str:
    return sha256(statement.in_context.encode(errors="replace")).hexdigest()[:8]


def _numbered(statement: Statement, numbers: Mapping[int, int]) -> Statement:
    cited = [replace(citation, n=numbers[citation.source]) for citation in statement.citations]
    return replace(statement, citations=tuple(sorted(cited, key=lambda citation: citation.n)))


def _as_stated(premise: Statement, facts: list[Statement], numbers: Mapping[int, int]) -> Statement:
    """The report's own sentence for a premise, if it has one; else the quote speaks for itself."""
    wanted = set(premise.quotes)
    for fact in facts:
        is_cell = bool(fact.row or fact.column)  # "No" says nothing away from its table
        if set(fact.quotes) == wanted and not is_cell:
            return fact
    return replace(_numbered(premise, numbers), id=f"q{_name(premise)}")
