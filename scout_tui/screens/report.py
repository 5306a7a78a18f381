"""The Report screen: the report to read, and under every citation the words that back it."""

import webbrowser
from functools import cache
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical

from scout_agent.export.markdown import to_markdown
from scout_agent.journal.state import AgentState
from scout_tui import terminal
from scout_tui.feeds import Feed
from scout_tui.look import MUTED, ink, keys
from scout_tui.screens.base import BACK, NARROW, Deck
from scout_tui.screens.dialogs import Menu, Prompt
from scout_tui.screens.page import PageScreen
from scout_tui.widgets.chrome import KeyBar, Line, Masthead
from scout_tui.widgets.document import Document, Mark
from scout_tui.widgets.evidence import Popover, pinned_rows
from scout_tui.widgets.margins import critic_rows, headline, outline_rows, source_rows
from scout_tui.widgets.progress import setting, telemetry
from scout_tui.widgets.rows import Listing, Row, Sheet

EXPORTS = {
    "md": ("Markdown", "with a list of sources"),
    "html": ("Web page", "one file, with the quotes"),
    "pdf": ("PDF", "with linked citations"),
    "json": ("JSON", "claims and their quotes"),
}
POPOVER_ROWS = 14  # kept free beside a citation that the keyboard moves to


class ReportScreen(Deck):
    CSS_PATH = "report.tcss"
    PANES = ("report", "pinned", "outline", "sources", "critic")
    ABOUT = "Every [n] opens onto the exact words behind its sentence: point at it, or press n."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n,right", "cite(1)", "Citations", key_display="n p", priority=True),
        Binding("p,left", "cite(-1)", show=False, priority=True),
        Binding(
            "enter", "choose", "Pin or go to", show=False, tooltip="Pin a source and its notes"
        ),
        Binding("v", "page", "Stored page", show=False, tooltip="The whole page, at the quote"),
        Binding(
            "o", "browse", "Open", show=False, tooltip="In a browser; over SSH, copy the address"
        ),
        Binding(
            "a",
            "ask",
            "Follow up",
            priority=True,
            tooltip="Ask a question of this mission's sources",
        ),
        Binding("e", "export", "Export", tooltip="Markdown, HTML, PDF or JSON"),
        Binding("y", "copy", "Copy", tooltip="The open quote, or else the whole report"),
        Binding("t", "trace", "Trace", tooltip="How the mission went"),
        Binding("c", "resume", "Resume", tooltip="Finish a partial report"),
        BACK,
        Binding("f3", "pager", "Pager", tooltip="Read it in $PAGER"),
    ]

    def __init__(self, feed: Feed, state: AgentState) -> None:
        super().__init__()
        assert state.report
        self.feed, self.state, self.report = feed, state, state.report
        self.document, self.popover = Document("Report", id="report"), Popover()
        self.outline, self.sources = (
            Listing("Outline", id="outline"),
            Listing("Sources", id="sources"),
        )
        self.critic, self.pinned = Sheet("Critic", id="critic"), Sheet("Pinned", id="pinned")
        self._text_of = cache(feed.folder.source_text)
        self._hovering, self._placed_at = False, 0
        self._pin_at: int | None = None

    def compose(self) -> ComposeResult:
        yield Masthead()
        yield Line(id="tabs")
        with Horizontal(id="panes"):
            yield self.document
            with Vertical(id="side", classes="column"):
                yield from (
                    self.pinned.add_class("-absent"),
                    self.outline,
                    self.sources,
                    self.critic,
                )
        yield self.popover
        yield KeyBar()

    def on_mount(self) -> None:
        state, document = self.state, self.document
        self.query_one(Masthead).show(ink(state.request.goal), setting(state, self.feed.is_demo))
        document.set_report(self.report)
        document.border_title = headline(state, self.report)
        self.outline.show(outline_rows(document.items))
        self.sources.show(source_rows(self.report, document.marks))
        self.critic.show(critic_rows(state, self.report))
        self.pinned.border_subtitle = keys(("v", "page"), ("esc", "unpin"))
        self.turn_to("report")
        if self.feed.error:
            self.app.warn(self.feed.error)

    @property
    def mark(self) -> Mark | None:
        active = self.document.active
        return None if active is None else self.document.marks[active]

    def cite(self, index: int, scroll: bool = True) -> None:
        """Light a citation and open its popover, moving the report no more than that needs."""
        document, popover = self.document, self.popover
        self.turn_to("report")
        document.light(index)
        mark, spot = document.marks[index], document.locate(index)
        page, top = self._text_of(mark.citation.source), document.scroll_offset.y
        sheet = self.size.width < NARROW
        popover.set_class(sheet, "-sheet")
        if sheet:
            popover.absolute_offset = None
            used = popover.fill(mark, self.state, page, self.size.width, self.size.height // 2)
            rows = self.size.height - 5 - used
            if scroll:
                line = min(spot.y, max(top, spot.bottom - rows))
                self.call_after_refresh(document.scroll_line, line)
            return
        rows = document.rows_in_sight
        cramped = spot.y - top < POPOVER_ROWS and top + rows - spot.bottom < POPOVER_ROWS
        if scroll and (cramped or spot.y < top or spot.bottom > top + rows):
            document.scroll_line(spot.y - 2)
        self._placed_at = document.scroll_offset.y
        spot = document.locate(index).translate(
            document.content_region.offset - document.scroll_offset
        )
        popover.float_beside(spot, document.region.shrink((1, 0, 1, 0)), mark, self.state, page)

    def close_popover(self) -> None:
        self.popover.display = self._hovering = False
        self.document.light(self._pin_at)

    def on_document_pointed(self, event: Document.Pointed) -> None:
        if event.mark is not None:
            # A sheet can open under the mouse, so it has to outstay the mouse's leaving.
            self._hovering = self.size.width >= NARROW
            self.cite(event.mark, scroll=False)
            if event.clicked:
                self._pin()
        elif self._hovering or event.clicked:
            self.close_popover()

    def on_rows_moved(self) -> None:
        floating = self.popover.display and not self.popover.has_class("-sheet")
        if floating and self.document.scroll_offset.y != self._placed_at:
            self.close_popover()

    def on_resize(self) -> None:
        room = self.size.width - 6 if self.size.width < NARROW else self.size.width * 2 // 3 - 6
        self.document.border_subtitle = telemetry(self.state, self.state.usage.seconds, (), room)
        self.close_popover()

    def action_turn(self, by: int) -> None:
        self.close_popover()
        super().action_turn(by)

    def action_cite(self, by: int) -> None:
        document, self._hovering = self.document, False
        if document.marks:
            at = document.first_in_sight() if document.active is None else document.active + by
            self.cite(at % len(document.marks))

    def on_rows_chosen(self) -> None:
        self.action_choose()

    def action_choose(self) -> None:
        document = self.document
        if self.current == "outline" and isinstance(piece := self.outline.key, int):
            self.turn_to("report")
            self.call_after_refresh(lambda: document.scroll_line(document.line_of(piece)))
        elif self.current == "sources" and isinstance(mark := self.sources.key, int):
            self.turn_to("report")
            self.call_after_refresh(self.cite, mark)
        elif self.mark:
            self._pin()
        else:
            self.action_cite(1)

    def _pin(self) -> None:
        if mark := self.mark:
            self.pinned.border_title = ink(f"Pinned · [{mark.citation.n}]")
            self.pinned.show(pinned_rows(mark, self.state, self._text_of(mark.citation.source)))
            self.pinned.scroll_line(0)
            self._set_pin(self.document.active)
            self.turn_to("pinned")

    def _set_pin(self, mark: int | None) -> None:
        self._pin_at = mark
        self.close_popover()
        self.set_present("pinned", mark is not None)
        for id in ("outline", "sources", "critic"):
            self.set_present(id, mark is None)

    def action_back(self) -> None:
        if self.popover.display:
            self.close_popover()
        elif self._pin_at is not None:
            self._set_pin(None)
        else:
            super().action_back()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        own = not self.feed.is_demo
        return {"ask": own, "resume": own and self.state.status != "done"}.get(action, True)

    def _chosen(self) -> Mark | None:
        if self.current == "sources" and isinstance(self.sources.key, int):
            return self.document.marks[self.sources.key]
        if not self.mark:
            self.flash(ink("Choose a citation first:  ", keys(("n", "next"), ("p", "previous"))))
        return self.mark

    def action_page(self) -> None:
        if mark := self._chosen():
            source = self.state.sources[mark.citation.source]
            self.app.push_screen(PageScreen(source, self._text_of(source.id), mark.citation.quotes))

    def action_browse(self) -> None:
        if mark := self._chosen():
            url = self.state.sources[mark.citation.source].url
            if (
                terminal.has_browser()
                and url.startswith(("http://", "https://"))
                and not self.feed.is_demo
            ):
                self.attempt(lambda: webbrowser.open(url), lambda _: self.flash(url), "browse")
            else:
                self.copy(url, url)

    def action_copy(self) -> None:
        if mark := self.mark:
            quotes = "\n".join(f"“{quote.text}”" for quote in mark.citation.quotes)
            self.copy(f"{quotes}\n{self.state.sources[mark.citation.source].url}", "the quote")
        else:
            self.copy(to_markdown(self.report), "the report")

    def action_pager(self) -> None:
        self.hand_to("PAGER", to_markdown(self.report))

    def action_export(self) -> None:
        from scout_agent.export.files import FORMATS, export

        def save(format: str | None) -> None:
            if format:
                self.attempt(lambda: export(self.state, format).absolute(), saved, format)

        def saved(file: object) -> None:
            self.notify(str(file), title="Saved", markup=False)

        named = ((format, *EXPORTS[format]) for format in FORMATS)
        rows = [Row(ink(f"{name:<10}", (about, MUTED)), key=f) for f, name, about in named]
        self.app.push_screen(Menu("Export to the working folder", rows), save)

    def action_ask(self) -> None:
        def ask(question: str | None) -> None:
            if question:
                settings = self.app.settings
                self.app.start(
                    lambda m: m.ask(self.feed.id, question, settings, settings.has_model)
                )

        self.app.push_screen(Prompt("Follow up", "What else do you want to know?", "ask"), ask)

    def action_resume(self) -> None:
        self.app.resume(self.feed.id)

    def action_trace(self) -> None:
        from scout_tui.screens.control import screen_for

        self.app.switch_screen(screen_for(self.feed, report=False))
