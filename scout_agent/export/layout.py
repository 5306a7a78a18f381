"""From a mission's report to the elements that are drawn."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from scout_agent.export import captions, excerpts
from scout_agent.export import elements as el
from scout_agent.export.direction import Direction, direction_of
from scout_agent.export.highlighting import highlight
from scout_agent.export.markdown import link_to
from scout_agent.export.nesting import List, Nested, nest
from scout_agent.export.privacy import report_of
from scout_agent.export.targets import subject
from scout_agent.journal.state import AgentState
from scout_agent.report.blocks import Code, Heading, Prose, Statement, Table, runs
from scout_agent.report.evidence import Quote, Source
from scout_agent.report.labels import Labels, labels_for
from scout_agent.report.report import Report, plain_text
from scout_agent.report.verdicts import VERDICTS, Verdict

RTL_LANGUAGES = ("ar", "fa", "he", "ur")


def lay_out(state: AgentState) -> el.Layout:
    report, is_audit = report_of(state), not state.id
    language = captions.language_of(report)
    labels = labels_for(language)
    is_rtl = language.partition("-")[0] in RTL_LANGUAGES
    direction = "rtl" if is_rtl else direction_of(plain_text(report))
    builder = _Builder(report.sources, labels, direction, is_audit)
    blocks = builder.blocks(nest(report.blocks))
    goal = subject(state)
    return el.Layout(
        title=builder.text(report.title),
        goal=builder.text("" if goal in report.title else goal),
        notice=builder.text(report.notice),
        date=_day(state.started, labels),
        facts=list(_facts(state, report, labels)),
        language=language,
        direction=direction,
        labels=labels,
        is_audit=is_audit,
        verdicts=_tallies(report, labels),
        blocks=blocks,
        inferences=builder.inferences,
        sources_heading=labels.sources,
        sources=builder.references(),
    )


def _day(started: str, labels: Labels) -> str:
    if not started:
        return ""
    moment = datetime.fromisoformat(started).astimezone()
    return f"{moment.day} {moment:%B %Y}" if labels == Labels() else f"{moment:%Y-%m-%d}"


def _facts(state: AgentState, report: Report, labels: Labels) -> Iterator[str]:
    yield f"{labels.sources}: {len(report.sources)}"
    if state.request.kind == "refresh":
        yield labels.refreshed
        yield labels.changed if report.changed else labels.no_change.rstrip(".।。")
    elif state.request.parent and state.is_version:
        yield labels.revised
    if state.status != "done":
        yield labels.partial.rstrip(".।。")


def _tallies(report: Report, labels: Labels) -> list[el.Tally]:
    counts = Counter(map(_verdict, report.claims))
    return [
        el.Tally(verdict, shown.sign, labels.verdict(verdict), counts[verdict])
        for verdict, shown in VERDICTS.items()
        if counts[verdict]
    ]


def _verdict(statement: Statement) -> Verdict | None:
    """A fact that nothing has ruled on is unchecked."""
    if statement.kind == "fact":
        return statement.verdict or "unchecked"
    return statement.verdict


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text)


class _Builder:
    """Gathers the quotes and the reasoning that the blocks' marks lead to."""

    def __init__(
        self, sources: Sequence[Source], labels: Labels, direction: Direction, is_audit: bool
    ) -> None:
        self._sources, self._labels = sources, labels
        self._direction, self._is_audit = direction, is_audit
        self._anchors: dict[tuple[int, Quote], str] = {}
        self.inferences: list[el.Inference] = []

    def text(self, text: str) -> el.Text:
        return el.Text(text, direction_of(text, self._direction))

    def blocks(self, blocks: Iterable[Nested]) -> list[el.Element]:
        return list(map(self._block, blocks))

    def references(self) -> list[el.Reference]:
        cited: dict[int, list[el.Excerpt]] = defaultdict(list)
        for (n, quote), anchor in self._anchors.items():
            link = excerpts.link_to_quote(link_to(self._sources[n - 1]), quote)
            parts = excerpts.parts_of(quote)
            cited[n].append(el.Excerpt(anchor, n, parts, self._place(quote), link))
        return [
            el.Reference(
                n,
                self.text(source.title or source.site or source.url),
                captions.caveats(source, self._labels),
                list(map(self._detail, captions.source_details(source, self._labels))),
                link_to(source),
                cited[n],
            )
            for n, source in enumerate(self._sources, 1)
        ]

    def _block(self, block: Nested) -> el.Element:
        match block:
            case Heading(text, level):
                return el.Title(list(runs(text)), min(level, 6), self.text(text).direction)
            case Prose(statements, "quote"):
                return self._quotation(statements)
            case Prose(statements):
                return el.Paragraph(self._sentences(statements), self._direction_of(statements))
            case List():
                return self._listing(block)
            case Table(header, rows):
                head, *body = map(self._sentences, (header, *rows))
                return el.Grid(head, body, self._direction_of(block.statements))
            case Code(statement, language):
                before, _, after = captions.code_caption(block, self._labels).partition("{marks}")
                tokens = highlight(statement.text, language)
                return el.CodeBlock(tokens, (before, after), self._sentence(statement))

    def _listing(self, block: List) -> el.ListElement:
        entries = [el.ListItem(i.number, self.blocks([i.words, *i.within])) for i in block.items]
        said = [statement for item in block.items for statement in item.words.statements]
        return el.ListElement(entries, block.is_numbered, self._direction_of(said))

    def _quotation(self, statements: Sequence[Statement]) -> el.Quotation:
        quotes = [quote for statement in statements for quote in statement.quotes]
        parts = []
        if len(quotes) == 1 and [_letters(s.text) for s in statements] == [
            _letters(quotes[0].text)
        ]:
            parts = excerpts.parts_of(quotes[0])
        if all(part.kind == "text" for part in parts):
            parts = []
        place = [part for quote in quotes for part in self._place(quote, has_header=bool(parts))]
        direction = self._direction_of(statements)
        return el.Quotation(self._sentences(statements), parts, place, direction)

    def _place(self, quote: Quote, has_header: bool = True) -> list[el.Text]:
        drawn = excerpts.table_header(quote) if has_header else ""
        return [self._detail(part) for part in captions.place(quote, self._labels) if part != drawn]

    def _detail(self, text: str) -> el.Text:
        """A bare date reads from left to right in any report."""
        return self.text(text) if any(map(str.isalpha, text)) else el.Text(text, "ltr")

    def _direction_of(self, statements: Iterable[Statement]) -> Direction:
        return self.text(" ".join(statement.text for statement in statements)).direction

    def _sentences(self, statements: Iterable[Statement]) -> list[el.Sentence]:
        return list(map(self._sentence, statements))

    def _sentence(self, statement: Statement) -> el.Sentence:
        words, stop = statement.parts()
        verdict = _verdict(statement)
        numbers = captions.cited_numbers(statement)
        quotes = [
            self._anchors.setdefault((citation.n, quote), f"quote-{len(self._anchors) + 1}")
            for citation in statement.citations
            for quote in citation.quotes
        ]
        sentence = el.Sentence(
            runs=list(runs(words)),
            stop=stop,
            direction=self._detail(statement.text).direction,
            is_reasoning=statement.kind == "reasoning",
            is_bold=statement.is_bold,
            verdict=verdict or "",
            sign=self._sign(statement),
            reason=statement.reason,
            warning=captions.citation_warning(statement, self._sources, self._labels),
            calculation="; ".join(map(str, statement.calculations)),
            numbers=numbers,
            quotes=list(dict.fromkeys(quotes)),
            to=next(iter(quotes), f"source-{numbers[0]}" if numbers else ""),
        )
        if not sentence.is_reasoning:
            return sentence
        anchor = f"reasoning-{len(self.inferences) + 1}"
        self.inferences.append(el.Inference(anchor, sentence, self._sentences(statement.premises)))
        return replace(sentence, to=anchor)

    def _sign(self, statement: Statement) -> str:
        """In a mission's report a pass goes without saying."""
        verdict = _verdict(statement)
        if not verdict or (verdict == "supported" and not self._is_audit):
            return ""
        return VERDICTS[verdict].sign
