"""What stands behind a mark: the popover, and the pinned pane that shows all of it."""

from collections.abc import Iterator

from textual.content import Content
from textual.geometry import Offset, Region
from textual.widget import Widget

from scout_agent.report.verdicts import VERDICTS
from scout_tui.look import (
    ACCENT,
    BLANK,
    KEY,
    MUTED,
    SECOND,
    dotted,
    fit,
    hang,
    ink,
    keys,
    verdict_sign,
)
from scout_tui.widgets.marks import Mark
from scout_tui.widgets.quoting import about, caveats, place_of, quote_lines
from scout_tui.widgets.rows import Rows
from scout_tui.widgets.typeset import with_code

CONTEXT = 90  # characters shown on each side of a quote
WIDTH = 78
FRAME = 4  # the border and padding, across
AIRY = 14  # rows from which a popover has room for blank lines and an address
MOST_KEYED_PREMISES = 9


class Popover(Widget):
    """Opens on any statement: `Mark.whole(statement, records)`, or one of `marks_of`."""

    DEFAULT_CSS = """
    Popover {
        display: none;
        position: absolute;
        overlay: screen;
        padding: 0 1;
        text-wrap: nowrap;
        background: $surface;
        border: round $primary;
        border-title-color: $text-primary;
        border-title-style: bold;
        &.-docked { position: relative; overlay: none; }
    }
    """
    ALLOW_SELECT = False
    _text = BLANK

    def dock(self, mark: Mark, width: int, most: int) -> None:
        """Stand in the screen's layout, across it, in at most so many rows."""
        self.add_class("-docked")
        self.absolute_offset = None
        self._fill(mark, width, most)

    def float_beside(self, mark: Mark, spot: Region, within: Region) -> None:
        """Below the spot where that has the room, else on whichever side has more."""
        self.remove_class("-docked")
        # A sliver of the report beside it would only be noise.
        width = WIDTH if within.width > WIDTH + 14 else within.width - 3
        above, below = spot.y - within.y, within.bottom - spot.bottom
        height = self._fill(mark, width, max(above, below))
        left, right = within.x + 1, within.right - width - 2
        x = spot.x - width // 3
        if x < left + 8:
            x = left
        elif x > right - 6:
            x = right
        self.absolute_offset = Offset(x, spot.bottom if height <= below else spot.y - height)
        self.refresh(layout=True)

    def _fill(self, mark: Mark, width: int, most: int) -> int:
        """Show as much as `most` rows hold, giving up the words around a quote first."""
        inner, is_airy = max(width - FRAME, 8), most >= AIRY
        foot = verdict_lines(mark, inner)
        if is_airy:
            foot.insert(0, BLANK)
        room = max(most - 2 - len(foot), 1)
        for reach in (CONTEXT, CONTEXT // 3, 0):
            body = list(_evidence(mark, inner, reach, is_airy))
            if len(body) <= room:
                break
        else:
            body[room - 1 :] = [ink("… ", keys(("enter", "shows all of it")))]
        self._text = ink("\n").join([*body, *foot])
        self.border_title, self.border_subtitle = title_of(mark), _keys_for(mark)
        height = len(body) + len(foot) + 2
        self.styles.width, self.styles.height = width, height
        self.display = True
        self.refresh()
        return height

    def render(self) -> Content:
        return self._text


class Pinned(Rows[Mark]):
    """One mark's evidence, whole, with the other notes from its source."""

    has_cursor = False

    def draw(self, item: Mark, width: int) -> list[Content]:
        lines = list(_evidence(item, width, CONTEXT, is_airy=True))
        lines += [BLANK, *verdict_lines(item, width)]
        for premise in item.premises:
            lines += [BLANK, *title_of(premise).stylize_before(KEY).wrap(width)]
            lines += _evidence(premise, width, CONTEXT // 3, is_airy=True)
        if item.source:
            lines[:0] = ink((item.source.title, "bold")).wrap(width)
        if notes := list(_notes(item, width)):
            lines += [BLANK, ink(("Notes from this source", KEY)), *notes]
        return lines


def title_of(mark: Mark) -> Content:
    if source := mark.source:
        return ink(f"[{mark.citations[0].n}] ", source.title or source.site)
    return ink("† Scout's reasoning" if mark.statement.kind == "reasoning" else "No source")


def verdict_lines(mark: Mark, width: int) -> list[Content]:
    statement = mark.statement
    sign, tone = verdict_sign(statement.verdict)
    meaning = VERDICTS[statement.verdict or "unchecked"].meaning
    if statement.verdict == "supported" and statement.kind == "reasoning":
        meaning = "Follows from these facts" if statement.premises else "Brings no new fact"
    if statement.verdict == "supported" and statement.kind == "code":
        meaning = "Backed by the source; not run"
    numbers = {number for citation in mark.citations for number in citation.notes}
    notes = ", ".join(map(str, sorted(numbers)))
    verdict = dotted((meaning, tone), statement.reason, (f"note {notes}" if notes else "", MUTED))
    lines = hang(ink((f"{sign} ", tone)), verdict, width)
    if statement.calculation:
        return [
            *hang(ink(("Calculated: ", MUTED)), ink((statement.calculation, SECOND)), width),
            *lines,
        ]
    return lines


def _keys_for(mark: Mark) -> Content:
    if mark.source:
        copy = "copy code" if mark.statement.kind == "code" else "copy"
        return keys(("enter", "pin"), ("v", "page"), ("o", "open"), ("y", copy))
    last = min(len(mark.premises), MOST_KEYED_PREMISES)
    if last:
        return keys(("1" if last == 1 else f"1-{last}", "its quote"), ("enter", "pin"))
    return keys(("esc", "close"))


def _evidence(mark: Mark, width: int, reach: int, is_airy: bool) -> Iterator[Content]:
    for number, premise in enumerate(mark.premises, 1):
        text = ink(with_code(premise.statement.in_context), (f" {premise.label}", ACCENT))
        yield from hang(ink((f"{number} ", KEY)), text, width)
    for index, citation in enumerate(mark.citations):
        source = mark.records.sources[citation.source]
        if index and is_airy:
            yield BLANK
        if index:
            yield fit(ink((f"[{citation.n}] {source.title or source.site}", KEY)), width)
        origin = dotted(caveats(source), about(source))
        if is_airy:
            yield from (*origin.wrap(width), fit(ink((source.url, ACCENT)), width))
        else:
            yield fit(origin, width)
        page = mark.records.text_of(source.id)
        for quote in citation.quotes:
            if is_airy:
                yield BLANK
            if place := place_of(quote, source.title):
                yield from place.wrap(width)
            yield from quote_lines(quote, page, mark.statement, width, reach)


def _notes(mark: Mark, width: int) -> Iterator[Content]:
    own = {number for citation in mark.citations for number in citation.notes}
    for note in mark.records.notes.values():
        if mark.source and any(quote.source == mark.source.id for quote in note.quotes):
            text = dotted((note.claim, "" if note.id in own else MUTED), (note.calculation, SECOND))
            yield from hang(ink((f"{note.id:>2} ", ACCENT)), text, width)
