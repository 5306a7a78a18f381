"""The marks in a report, `[3]`, `†` and `‡`, and what each opens onto."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Self

from scout_agent.export.captions import SYMBOLS
from scout_agent.journal.files import MissionFolder
from scout_agent.journal.state import AgentState
from scout_agent.report.backing import as_one, best_first, drawn_on, under_one_mark
from scout_agent.report.blocks import Chart, Citation, Drawn, Heading, Prose, Statement, Table
from scout_agent.report.evidence import Input, Quote, Source
from scout_tui.look import verdict_sign


@dataclass(frozen=True)
class Records:
    """The sources and stored texts that a report's citations point into."""

    sources: Mapping[int, Source] = field(default_factory=dict)
    text_of: Callable[[int], str | None] = lambda source: None

    @classmethod
    def of(cls, state: AgentState, folder: MissionFolder) -> Self:
        listed = {source.id: source for source in state.report.sources} if state.report else {}
        return cls(listed | state.sources, cache(folder.source_text))


@dataclass(frozen=True, eq=False)
class Mark:
    statement: Statement  # with only the citations that this mark opens
    records: Records
    covers: tuple[Statement, ...] = ()  # those on the page that it stands for; it follows the last
    data: Table | None = None  # of a chart

    @property
    def citations(self) -> tuple[Citation, ...]:
        return self.statement.citations

    @property
    def label(self) -> str:
        if self.citations:
            return "".join(f"[{citation.n or '·'}]" for citation in self.citations)
        if self.statement.calculations and self.statement.kind == "fact":
            return "[=]"
        return SYMBOLS.get(self.statement.kind, f"[{verdict_sign(self.statement.verdict)[0]}]")

    @property
    def quotes(self) -> list[Quote]:
        """Its own, the one that best backs it first."""
        return best_first(replace(self.statement, premises=()))

    @property
    def source(self) -> Source | None:
        return self.records.sources[self.quotes[0].source] if self.quotes else None

    def number_of(self, quote: Quote) -> int:
        facts = (self.statement, *self.statement.premises)
        return next((c.n for fact in facts for c in fact.citations if c.source == quote.source), 0)

    @property
    def is_retracted(self) -> bool:
        """Whether it rests on a paper that was retracted."""
        cited = (self.records.sources.get(quote.source) for quote in self.statement.quotes)
        return any(source and "retracted" in source.metadata.caveats for source in cited)

    @property
    def quoted_inputs(self) -> dict[Input, "Mark"]:
        marks = {}
        for calculation in self.statement.calculations:
            for given in calculation.inputs:
                if quote := given.quote:
                    cited = Citation(quote.source, (quote,), n=self.number_of(quote))
                    fact = Statement(f"{given.name}: {given.value}", (cited,))
                    marks[given] = Mark(replace(fact, verdict=self.statement.verdict), self.records)
        return marks

    @property
    def premises(self) -> list["Mark"]:
        return [Mark(drawn_on(p, self.statement), self.records) for p in self.statement.premises]

    @property
    def grounds(self) -> list["Mark"]:
        """What it rests on, as its card numbers them."""
        return [*self.quoted_inputs.values(), *self.premises]


def marks_of(block: Drawn, records: Records) -> Iterator[Mark]:
    match block:
        case Heading():
            return
        case Chart(title, _, table):
            yield Mark(_all_values(block), records, (title,), table)
        case Prose(statements):
            for run in under_one_mark(statements):
                if len(run) > 1:
                    yield Mark(as_one(run), records, tuple(run))
                else:
                    yield from _each(run, records)
        case _:
            yield from _each(block.statements, records)


def _each(statements: Sequence[Statement], records: Records) -> Iterator[Mark]:
    """A mark for each citation, but one for a calculation, which draws on them all at once."""
    for statement in statements:
        if statement.citations and not statement.calculations:
            for citation in statement.citations:
                yield Mark(replace(statement, citations=(citation,)), records, (statement,))
        elif statement.citations or (statement.verdict and statement.kind not in ("label", "code")):
            yield Mark(statement, records, (statement,))


def _all_values(chart: Chart) -> Statement:
    cited: dict[int, Citation] = {}
    for citation in (citation for cell in chart.statements for citation in cell.citations):
        earlier = cited.get(citation.source, citation).quotes
        cited[citation.source] = replace(citation, quotes=(*earlier, *citation.quotes))
    verdicts = (cell.verdict for cell in chart.statements if cell.quotes)
    return Statement(
        " ".join(cell.text for cell in chart.statements),
        tuple(sorted(cited.values(), key=lambda citation: citation.n)),
        next((verdict for verdict in verdicts if verdict != "supported"), "supported"),
        calculations=tuple(sum_ for cell in chart.statements for sum_ in cell.calculations),
    )
