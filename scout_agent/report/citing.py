"""From notes to citations, and to quotes that stand in for a statement."""

from collections.abc import Iterable
from dataclasses import replace

from scout_agent.report.blocks import Citation, Prose, Statement
from scout_agent.report.evidence import Note, Quote

NO_NOTE = 0  # the id of a passage that becomes a note only if a statement on it passes


def passing_note(quote: Quote) -> Note:
    return Note(NO_NOTE, 0, quote.text, (quote,))


def cite(notes: Iterable[Note]) -> tuple[Citation, ...]:
    """One citation for each source. Words that two sources share count once, for the first."""
    quotes: dict[int, list[Quote]] = {}
    numbers: dict[int, dict[int, None]] = {}
    first_source: dict[tuple[str, str], int] = {}
    for note in notes:
        for quote in note.quotes:
            if first_source.setdefault((quote.context, quote.text), quote.source) != quote.source:
                continue
            if quote not in quotes.setdefault(quote.source, []):
                quotes[quote.source].append(quote)
            if note.id != NO_NOTE:
                numbers.setdefault(quote.source, {})[note.id] = None
    return tuple(
        Citation(source, tuple(own), tuple(numbers.get(source, ())))
        for source, own in quotes.items()
    )


def verbatim(note: Note) -> Statement:
    """A note's quotes in place of its wording, which no judge has read."""
    text = " … ".join(on_one_line(quote.text) for quote in note.quotes)
    return Statement(text, cite([note]), "supported", 1, note.calculation)


def as_quotes(notes: Iterable[Note]) -> list[Prose]:
    """A block for each quote, once."""
    alone = {
        quote.text: replace(note, quotes=(quote,), calculation="")
        for note in notes
        for quote in note.quotes
    }
    return [Prose((verbatim(note),), "quote") for note in alone.values()]


def on_one_line(quote: str) -> str:
    lines = quote.splitlines()
    if all(line.startswith("|") for line in lines):
        quote = "; ".join(line.strip("| ").replace(" | ", " · ") for line in lines)
    return " ".join(quote.split())
