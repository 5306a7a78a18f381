"""Quotes: cut into their sentences and rows, joined again, and cited."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile

from scout_agent.report.blocks import Citation, Prose, Statement
from scout_agent.report.evidence import Quote
from scout_agent.text.sentences import sentence_spans

LONGEST_ROW = 400  # characters; beyond that a cell holds prose


def cite(quotes: Iterable[Quote]) -> tuple[Citation, ...]:
    """One citation for each source."""
    by_source: dict[int, list[Quote]] = {}
    for quote in dict.fromkeys(quotes):
        by_source.setdefault(quote.source, []).append(quote)
    return tuple(Citation(source, tuple(own)) for source, own in by_source.items())


def verbatim(quote: Quote) -> Statement:
    return Statement(on_one_line(quote.text), cite([quote]), "supported", 1)


def as_quotes(quotes: Iterable[Quote]) -> list[Prose]:
    """A block for each quote, once."""
    distinct = {quote.text: quote for quote in quotes}
    return [Prose((verbatim(quote),), "quote") for quote in distinct.values()]


def on_one_line(quote: str) -> str:
    lines = quote.splitlines()
    if all(line.startswith("|") for line in lines):
        quote = "; ".join(line.strip("| ").replace(" | ", " · ") for line in lines)
    return " ".join(quote.split())


def holds(whole: Quote, part: Quote) -> bool:
    return whole.source == part.source and whole.start <= part.start and part.end <= whole.end


def part_of(quote: Quote, start: int, end: int) -> Quote:
    """`[start:end]` of its text. A row keeps the header that the quote has above it."""
    context, text = quote.context, quote.text[start:end]
    if text.startswith("|") and not context.rpartition("\n")[2].startswith("|"):
        above = reversed(quote.text[:start].splitlines())
        if rows := list(takewhile(lambda line: line.startswith("|"), above)):
            context = f"{context}\n{rows[-1]}".strip()
    return replace(
        quote, start=quote.start + start, end=quote.start + end, text=text, context=context
    )


def lines_of(quote: Quote) -> list[Quote]:
    """Its sentences, rows and samples of code."""
    spans: list[tuple[int, int]] = []
    was_code = False
    for start, end in sentence_spans(quote.text):
        line_start = quote.text.rfind("\n", 0, start) + 1
        is_code = quote.text.startswith("    ", line_start)
        # A full stop in a cell, as in "Acme Inc.", must not part a row's values from its name.
        is_in_row = quote.text.startswith("|", line_start) and 0 < start - line_start < LONGEST_ROW
        if (is_code and was_code) or is_in_row:
            start = spans.pop()[0]
        elif is_code:
            start = line_start
        was_code = is_code
        spans.append((start, end))
    lines = (part_of(quote, start, end) for start, end in spans)
    return [line for line in lines if line.text.strip("|-: ")]  # not the rule under a header


def joined(lines: Iterable[Quote], passages: Iterable[Quote]) -> list[Quote]:
    """Lines that follow each other in one of the passages become one quote."""
    quotes: list[Quote] = []
    passages = list(passages)
    homes = {line: next((one for one in passages if holds(one, line)), line) for line in lines}
    order = list(dict.fromkeys(homes.values()))
    for line in sorted(homes, key=lambda line: (order.index(homes[line]), line.start)):
        passage = homes[line]
        if quotes and holds(passage, quotes[-1]) and quotes[-1].end <= line.start:
            start, gap = quotes[-1].start - passage.start, quotes[-1].end - passage.start
            if not passage.text[gap : line.start - passage.start].strip():
                quotes[-1] = part_of(passage, start, line.end - passage.start)
                continue
        quotes.append(line)
    return quotes
