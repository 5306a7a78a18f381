"""The report as Markdown, in which text from pages and models stays text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from scout_agent.export import captions
from scout_agent.export.nesting import Item, List, Nested, nest
from scout_agent.export.privacy import report_of
from scout_agent.journal.state import AgentState
from scout_agent.report.blocks import (
    Code,
    Drawn,
    Heading,
    Prose,
    Statement,
    Table,
    runs,
    statements_in,
)
from scout_agent.report.citing import on_one_line
from scout_agent.report.evidence import Quote, Source
from scout_agent.report.labels import Labels, labels_for
from scout_agent.report.report import Report
from scout_agent.report.verdicts import VERDICTS

MARKUP = re.compile(r"[\\`*\[\]]|<(?! )|(?<![^\W_])_|_(?![^\W_])|~(?=~)|(?<! )~|&(?=#?\w+;)")
LINE_MARKER = re.compile(r"^(\d{1,9}(?=[.)](?:\s|$))|(?=[#>|]|[-+=]+(?:\s|$)))")
SIGNATURE = "<!-- Written by Scout -->"  # so that no mission takes a report for evidence
ENGLISH = Labels()


def to_bytes(state: AgentState) -> bytes:
    return to_markdown(report_of(state)).encode()


def to_markdown(report: Report) -> str:
    labels = labels_for(captions.language_of(report))
    parts = [
        _heading(report.title, 1),
        _italic(escape(report.notice)),
        _Writer(labels, report.sources).blocks(nest(report.blocks)),
        _heading(labels.sources, 2) if report.sources else "",
        "\n".join(_references(report, labels)),
        *_legend(report, labels),
        SIGNATURE,
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def render(blocks: Iterable[Drawn]) -> str:
    return _Writer(ENGLISH).blocks(nest(blocks))


def escape(text: str) -> str:
    escaped, after_code = "", False
    for run, code in runs(" ".join(text.split())):
        if not code:
            escaped += MARKUP.sub(r"\\\g<0>", run)
        elif after_code:  # two spans that touch would read as one with backticks inside
            escaped = f"{escaped[:-1]}{run}`"
        else:
            escaped += f"`{run}`"
        after_code = code
    return escaped


def link_to(source: Source) -> str:
    """The source's address if it is safe to follow, which only http(s) ones are."""
    if not source.url.lower().startswith(("http://", "https://")):
        return ""
    return quote(source.url, safe="%/:?#[]@!$&'()*+,;=", errors="replace")


def describe(source: Source, labels: Labels = ENGLISH) -> str:
    """Where a source is from, how old it is, and any reason to doubt it."""
    details = captions.caveats(source, labels) + captions.source_details(source, labels)
    # A file's name may hold commas, so only a semicolon shows where it begins.
    name = details.index(source.site) if source.is_local and source.site in details else 0
    return "; ".join([*details[:name], ", ".join(details[name:])])


