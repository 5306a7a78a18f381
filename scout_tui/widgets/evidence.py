"""What stands behind a citation: the popover, and the pinned source with its notes."""

import re
from collections.abc import Iterator

from textual.content import Content
from textual.geometry import Offset, Region
from textual.widget import Widget

from scout_agent.evidence.notes import Quote, Source
from scout_agent.export.markdown import describe
from scout_agent.journal.state import AgentState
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
    before = re.sub(r"\s+", " ", page[max(quote.start - reach, 0) : quote.start])
    after = re.sub(r"\s+", " ", page[quote.end : quote.end + reach])
    if quote.start > reach:
        before = "…" + before.split(" ", 1)[-1]
    if quote.end + reach < len(page):
        after = after.rsplit(" ", 1)[0] + "…"
    return ink((before, FAINT), marked, (after, FAINT))


def _place_of(quote: Quote) -> Content:
    page = f"page {quote.page}" if quote.page else ""
    return ink((" · ".join(filter(None, (*quote.context.split("\n"), page))), f"italic {MUTED}"))


def _verdict(mark: Mark, state: AgentState) -> Content:
    notes = (state.notes[n] for n in mark.citation.notes if n in state.notes)
    origin = "; ".join(f"note {note.id}, step {note.step}" for note in notes)
    verdict = VERDICTS[mark.sentence.verdict or "unchecked"]
    return dotted(verdict, (mark.sentence.calculation, SECOND), (origin, MUTED))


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
        room = max(most - 5 - 2 * len(spacer), 1)
        for reach in (CONTEXT, CONTEXT // 3, 0):
            texts = _quotes(mark, page, reach)
            if len(body := [line for text in texts for line in text.wrap(inner)]) <= room:
                break
        else:
            body[room - 1 :] = [ink("… ", keys(("enter", "shows all of it")))]
        lines = [*head, *spacer, *body, *spacer, fit(_verdict(mark, state), inner)]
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
        width = min(WIDTH, within.width - 4)
        above, below = sentence.y - within.y, within.bottom - sentence.bottom
        height = self.fill(mark, state, page, width, max(above, below))
        x = max(min(sentence.x - width // 3, within.right - width - 2), within.x + 2)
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
    texts += [BLANK, _verdict(mark, state), BLANK, ink(("Notes from this source", KEY))]
    return [Row(text) for text in texts] + [
        Row(
            ink((note.claim, "" if note.id in mark.citation.notes else MUTED)),
            ink((f"{note.id:>2} ", ACCENT)),
            under=ink((note.calculation, SECOND)),
        )
        for note in state.notes.values()
        if any(quote.source == source.id for quote in note.quotes)
    ]
