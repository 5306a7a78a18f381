"""The base of any screen whose statements open onto their evidence, with the keys for that."""

import webbrowser
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.geometry import Region

from scout_tui import terminal
from scout_tui.look import ink, keys
from scout_tui.screens.base import NARROW, PanedScreen
from scout_tui.screens.source import SourceScreen
from scout_tui.widgets.cards import title_of
from scout_tui.widgets.evidence import MOST_KEYED_GROUNDS, Pinned, Popover
from scout_tui.widgets.marks import Mark

VIEWED = (".pdf", ".png", ".jpg", ".jpeg")
DOCKED_SHARE = 0.42  # of a narrow screen's rows


class EvidenceScreen(PanedScreen):
    """Yield `self.pinned` among the panes and `self.popover` below them."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("v", "page", "Stored page", show=False, tooltip="The whole page, at the quote"),
        Binding("o", "browse", "Open", show=False, tooltip="In a browser; over SSH, copy its link"),
        Binding("i", "picture", "Picture", show=False, tooltip="The scan behind a quote"),
        Binding(
            "1", "ground(1)", "Its grounds", show=False, key_display="1-9", tooltip="Its quote"
        ),
        *(Binding(str(n), f"ground({n})", show=False) for n in range(2, MOST_KEYED_GROUNDS + 1)),
    ]
    shows_a_mission = True
    is_made_up = False  # its addresses lead nowhere

    def __init__(self) -> None:
        super().__init__()
        self.popover, self.pinned = Popover(), Pinned("Pinned", id="pinned").add_class("-absent")
        self.pinned.border_subtitle = keys(("v", "page"), ("esc", "unpin"))
        self.opened: Mark | None = None  # the mark that the popover was opened on
        self.ground: Mark | None = None  # a premise or an input, shown in its place
        self._place = Region(), Region()

    @property
    def mark(self) -> Mark | None:
        """What `v`, `o` and `y` act on."""
        return self.ground or self.opened or self.pinned.current

    @property
    def popover_docks(self) -> bool:
        return self.size.width < NARROW

    def open_popover(self, mark: Mark, beside: Region, within: Region) -> None:
        """The regions are in the screen's cells. On a narrow screen it docks instead."""
        self.opened, self.ground, self._place = mark, None, (beside, within)
        self._draw_popover(mark)

    def close_popover(self) -> None:
        self.opened = self.ground = None
        self.popover.display = False
        self.refresh_bindings()

    def _draw_popover(self, mark: Mark) -> None:
        self.refresh_bindings()
        if self.popover_docks:
            self.popover.dock(mark, self.size.width, int(self.size.height * DOCKED_SHARE))
        else:
            self.popover.float_beside(mark, *self._place)

    def pin(self, mark: Mark | None) -> None:
        self.close_popover()
        self.pinned.show([mark] if mark else [])
        self.set_present("pinned", mark is not None)
        if mark:
            self.pinned.retitle(title_of(mark))
            self.pinned.scroll_line(0)
            self.turn_to("pinned")

    def action_ground(self, number: int) -> None:
        if self.opened and number <= len(self.opened.grounds):
            self.ground = self.opened.grounds[number - 1]
            self._draw_popover(self.ground)

    def action_back(self) -> None:
        if self.opened and self.ground:
            self.ground = None
            self._draw_popover(self.opened)
        elif self.opened:
            self.close_popover()
        elif self.pinned.items:
            self.pin(None)
        else:
            super().action_back()

    def _cited(self) -> Mark | None:
        """The chosen mark, if it has a source; else say how to choose one."""
        if not self.mark:
            self.flash(ink("Choose a citation first:  ", keys(("n", "next"), ("p", "previous"))))
        elif not self.mark.source:
            self.flash("It has no source of its own. A premise's number opens that one's quote.")
        return self.mark

    def action_page(self) -> None:
        if (mark := self._cited()) and (source := mark.source):
            text = mark.records.text_of(source.id)
            quotes = [quote for quote in mark.quotes if quote.source == source.id]
            self.app.push_screen(SourceScreen(source, text, quotes))

    def action_picture(self) -> None:
        mark = self._cited()
        quote = next((quote for quote in mark.quotes if quote.is_ocr), None) if mark else None
        if not (mark and quote):
            return
        source = mark.records.sources[quote.source]

        def load() -> bytes | None:
            from scout_agent.sources.ocr.cache import picture_behind

            return picture_behind(source.url, quote, self.app.settings.cache_dir)

        def show(png: bytes | None) -> None:
            from scout_tui.screens.picture import PictureScreen

            if png:
                self.app.push_screen(PictureScreen(source.title, quote.text, png))
            else:
                self.flash("This machine no longer has the picture.")

        self.attempt(load, show, "picture")

    def action_browse(self) -> None:
        if not ((mark := self._cited()) and mark.source):
            return
        url = mark.source.url
        # Any other file could be a program to whatever opens it.
        is_viewed = url.startswith("file:///") and url.lower().endswith(VIEWED)
        is_safe = is_viewed or url.startswith(("http://", "https://"))
        if terminal.has_browser() and is_safe and not self.is_made_up:
            self.attempt(lambda: webbrowser.open(url), lambda _: self.flash(url), "browse")
        else:
            self.copy(url, url)

    def copy_evidence(self, mark: Mark) -> None:
        if mark.statement.kind == "code":
            self.copy(mark.statement.text, "the code")
            return
        lines = [str(calculation) for calculation in mark.statement.calculations]
        for quote in mark.statement.quotes:
            source = mark.records.sources[quote.source]
            query = source.metadata.query
            lines.append(query.sql if query else f"“{quote.text}”\n{source.url}")
        self.copy("\n".join(dict.fromkeys(lines)) or mark.statement.text, "the evidence")
