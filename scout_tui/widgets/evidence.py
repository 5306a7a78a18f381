"""What stands behind a citation: the popover, and the pinned source with its notes."""

import re
from collections.abc import Iterator

from textual.content import Content
from textual.geometry import Offset, Region
from textual.widget import Widget

from scout_agent.export.markdown import describe
from scout_agent.journal.state import AgentState
from scout_agent.report.evidence import Quote, Source
from scout_tui.look import (
    ACCENT,
    BLANK,
    FAINT,
    KEY,
    MARKER,
    MUTED,
    SECOND,
    VERDICTS,
    dotted,
    fit,
    ink,
    keys,
)
from scout_tui.widgets.document import Mark
from scout_tui.widgets.rows import Row

CONTEXT = 90  # characters shown on each side of a quote
FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
BREAK = re.compile(r"^(?:#+ |\|).*$", re.MULTILINE)
WIDTH = 78
FRAME = 4  # the border and padding, across


def in_context(quote: Quote, page: str | None, claim: str, reach: int = CONTEXT) -> Content:
    """The quote, marked, between the words around it; the claim's own figures are underlined."""
    marked = ink((quote.text, MARKER))
    figures = set(FIGURE.findall(claim))
    for found in FIGURE.finditer(quote.text):
        if found[0] in figures:
            marked = marked.stylize("bold underline", *found.span())
    marked = ink(("“", KEY), marked, ("”", KEY))
    if not page or not reach:
        return marked
    # What lies beyond a heading or a table is no context.
    before = BREAK.split(page[max(quote.start - 3 * reach, 0) : quote.start])[-1]
    after = BREAK.split(page[quote.end : quote.end + 3 * reach])[0]
    before, after = (re.sub(r"\s+", " ", words) for words in (before.lstrip(), after.rstrip()))
    if len(before) > reach:
        before = "…" + before[-reach:].split(" ", 1)[-1]
    if len(after) > reach:
        after = after[:reach].rsplit(" ", 1)[0] + "…"
    return ink((before, FAINT), marked, (after, FAINT))


def _place_of(quote: Quote) -> Content:
    """Its heading, its table's header unless the quote shows that, and its page."""
    lines = (line for line in quote.context.split("\n") if line not in quote.text)
    page = [f"page {quote.page}"] * bool(quote.page)
    return ink((" · ".join([*lines, *page]), f"italic {MUTED}"))


def _verdict(mark: Mark, state: AgentState) -> list[Content]:
    notes = [state.notes[n] for n in mark.citation.notes if n in state.notes]
    numbers = {"note": {note.id for note in notes}, "step": {note.step for note in notes}}
    origin = (
        (f"{name} {', '.join(map(str, sorted(ns)))}", MUTED) for name, ns in numbers.items() if ns
    )
    verdict = dotted(VERDICTS[mark.sentence.verdict or "unchecked"], *origin)
    return [*filter(None, [ink((mark.sentence.calculation, SECOND))]), verdict]


def _origin(source: Source) -> list[Content]:
    return [ink((describe(source).replace(", ", " · "), MUTED)), ink((source.url, ACCENT))]


class Popover(Widget):
    """Floats beside its citation; with the class `-sheet` it stands below the report instead."""

    ALLOW_SELECT = False
    _text = BLANK

    def fill(self, mark: Mark, state: AgentState, page: str | None, width: int, most: int) -> int:
        """Show as much as `most` rows hold, giving up the context first; returns the rows used."""
        source, inner = state.sources[mark.citation.source], width - FRAME
        head = [fit(line, inner) for line in _origin(source)]
        spacer = [BLANK] * (most > 13)
        foot = [fit(line, inner) for line in _verdict(mark, state)]
        room = max(most - 4 - len(foot) - 2 * len(spacer), 1)
        for reach in (CONTEXT, CONTEXT // 3, 0):
            texts = _quotes(mark, page, reach)
            if len(body := [line for text in texts for line in text.wrap(inner)]) <= room:
                break
        else:
            body[room - 1 :] = [ink("… ", keys(("enter", "shows all of it")))]
        lines = [*head, *spacer, *body, *spacer, *foot]
        self._text = ink("\n").join(lines)
        self.border_title = ink(f"[{mark.citation.n}] ", source.title or source.site)
        self.border_subtitle = keys(("enter", "pin"), ("v", "page"), ("o", "open"), ("y", "copy"))
        self.styles.width, self.styles.height = width, len(lines) + 2
        self.display = True
        self.refresh()
        return len(lines) + 2

    def float_beside(
        self, sentence: Region, within: Region, mark: Mark, state: AgentState, page: str | None
    ) -> None:
        """Below the sentence where that has the room, else on whichever side has more."""
        # A sliver of the report beside it would only be noise.
        width = WIDTH if within.width > WIDTH + 14 else within.width - 3
        above, below = sentence.y - within.y, within.bottom - sentence.bottom
        height = self.fill(mark, state, page, width, max(above, below))
        left, right = within.x + 1, within.right - width - 2
        x = min(max(sentence.x - width // 3, left), right)
        x = left if x < left + 8 else right if x > right - 6 else x
        self.absolute_offset = Offset(
            x, sentence.bottom if height <= below else sentence.y - height
        )
        self.refresh(layout=True)

    def render(self) -> Content:
        return self._text


def _quotes(mark: Mark, page: str | None, reach: int) -> Iterator[Content]:
    for index, quote in enumerate(mark.citation.quotes):
        if index and reach:
            yield BLANK
        if reach and (place := _place_of(quote)):
            yield place
        yield in_context(quote, page, mark.sentence.text, reach)


def pinned_rows(mark: Mark, state: AgentState, page: str | None) -> list[Row]:
    source = state.sources[mark.citation.source]
    texts = [ink((source.title, "bold")), *_origin(source), BLANK, *_quotes(mark, page, CONTEXT)]
    texts += [BLANK, *_verdict(mark, state), BLANK, ink(("Notes from this source", KEY))]
    return [Row(text) for text in texts] + [
        Row(
            ink((note.claim, "" if note.id in mark.citation.notes else MUTED)),
            ink((f"{note.id:>2} ", ACCENT)),
            under=ink((note.calculation, SECOND)),
        )
        for note in state.notes.values()
        if any(quote.source == source.id for quote in note.quotes)
    ]
