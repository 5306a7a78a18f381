"""A report as the plain data that the HTML and PDF templates draw."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from typing import Any
from urllib.parse import quote as percent_encode

from scout_agent.export.markdown import describe, link_to
from scout_agent.journal.state import AgentState
from scout_agent.report.blocks import Drawn, Heading, Prose, Statement, Table, runs, statements_in
from scout_agent.report.evidence import Quote, Source
from scout_agent.report.report import Report
from scout_agent.text.wording import count

Data = dict[str, Any]
Anchors = dict[tuple[int, Quote], str]
# Only `supported` has a tick: a match of words and figures can miss a negation.
VERDICTS = {
    "supported": ("✓", "Supported by the quote"),
    "matched": ("≈", "Words and figures match; the meaning was not judged"),
    "unsupported": ("✗", "Not supported by the quote"),
    "unchecked": ("?", "Not checked"),
}
FRAGMENT_WORDS = 5


def lay_out(state: AgentState, report: Report) -> Data:
    anchors: Anchors = {}
    for sentence in statements_in(report.sections):
        for cited in _cited(sentence):
            anchors.setdefault(cited, f"quote-{len(anchors) + 1}")
    verdicts = Counter(str(claim.verdict) for claim in report.claims)
    return {
        "title": report.title,
        "goal": state.request.goal if state.request.goal not in report.title else "",
        "date": day(state.started) if state.started else "",
        "facts": list(_facts(state, report)),
        "notice": report.notice,
        "direction": _direction(report.title),
        "blocks": list(_blocks(report.blocks, anchors)),
        "sources_heading": report.sources_heading or "Sources",
        "sources": [_source(n, source, anchors) for n, source in enumerate(report.sources, 1)],
        "verdicts": [
            {"name": name, "sign": sign, "meaning": meaning, "count": verdicts[name]}
            for name, (sign, meaning) in VERDICTS.items()
            if verdicts[name]
        ],
    }


def day(started: str) -> str:
    moment = datetime.fromisoformat(started).astimezone()
    return f"{moment.day} {moment:%B %Y}"


def _facts(state: AgentState, report: Report) -> Iterator[str]:
    yield count(len(report.sources), "source")
    yield "digest of quotes" if report.mode == "digest" else f"written by {state.model}"
    if state.score is not None:
        yield f"critic’s\xa0score\xa0{state.score:g}/10"
    if state.status != "done":
        yield state.status


def _direction(text: str) -> str:
    strong = (kind for kind in map(unicodedata.bidirectional, text) if kind in ("L", "R", "AL"))
    return "ltr" if next(strong, "L") == "L" else "rtl"


def _blocks(blocks: list[Drawn], anchors: Anchors) -> Iterator[Data]:
    """Neighbouring paragraphs, items or quotes of one kind come as one block of `entries`."""

    def drawn(sentences: tuple[Statement, ...]) -> list[Data]:
        return [_sentence(sentence, anchors) for sentence in sentences]

    for kind, run in groupby(blocks, key=lambda block: block.kind):
        items = []
        for block in run:
            match block:
                case Heading(text, level):
                    yield {"kind": kind, "level": min(max(level, 2), 6), "runs": list(runs(text))}
                case Table(header, rows):
                    head = [list(runs(cell.text)) for cell in header]
                    yield {"kind": kind, "header": head, "rows": list(map(drawn, rows))}
                case Prose(sentences):
                    items.append(drawn(sentences))
        if items:
            yield {"kind": kind, "entries": items}


def _cited(sentence: Statement) -> list[tuple[int, Quote]]:
    return [(citation.n, quote) for citation in sentence.citations for quote in citation.quotes]


def _sentence(sentence: Statement, anchors: Anchors) -> Data:
    words, stop = sentence.parts()
    return {
        "runs": list(runs(words)),
        "stop": stop,
        "verdict": sentence.verdict or "unchecked",
        "calculation": sentence.calculation,
        "marks": [
            {"n": c.n, "to": anchors[c.n, c.quotes[0]] if c.quotes else f"source-{c.n}"}
            for c in sentence.citations
        ],
        "quotes": [anchors[cited] for cited in dict.fromkeys(_cited(sentence))],
    }


def _source(n: int, source: Source, anchors: Anchors) -> Data:
    link = link_to(source)
    quotes = [
        {
            "anchor": anchor,
            "text": quote.text,
            "place": _place(quote),
            "link": link and link.partition("#")[0] + _fragment(quote),
        }
        for (number, quote), anchor in anchors.items()
        if number == n
    ]
    title = source.title or source.site
    return {"n": n, "title": title, "about": describe(source), "link": link, "quotes": quotes}


def _place(quote: Quote) -> str:
    """A quoted table may hold its own header, which is then not said twice."""
    lines = [line for line in quote.context.splitlines() if line not in quote.text.splitlines()]
    return " · ".join(lines + [f"page {quote.page}"] * bool(quote.page))


def _fragment(quote: Quote) -> str:
    """What makes a browser scroll to the quote: its page, or its longest unbroken stretch."""
    if quote.page:
        return f"#page={quote.page}"
    stretch = max(re.split(r"[\n|]", quote.text), key=len)
    words = re.sub(r"^\s*(?:[-*>]|#+|\d+\.)\s|\*\*|`", "", stretch).split()
    ends = [words]
    if len(words) > 2 * FRAGMENT_WORDS:
        ends = [words[:FRAGMENT_WORDS], words[-FRAGMENT_WORDS:]]
    encoded = (percent_encode(" ".join(end), safe="", errors="replace") for end in ends)
    return "#:~:text=" + ",".join(encoded).replace("-", "%2D")
