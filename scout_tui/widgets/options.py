"""The options of a mission, as rows of a form. The rarer ones are folded away."""

from typing import TYPE_CHECKING, ClassVar, TypeVar, cast

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalGroup
from textual.widgets import Static

from scout_agent.errors import UsageError
from scout_tui.look import ACCENT, MUTED, ink
from scout_tui.message import Message
from scout_tui.widgets.fields import Field, Labelled, Options, PathField

if TYPE_CHECKING:
    from scout_agent.journal.request import Depth, MissionRequest, Recent

Number = TypeVar("Number", int, float)
DEPTHS = {depth: depth for depth in ("quick", "standard", "deep")}
PLANS = {"": "start at once", "review": "let me review it"}
READS = {"": "documents only", "web": "the web too"}
PAPERS = {"": "no", "papers": "search scholarly indexes too"}
STRICT = {"": "no", "strict": "leave out what no source confirms"}
RECENCIES = {"": "any time"} | {span: span for span in ("day", "week", "month", "year")}
# By id: the label, the hint, and how a value is summed up while the row is folded away.
FOLDED = {
    "words": ("Length", "as the depth suggests; or a number of words", "{} words"),
    "language": ("Language", "the question's; or Hindi, de, …", "in {}"),
    "cost": ("Budget", "no limit; or the most it may cost", "costing at most {}"),
    "seconds": ("Time", "no limit; or the most seconds it may take", "within {} s"),
}


class Fold(Static, can_focus=True):
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space,right,left", "screen.fold", "Fold or unfold", key_display="space"),
    ]

    async def on_click(self) -> None:
        await self.run_action("screen.fold")


class MissionOptions(VerticalGroup):
    is_unfolded = False

    def compose(self) -> ComposeResult:
        yield Labelled("Depth", Options(DEPTHS, "standard", id="depth"))
        yield Labelled("Plan", Options(PLANS, "", id="review"))
        yield Labelled("Sites", Field("any; or example.org, -not-this.com", id="sites"))
        # Tab goes by position, and a row that has only just appeared is at its group's top.
        with VerticalGroup():
            hint = "none; or files and folders, with commas"
            yield Labelled("Documents", PathField(hint, id="docs"))
            yield Labelled("Read", Options(READS, "", id="web")).add_class("-absent")
        yield Labelled("Papers", Options(PAPERS, "", id="papers"))
        yield Labelled("Strict", Options(STRICT, "", id="strict"))
        with VerticalGroup():
            yield Labelled("More", Fold(id="fold"))
            with VerticalGroup(id="folded", classes="-absent"):
                yield Labelled("Recency", Options(RECENCIES, "", id="recency"))
                for id, (label, hint, _) in FOLDED.items():
                    yield Labelled(label, Field(hint, id=id))

    def on_mount(self) -> None:
        self._sum_up()

    def on_input_changed(self) -> None:
        self.query_one("#web-row").display = bool(self._documents())

    def fold(self) -> None:
        self.is_unfolded = not self.is_unfolded
        self.query_one("#folded").display = self.is_unfolded
        self._sum_up()

    def _sum_up(self) -> None:
        """An option that is set stays in sight when its row is not."""
        given = [how.format(self._text(id)) for id, (_, _, how) in FOLDED.items() if self._text(id)]
        if recency := self._choice("recency"):
            given.insert(0, f"from the last {recency}")
        summary = ink((", ".join(given), ACCENT)) or ink(
            ("recency, length, language, budget", MUTED)
        )
        self.query_one(Fold).update(ink("▾") if self.is_unfolded else ink(("▸ ", MUTED), summary))

    def _text(self, id: str) -> str:
        return self.query_one(f"#{id}", Field).value.strip()

    def _choice(self, id: str) -> str:
        return self.query_one(f"#{id}", Options).value

    def _documents(self) -> list[str]:
        return self.query_one(PathField).paths

    def _number(self, id: str, kind: type[Number]) -> Number | None:
        if not (text := self._text(id)):
            return None
        try:
            return kind(text)
        except ValueError:
            example = "1500" if kind is int else "2.5"
            problem = f"{FOLDED[id][0]} must be a plain number, such as {example}, not {text!r}."
            raise UsageError(problem) from None

    def request(self, message: Message, use_model: bool) -> "MissionRequest":
        from scout_agent.journal.request import MissionRequest

        sites = self._text("sites").replace(",", " ").split()
        return MissionRequest(
            message.text,
            cast("Depth", self._choice("depth")),
            words=self._number("words", int),
            docs=(*self._documents(), *message.docs),
            sources=tuple(message.sources),
            web=bool(self._choice("web")) or message.web,
            sites=tuple(site for site in sites if not site.startswith("-")),
            exclude_sites=tuple(site[1:] for site in sites if site.startswith("-")),
            recent=cast("Recent | None", self._choice("recency") or None),
            language=self._text("language"),
            max_cost=self._number("cost", float),
            max_time=self._number("seconds", float),
            papers=bool(self._choice("papers")),
            strict=bool(self._choice("strict")),
            use_model=use_model,
            review_plan=bool(self._choice("review")),
        )
