"""The card behind a mark: what backs the statement comes first, and the rest is folded."""

from collections.abc import Iterator
from dataclasses import replace

from textual.content import Content

from scout_agent.report.backing import backing_of, in_short
from scout_agent.report.citing import on_one_line
from scout_agent.report.evidence import Query, Quote
from scout_agent.report.verdicts import VERDICTS
from scout_agent.text.wording import count
from scout_tui.look import (
    ACCENT,
    BLANK,
    KEY,
    MUTED,
    RULE,
    SECOND,
    WARN,
    dotted,
    fit,
    hang,
    ink,
    keys,
    verdict_sign,
)
from scout_tui.widgets.marks import Mark
from scout_tui.widgets.quoting import (
    ENGLISH,
    about,
    address_of,
    caveats,
    lead_in_of,
    name_of,
    place_of,
    quote_lines,
    table_lines,
)
from scout_tui.widgets.typeset import highlighted, with_code

MOST_RESULT_ROWS = 200
UNCONFIRMED = (
    "This is from the model's memory. Scout found no source for it, and none against it."
    " Check it before you rely on it."
)


def title_of(mark: Mark) -> Content:
    if mark.data:
        return ink(f"{mark.label} The chart's data")
    if mark.statement.calculations and (mark.quoted_inputs or not mark.citations):
        return ink(f"{mark.label} Calculated")
    if source := mark.source:
        return ink(f"[{mark.number_of(mark.quotes[0])}] ", name_of(source))
    titles = {"reasoning": "† Scout's reasoning", "unconfirmed": "‡ Unconfirmed"}
    return ink(titles.get(mark.statement.kind, "No source"))


def folded_card(mark: Mark, width: int, most: int) -> list[Content]:
    """In at most so many lines, with a count of what it leaves out."""
    verdict = _verdict(mark, width)
    room = max(most - len(verdict), 2)
    lines = list(_working(mark, width, room - 1))
    shown, left = backing_of(replace(mark.statement, premises=()))
    if mark.data or mark.quoted_inputs:
        shown, left = [], [quote for quote in mark.quotes if not _is_input(quote, mark)]
    for place, quote in enumerate(shown):
        origin = list(_origin(mark, quote, width, is_whole=False))
        spare = room - len(lines) - len(origin) - bool(left or shown[place + 1 :])
        words = _quote(mark, quote, width, None if place else max(spare, 2))
        if place and len(words) > spare:
            left = [known for known in mark.quotes if known in left or known in shown[place:]]
            break
        if place and lines[-len(origin) :] == origin:
            del lines[-len(origin) :]  # quotes from one place name it once
        lines += [*words, *origin]
    folded = [count(len(left), "quote") + " in full"] if left else []
    if len(lines) + len(folded) > room:
        folded.insert(0, count(len(lines) - room + 1, "more line"))
        del lines[room - 1 :]
    if folded:
        lines.append(_fold(", ".join(folded)))
    return [*lines, BLANK, *verdict] if 0 < len(lines) < room and verdict else lines + verdict


def whole_card(mark: Mark, width: int) -> Iterator[Content]:
    yield from _working(mark, width, None)
    for quote in mark.quotes:
        if not _is_input(quote, mark):
            yield from _whole_quote(mark, quote, width)
    yield from (*_verdict(mark, width), BLANK)
    for number, ground in enumerate(mark.grounds, 1):
        yield ink(("── ", RULE), (f"{number} ", KEY), ("─" * width, RULE)).truncate(width)
        for quote in ground.quotes:
            yield from _whole_quote(ground, quote, width)