@dataclass(frozen=True)
class _Writer:
    labels: Labels
    sources: Sequence[Source] = ()

    def blocks(self, blocks: Iterable[Nested]) -> str:
        return "\n\n".join(map(self._block, blocks))

    def _block(self, block: Nested) -> str:
        match block:
            case Heading(text, level):
                return _heading(text, level)
            case Prose(statements, "quote"):
                return self._quote(statements)
            case Prose(statements):
                return self._line(statements)
            case List(is_numbered, items):
                return "\n".join(self._item(item, is_numbered) for item in items)
            case Code():
                return self._code(block)
            case Table(header, rows):
                rule = "|" + " --- |" * len(header)
                return "\n".join([self._row(header), rule, *map(self._row, rows)])

    def _item(self, item: Item, is_numbered: bool) -> str:
        marker = f"{item.number}. " if is_numbered else "- "
        text = self._block(item.words)
        for position, block in enumerate(item.within):
            # Only a list that starts at 1 may follow its item's words with no blank line.
            is_tight = position == 0 and isinstance(block, List) and block.items[0].number == 1
            text += ("\n" if is_tight else "\n\n") + self._block(block)
        return marker + re.sub(r"\n(?!\n)", "\n" + " " * max(len(marker), 4), text)

    def _quote(self, statements: Sequence[Statement]) -> str:
        places = dict.fromkeys(
            captions.SEPARATOR.join(map(on_one_line, captions.place(quote, self.labels)))
            for statement in statements
            for quote in statement.quotes
        )
        caption = _italic(escape("; ".join(filter(None, places))))
        return f"> {self._line(statements)}\n\n{caption}".rstrip("\n")

    def _code(self, code: Code) -> str:
        statement = code.statement
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", statement.text))])
        language = re.split(r"[^\w+#.-]", code.language)[0]
        marks = captions.marks(captions.cited_numbers(statement))
        caption = captions.code_caption(code, self.labels).format(marks=marks)
        caption = _italic(f"{caption}{self._remark(statement)}".strip())
        return f"{fence}{language}\n{statement.text}\n{fence}\n{caption}".rstrip("\n")

    def _row(self, cells: Iterable[Statement]) -> str:
        escaped = (self._sentence(cell).replace("|", r"\|") for cell in cells)
        return f"| {' | '.join(escaped)} |"

    def _line(self, statements: Iterable[Statement]) -> str:
        return _unmarked(" ".join(map(self._sentence, statements)))

    def _sentence(self, statement: Statement) -> str:
        words, stop = statement.parts()
        numbers = captions.cited_numbers(statement)
        if statement.kind != "reasoning":
            marks = captions.marks(numbers)
        elif numbers:
            marks = f"[† {', '.join(map(str, numbers))}]"
        else:
            marks = "[†]"
        drawn = escape(words if marks else statement.text)
        if statement.is_bold and drawn:
            drawn = f"**{drawn}**"
        if not marks:
            return drawn + self._remark(statement)
        if not drawn:  # "[1]:" at the start of a line would define a link
            marks = f"\\{marks}"
        return f"{drawn} {marks}{self._remark(statement)}{stop}"

    def _remark(self, statement: Statement) -> str:
        remarks = []
        if warning := captions.citation_warning(statement, self.sources, self.labels):
            remarks.append(warning)
        if statement.reason and statement.verdict and statement.verdict != "supported":
            remarks.append(f"{VERDICTS[statement.verdict].sign} {escape(statement.reason)}")
        return f" ({'; '.join(remarks)})" if remarks else ""


def _heading(text: str, level: int) -> str:
    # Markdown drops the number signs that end a heading.
    return "#" * min(level, 6) + re.sub(r" (#+)$", r" \\\1", f" {escape(text)}")


def _italic(markdown: str) -> str:
    return f"*{markdown}*" if markdown else ""


def _unmarked(line: str) -> str:
    """So that its first characters begin no list, heading or quote."""
    return LINE_MARKER.sub(r"\1\\", line.strip())


def _references(report: Report, labels: Labels) -> Iterator[str]:
    quotes: dict[int, list[Quote]] = defaultdict(list)
    for statement in statements_in(report.sections):
        for cited in statement.quotes:
            quotes[cited.source].append(cited)
    for n, source in enumerate(report.sources, 1):
        places = captions.source_locations(source, quotes[source.id], labels)
        about = "; ".join(filter(None, [*places, describe(source, labels)]))
        line = _unmarked(f"{escape(source.title or source.site)} ({escape(about)})")
        address = link_to(source)
        yield f"{n}. {line} <{address}>" if address else f"{n}. {line}"


def _legend(report: Report, labels: Labels) -> Iterator[str]:
    if report.reasoning:
        yield _italic(labels.legend)
    statements = [*report.claims, *report.reasoning]
    if calculations := dict.fromkeys(filter(None, (s.calculation for s in statements))):
        yield _italic(escape(f"{labels.calculation}: {'; '.join(calculations)}"))
