"""The Memory screen: what missions have taught, and a key to make Scout unlearn it."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content

from scout_agent.memory import Domain, Known, Lesson
from scout_agent.memory.records import Kind
from scout_agent.report.evidence import Source
from scout_agent.text.wording import count
from scout_tui.look import ACCENT, BAD, BLANK, FAINT, MUTED, SECOND, bar, hang, ink, spread, tone_of
from scout_tui.screens.base import BACK, PanedScreen
from scout_tui.widgets.bars import KeyBar, Line, TitleBar
from scout_tui.widgets.fields import SEARCH, Labelled, SearchField
from scout_tui.widgets.rows import Rows

MOST_FINDINGS = 100
TYPING_PAUSE = 0.08


class LessonList(Rows[Lesson]):
    def draw(self, item: Lesson, width: int) -> list[Content]:
        return hang(ink((f"×{item.count:<3}", f"bold {SECOND}")), ink(item.text), width)


class Sites(Rows[Domain]):
    def draw(self, item: Domain, width: int) -> list[Content]:
        record = ink(
            bar(item.score, 10 if width >= 70 else 6, tone_of(item.score * 10)),
            (f"{item.read:>3} read{item.cited:>3} cited", MUTED) if width >= 54 else "",
            (f"{item.failed:>3} ✗" if item.failed else " " * 5, BAD),
        )
        return [spread(ink(item.site), record, width)]


class Knowledge(Rows[Known]):
    def draw(self, item: Known, width: int) -> list[Content]:
        found, indent = item.finding, ink("  ")
        quote = ink((f"“{' '.join(found.quote.split())}”", f"italic {MUTED}"))
        origin = ink(
            "  ", (Source(0, found.url).site, ACCENT), (f"  read {found.retrieved}", FAINT)
        )
        return [
            *hang(ink(("◇ ", SECOND)), ink(found.claim), width),
            *hang(indent, quote.truncate(2 * width - 20, ellipsis=True), width),
            origin,
            BLANK,
        ]


class MemoryScreen(PanedScreen):
    CSS_PATH = "memory.tcss"
    PANES = ("knowledge", "lessons", "sites")
    ABOUT = "Findings can be cited again, lessons guide the planner, and good sites rank higher."
    BINDINGS: ClassVar[list[BindingType]] = [
        SEARCH,
        Binding("enter", "open", "Its mission", tooltip="Open the mission that found this"),
        Binding("x,delete", "remove", "Remove", tooltip="Take this out of memory"),
        BACK,
    ]

    def __init__(self) -> None:
        super().__init__()
        self.knowledge = Knowledge("Knowledge", "Looking…", id="knowledge")
        self.lessons = LessonList("Lessons", "Each mission leaves up to three here.", id="lessons")
        self.sites = Sites("Sites", "Sites earn a reputation as they are read.", id="sites")
        self.search = SearchField("what Scout has found out", self.knowledge)

    def compose(self) -> ComposeResult:
        yield TitleBar()
        yield Labelled("/ Search", self.search)
        yield Line(id="tabs")
        with Horizontal(id="panes"):
            yield self.knowledge
            yield Vertical(self.lessons, self.sites, id="side", classes="column")
        yield KeyBar()

    def on_mount(self) -> None:
        self.turn_to("knowledge")
        self.reload()

    def reload(self) -> None:
        def look() -> tuple[str, list[Lesson], list[Domain]]:
            memory = self.app.library.memory
            lessons, sites = memory.lessons(), memory.domains()
            return memory.name, lessons, sites

        self.attempt(look, lambda found: self._list(*found), "memory")
        self._find()

    def _list(self, name: str, lessons: list[Lesson], sites: list[Domain]) -> None:
        self.query_one(TitleBar).show(ink("Memory"), ink(name))
        self.lessons.show(lessons)
        self.sites.show(sites)
        self.lessons.border_subtitle = count(len(lessons), "lesson")
        self.sites.border_subtitle = count(len(sites), "site")

    def on_input_changed(self) -> None:
        self.turn_to("knowledge", focus=False)
        self.knowledge.select(0)
        self._find(TYPING_PAUSE)

    def _find(self, delay: float = 0) -> None:
        def show(found: list[Known]) -> None:
            nothing = "Nothing known matches." if words else "Findings worth keeping gather here."
            self.knowledge.empty = ink((nothing, MUTED))
            more = "first " if len(found) == MOST_FINDINGS else ""
            self.knowledge.border_subtitle = more + count(len(found), "finding")
            self.knowledge.show(found)
            self.refresh_bindings()

        words = self.search.value
        self.attempt(
            lambda: self.app.library.memory.knowledge(words, MOST_FINDINGS), show, "find", delay
        )

    def _chosen(self) -> tuple[Kind, str, str] | None:
        """The kind, id and wording of the entry under the cursor."""
        match self.focused.current if isinstance(self.focused, Rows) else None:
            case Known(id, finding):
                return "finding", id, finding.claim
            case Lesson(id, text):
                return "lesson", id, text
            case Domain(site):
                return "domain", site, site
        return None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        chosen = self._chosen()
        return {"remove": bool(chosen), "open": bool(chosen and chosen[0] == "finding")}.get(
            action, True
        )

    def action_open(self) -> None:
        if known := self.knowledge.current:
            self.app.open(known.mission)

    def action_remove(self) -> None:
        if (chosen := self._chosen()) and self.confirm("x", f"removes “{chosen[2]}”"):
            kind, id, _ = chosen
            self.attempt(
                lambda: self.app.library.memory.remove(kind, id), lambda _: self.reload(), id
            )