def _premises(mark: Mark, after: int, width: int, most: int | None) -> Iterator[Content]:
    """Each is cut to its share of `most` lines, and those that have none are counted."""
    premises = mark.statement.premises
    shown = premises if most is None or len(premises) <= most else premises[: most - 1]
    for number, premise in enumerate(shown, after + 1):
        said = with_code(in_short(premise, mark.statement))
        label = ink((f" {Mark(premise, mark.records).label}", ACCENT))
        lead = ink((f"{number} ", KEY))
        lines = hang(lead, said + label, width)
        if most and len(lines) > (share := max(most // len(premises), 1)):
            *lines, last = lines[:share]
            lines.append(ink(last.truncate(width - label.cell_length - 1).rstrip(), "…", label))
        yield from lines
    if len(shown) < len(premises):
        yield _fold(count(len(premises) - len(shown), "more fact"))


def _fold(what: str) -> Content:
    return ink((f"▸ {what}  ", MUTED), keys(("enter", "shows all")))


def _is_input(quote: Quote, mark: Mark) -> bool:
    return any(quote == given.quote for given in mark.quoted_inputs)


def _working(mark: Mark, width: int, most: int | None) -> Iterator[Content]:
    """What a card has besides quotes. The numbers are those of `mark.grounds`."""
    statement = mark.statement
    if mark.data:
        header = [ink(cell.text) for cell in mark.data.header]
        rows = [[ink(cell.text) for cell in row] for row in mark.data.rows]
        yield from table_lines(header, rows, width, most)
        return
    inputs = mark.quoted_inputs
    for calculation in statement.calculations:
        result = ink((calculation.result, "bold"), " = ")
        yield from hang(result, ink((calculation.formula, SECOND)), width)
        for given in calculation.inputs:
            lead, origin = ink("    "), ink((ENGLISH.assumed, MUTED))
            if given.quote:
                lead = ink((f"{list(inputs).index(given) + 1:>3} ", KEY))
                origin = ink(
                    (inputs[given].label, ACCENT), (f" “{on_one_line(given.quote.text)}”", MUTED)
                )
            yield fit(ink(lead, (given.name, SECOND), f" = {given.value}  ", origin), width)
    yield from _premises(mark, len(inputs), width, most)
    if statement.kind == "unconfirmed":
        yield from ink(UNCONFIRMED).wrap(width)
    elif statement.kind == "reasoning" and not (statement.premises or statement.calculations):
        yield from ink(ENGLISH.on_practice).wrap(width)


def _whole_quote(mark: Mark, quote: Quote, width: int) -> list[Content]:
    return [*_quote(mark, quote, width, None), *_origin(mark, quote, width, is_whole=True), BLANK]


def _quote(mark: Mark, quote: Quote, width: int, most: int | None) -> list[Content]:
    """An item of a list means little without its lead-in, such as "Not supported:"."""
    lead_in, page = lead_in_of(quote), mark.records.text_of(quote.source)
    above = lead_in.wrap(width) if lead_in else []
    if most and len(above) > 1:
        above = [ink("…", lead_in[2 - width :])]
    return above + quote_lines(quote, page, mark.statement, width, most and most - len(above))


def _origin(mark: Mark, quote: Quote, width: int, is_whole: bool) -> Iterator[Content]:
    source = mark.records.sources[quote.source]
    if query := source.metadata.query:
        yield from _query(query, width, is_whole)
        return
    if quote.is_ocr:
        yield fit(ink(("Read from a picture  ", WARN), keys(("i", "shows it"))), width)
    details = [
        place_of(replace(quote, is_ocr=False), source.title),
        dotted(caveats(source), about(source)),
    ]
    if is_whole:
        details.insert(1, ink((f"[{mark.number_of(quote)}] ", ACCENT), name_of(source)))
        details.append(address_of(source))
    for detail in filter(None, details):
        yield from detail.wrap(width) if is_whole else [fit(detail, width)]


def _query(query: Query, width: int, is_whole: bool) -> Iterator[Content]:
    for line in highlighted(query.sql, "sql"):
        yield from hang(ink(("▎ ", RULE)), line, width, ink(("▎ ", RULE)))
    counted = (f"{count(table.rows, 'row')} of {table.file}" for table in query.tables)
    result = f"{count(len(query.rows), 'row')} from {' and '.join(counted) or 'no table'}"
    yield from ink((result, MUTED)).wrap(width)
    if is_whole and len(query.rows) > 1:
        shown = query.rows[:MOST_RESULT_ROWS]
        rows = [[ink("" if value is None else str(value)) for value in row] for row in shown]
        yield from table_lines(list(map(ink, query.columns)), rows, width, None)
        if len(shown) < len(query.rows):
            yield ink((f"The first {len(shown)}. ", MUTED), keys(("v", "shows all")))


def _verdict(mark: Mark, width: int) -> list[Content]:
    statement = mark.statement
    if statement.kind == "unconfirmed":
        return []  # a tick would pass for a confirmation
    sign, tone = verdict_sign(statement.verdict)
    meaning = VERDICTS[statement.verdict or "unchecked"].meaning
    if statement.verdict == "supported":
        meaning = _passed_as(mark) or meaning
    return hang(ink((f"{sign} ", tone)), dotted((meaning, tone), statement.reason), width)


def _passed_as(mark: Mark) -> str:
    statement = mark.statement
    if mark.data:
        return "Drawn by code from these values"
    if statement.kind == "reasoning":
        return "Follows from these facts" if mark.grounds else "Brings no new fact"
    if statement.kind == "code":
        return "Backed by the source; not run"
    if statement.calculations:
        return "Worked out by code"
    return "Supported by the query's result" if mark.source and mark.source.metadata.query else ""
