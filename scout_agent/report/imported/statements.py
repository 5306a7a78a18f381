"""The statements of anyone's Markdown report, each with the addresses that it cites."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from scout_agent.report.imported.marks import OPEN, Marker, clear, unmarked
from scout_agent.report.imported.references import markdown_parser, split_references
from scout_agent.text.sentences import sentence_spans
from scout_agent.text.terms import terms

FRONT_MATTER = re.compile(r"\A---\n\w+:(?:.*\n){1,100}?---\n")
WIDGET = re.compile("\ue200[^\ue200\ue201]*\ue201")  # what a chat's citation chip is copied as
SOURCE_COLUMN = re.compile(r"sources?|references?|citations?|links?", re.IGNORECASE)
NOTHING_FOUND = re.compile(r"\W*+(?:n/?a|not (?:found|stated)|unknown)?\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Statement:
    text: str
    line: int
    addresses: tuple[str, ...] = ()  # as written; "[7]" where the source list gives none


def statements(markdown: str) -> list[Statement]:
    """In the file's order. A sentence with no citation shares the next one in its paragraph."""
    source = clear(WIDGET.sub("", re.sub(r"\r\n?", "\n", markdown)))
    source = FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), source)
    body, addresses = split_references(source)
    return list(_read(body, Marker(body, addresses)))


def _read(body: str, marker: Marker) -> Iterator[Statement]:
    header, row, line = list[str](), list[str](), 0
    tokens = markdown_parser().parse(body)
    for position, (token, inner) in enumerate(pairwise([*tokens, *tokens[-1:]])):
        line = token.map[0] + 1 if token.map else line
        match token.type:
            case "paragraph_open":
                marked = marker.inline(inner)
                # A line in italics under the title tells of the report, not of its subject.
                is_notice = position == 3 and re.fullmatch(r"\*[^*].*\*", inner.content)
                if OPEN in marked or not is_notice:
                    yield from _sentences(marked, line)
            case "html_block":
                visible = re.sub(r"(?s)<!--.*|<[^<>]*>", " ", token.content)
                yield from _sentences(marker.plain(visible), line)
            case "table_open":
                header = []
            case "th_open":
                header.append(unmarked(marker.inline(inner))[0])
            case "td_open":
                row.append(marker.inline(inner))
            case "tr_close":
                yield from _cells(header, row, line)
                row = []


def _sentences(marked: str, line: int) -> Iterator[Statement]:
    text, cited = unmarked(marked)
    spans = sentence_spans(text)
    starts = [start for start, _ in spans]
    own: list[dict[str, None]] = [{} for _ in spans]
    for place, address in cited if spans else ():
        own[max(0, bisect_right(starts, place - 1) - 1)][address] = None
    found, following = [], tuple[str, ...]()
    for (start, end), addresses in zip(spans[::-1], own[::-1], strict=True):
        following, sentence = tuple(addresses) or following, text[start:end]
        if not terms(re.sub(r"(?i)^(?:sources?|see also)\b", "", sentence)):
            continue
        if addresses or _asserts(sentence):
            found.append(Statement(sentence, line, following))
    yield from reversed(found)


def _asserts(sentence: str) -> bool:
    """Not a question, a lead-in or a label."""
    whole = sentence.endswith((".", "。", "।")) or re.search(r"\d", sentence)
    return not sentence.endswith(("?", "？", ":", "：")) and len(terms(sentence)) >= (
        2 if whole else 5
    )


def _cells(header: list[str], row: list[str], line: int) -> Iterator[Statement]:
    """A cell is read with its row's label and column's header, and may share the row's source."""
    cells = [(text.strip(), [a for _, a in cited]) for text, cited in map(unmarked, row)]
    shared = [address for _, addresses in cells for address in addresses]
    for position, (column, (text, addresses)) in enumerate(zip(header, cells, strict=False)):
        is_label = position == 0 and len(cells) > 1
        if not (is_label or NOTHING_FOUND.fullmatch(text) or SOURCE_COLUMN.fullmatch(column)):
            read_with = ", ".join(filter(None, (cells[0][0] if position else "", column)))
            yield Statement(f"{read_with}: {text}", line, tuple(dict.fromkeys(addresses or shared)))
