"""A source's whole stored text, opened at the quote."""

import re
from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from scout_agent.report.evidence import Quote, Source
from scout_tui.look import ACCENT, KEY, MARKER, MUTED, dotted, ink
from scout_tui.screens.base import BACK, ScoutScreen
from scout_tui.widgets.bars import KeyBar, TitleBar
from scout_tui.widgets.fields import SEARCH
from scout_tui.widgets.finding import FindBar, Searchable
from scout_tui.widgets.quoting import about, caveats
from scout_tui.widgets.typeset import MEASURE

LINE = re.compile(r"^.{0,4000}|.{1,4000}", re.MULTILINE)


class SourceText(Searchable[range]):
    """Each item is a line, as its span of the text."""

    def __init__(self, title: str, text: str, quoted: Sequence[range]) -> None:
        super().__init__(title)
        self.text, self.quoted = text, quoted
        self.items = [range(*line.span()) for line in LINE.finditer(text)]

    def text_of(self, item: range) -> str:
        return self.text[item.start : item.stop]

    def lay_out(self, item: range, width: int) -> list[Content]:
        words = self.text_of(item)
        text = ink((words, KEY if words.startswith("#") else MUTED))
        for quote in self.quoted:
            start, stop = max(quote.start, item.start), min(quote.stop, item.stop)
            if start < stop:
                text = text.stylize(MARKER, start - item.start, stop - item.start)
        margin = " " * (max(width - MEASURE, 0) // 2)
        return [
            ink(margin, ("▌ ", ACCENT) if _is_marked(line) else "  ", line)
            for line in text.wrap(min(width, MEASURE) - 3)
        ]

    def go_to(self, offset: int) -> None:
        index = next((n for n, line in enumerate(self.items) if line.stop > offset), 0)
        self.bring_into_sight(index, MARKER)


def _is_marked(line: Content) -> bool:
    return any(span.style == MARKER for span in line.spans)


class SourceScreen(ScoutScreen):
    ABOUT = "The page as Scout stored it, with the quoted words marked."
    AUTO_FOCUS = "SourceText"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "quote(1)", "To the quote", tooltip="Or to the next one"),
        SEARCH,
        Binding("y", "copy", "Copy address"),
        Binding("f3", "pager", "Pager", tooltip="Read it in $PAGER"),
        BACK,
    ]
    shows_a_mission = True

    def __init__(self, source: Source, text: str | None, quotes: Sequence[Quote]) -> None:
        super().__init__()
        self.source, self._at = source, 0
        quoted = [range(quote.start, quote.end) for quote in quotes]
        if text is None:
            lead = "The page is not stored on this machine. These are the quoted words.\n\n"
            text = lead + "\n\n".join(quote.text for quote in quotes)
            quoted = [range(len(lead), len(text))]
        self.page = SourceText(source.url, text, quoted)

    def compose(self) -> ComposeResult:
        yield from (TitleBar(), self.page, FindBar(self.page), KeyBar())

    def on_mount(self) -> None:
        self.query_one(TitleBar).show(ink(self.source.title))
        self.page.border_subtitle = dotted(caveats(self.source), about(self.source))
        self.action_quote(0)

    def action_search(self) -> None:
        self.query_one(FindBar).begin()

    def action_quote(self, by: int) -> None:
        if quoted := self.page.quoted:
            self._at = (self._at + by) % len(quoted)
            self.page.go_to(quoted[self._at].start)

    def action_copy(self) -> None:
        self.copy(self.source.url, self.source.url)

    def action_pager(self) -> None:
        self.hand_to("PAGER", ink(self.page.text).plain)
