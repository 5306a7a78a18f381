"""The Mission screen, which draws a feed of events: live, watched, stored or replayed."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from scout_agent.journal import events as ev
from scout_agent.journal.state import AgentState
from scout_tui.feeds import Feed, Running, Watched
from scout_tui.look import BLANK, MUTED, SIGNS, WARN, dotted, duration, ink, keys
from scout_tui.screens.base import BACK, PanedScreen
from scout_tui.widgets.bars import KeyBar, Line, TitleBar
from scout_tui.widgets.draft import Draft
from scout_tui.widgets.flow import Flow
from scout_tui.widgets.progress import memory_rows, plan_rows, reading_rows, services, telemetry
from scout_tui.widgets.rows import Listing, TextPane
from scout_tui.widgets.trace import Trace
from scout_tui.wording import TOOLS

FRAME_SECONDS = 0.1
BATCH = 500  # events taken in between two looks at the keyboard
STREAMED = (ev.Thought, ev.Drafted, ev.ModelCalled, ev.ToolCalled, ev.ToolReturned)


def has_report(state: AgentState) -> bool:
    """Whether the report, rather than how the mission ended, is the first thing to see."""
    return bool(state.report) and state.status in ("done", "partial")


class MissionScreen(PanedScreen):
    CSS_PATH = "mission.tcss"
    shows_a_mission = True
    PANES = ("trace", "plan", "draft", "sources", "memory")
    ABOUT = "The mission as it unfolds. A loop in the diagram lights up when it is taken."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "report", "Report", tooltip="Read the finished report"),
        Binding("c", "resume", "Resume", tooltip="Go on from where it stopped"),
        Binding("w", "write", "Write now", tooltip="End the research and write from the notes"),
        Binding("enter", "trace_step", "Its trace", tooltip="Show only this step in the trace"),
        BACK,
    ]

    def __init__(self, feed: Feed, keeps_to_trace: bool = False) -> None:
        super().__init__()
        self._keeps_to_trace = keeps_to_trace  # else the draft comes forward when it begins
        self.feed, self.state = feed, AgentState()
        self.trace, self.draft = Trace(), Draft()
        self.plan = Listing("Plan", "The steps appear here.", id="plan")
        self.sources = TextPane("Sources", "Pages appear here as they are read.", id="sources")
        self.memory = TextPane("Memory", id="memory")
        self._last: ev.Event | None = None
        self._changed, self._was_moving, self._concluding = True, feed.is_moving, False

    def compose(self) -> ComposeResult:
        yield TitleBar()
        yield Flow()
        yield Static(id="ending", classes="-absent")
        yield Line(id="tabs")
        with Horizontal(id="panes"):
            yield Vertical(self.plan, self.sources, self.memory, id="side", classes="column")
            yield Vertical(self.trace, self.draft.add_class("-absent"), id="main", classes="column")
        yield Line(id="telemetry")
        yield from self.controls()
        yield KeyBar()

    def shows(self, feed: Feed) -> bool:
        return feed is self.feed

    def controls(self) -> ComposeResult:
        yield from ()

    def on_mount(self) -> None:
        self.turn_to("trace")
        self._clock = self.set_interval(FRAME_SECONDS, self.catch_up)
        if isinstance(self.feed, Watched) and self.feed.is_moving:
            self.app.watch_elsewhere(self.feed)
        self.catch_up()

    def arrange_panes(self) -> None:
        super().arrange_panes()
        if not self.current:
            return
        self.set_present("sources", self.is_solo or self.app.size.height >= 32)
        self._draw_plan()
        self._draw_telemetry()

    def _draw_plan(self) -> None:
        roomy = self.is_solo or self.app.size.height > 50
        self.plan.show(plan_rows(self.state, summarise=roomy))
        if (running := self.state.steps_with("running")) and self.focused is not self.plan:
            self.plan.select(list(self.state.steps).index(running[0].id))

    def catch_up(self) -> None:
        # Asked in this order, a feed that has come to rest has handed over every event.
        moving = self.feed.is_moving
        due = self.feed.due()
        self._changed |= not moving
        has_news = self._take_up_to(due)
        if self.state.events < due:
            self.set_timer(0.001, self.catch_up)
            return
        if not moving and self.feed.is_over and self.state.status == "running":
            self.state.status = "interrupted"
        if has_news or self._changed:
            self.redraw(everything=self._changed)
        self._draw_telemetry()
        self._keep_time(moving)

    def _take_up_to(self, due: int) -> bool:
        """One batch of events, from the start again if a replay has gone back."""
        if due < self.state.events:
            self.state, self._changed = AgentState(), True
            self.trace.clear()
        events = self.feed.events[self.state.events : min(due, self.state.events + BATCH)]
        for event in events:
            self._take(event)
        return bool(events)

    def _keep_time(self, moving: bool) -> None:
        if moving:
            self._clock.resume()
        else:
            self._clock.pause()
        came_to_rest, self._was_moving = self._was_moving and not moving, moving
        if came_to_rest and self.feed.is_over:
            self._concluding = True
            self.on_screen_resume()

    def _take(self, event: ev.Event) -> None:
        self.state.apply(event)
        self.trace.add(event, self.state)
        is_first_word = isinstance(event, ev.Drafted) and not self.draft.items
        self._changed |= is_first_word or not isinstance(event, STREAMED)
        self._last = event

    def redraw(self, everything: bool) -> None:
        state, self._changed = self.state, False
        self.trace.sync()
        self.draft.sync(state)
        if not everything:
            return
        self.query_one(TitleBar).show(ink(state.request.goal), services(state, self.feed.is_demo))
        self.query_one(Flow).show(state, self.draft.awaits_judge)
        self._draw_plan()
        self.sources.show(reading_rows(state))
        self.memory.show(memory_rows(state))
        self.set_present("memory", bool(self.memory.items))
        drafting = bool(state.report or state.draft or state.edits)
        begins = drafting and "draft" not in self.panes and not self._keeps_to_trace
        self.set_present("draft", drafting)
        if begins and self.current == "trace" and self.trace.following:
            self.turn_to("draft")
        self._draw_ending()
        self.refresh_bindings()

    def _draw_ending(self) -> None:
        """How it ended, if not well; until then, any notice that could change the answer."""
        state, banner = self.state, self.query_one("#ending", Static)
        grave = [notice.text for notice in state.notices if notice.changes_answer]
        ended_badly = self.feed.is_over and state.status not in ("done", "running")
        banner.set_class(not (self.feed.error or ended_badly or grave), "-absent")
        if self.feed.error or ended_badly:
            sign, tone = SIGNS[state.status]
            reason = self.app.settings.redact(str(self.feed.error or state.reason))
            head = ink((f"{sign} {state.status.title()}  ", f"bold {tone}"))
            lines = filter(None, (ink(reason), self._ways_on()))
            banner.update(ink(head, ink("\n").join(lines)))
        elif grave:
            banner.update(
                ink(("! This could change the answer  ", f"bold {WARN}"), " ".join(grave))
            )

    def _ways_on(self) -> Content:
        ways = []
        if self._allows("write"):
            ways.append(("w", "write from what you have"))
        if self._allows("resume"):
            ways.append(("c", "resume"))
        if self.state.status == "failed":
            ways.append(("f2", "set-up"))
        return keys(*ways)

    def _draw_telemetry(self) -> None:
        seconds = self.state.usage.seconds + self.feed.quiet()
        figures = telemetry(self.state, seconds, self.app.size.width)
        waiting = self._waiting_for(seconds) if self.feed.is_moving else BLANK
        self.query_one("#telemetry", Line).show(figures, waiting)

    def _waiting_for(self, now: float) -> Content:
        if not isinstance(self.feed, Running):
            return BLANK
        match self._last:
            case ev.Indexing(done, total):
                return ink((f"reading documents, {done:,} of {total:,}", MUTED))
            case ev.ReadingPictures(done, total):
                return ink((f"reading pictures of text, {done:,} of {total:,}", MUTED))
            case ev.Waiting(service):
                return ink((f"waiting for {service}", WARN))
        name, since = "the model", self.state.usage.seconds
        if self.state.plan == "proposed":
            name = "you"
        elif self.trace.calls:
            call, _ = next(iter(self.trace.calls.values()))
            name, since = TOOLS.get(call.tool, call.tool), call.at
        slow = now - since >= 3
        return dotted((f"waiting for {name}", MUTED), duration(now - since)) if slow else BLANK

    def on_screen_resume(self) -> None:
        """A mission that ends leads on to its report, once no dialog is in the way."""
        if self._concluding and self.app.screen is self and has_report(self.state):
            self._concluding = False
            self.action_report()

    def _allows(self, action: str) -> bool:
        return bool(self.check_action(action, ()))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        state, over = self.state, self.feed.is_over
        unfinished = over and state.status not in ("done", "running") and not self.feed.is_demo
        return {
            "report": bool(state.request.parent or (state.report and over)),
            "resume": unfinished,
            "write": unfinished and bool(state.notes) and not state.report,
            "trace_step": self.focused is self.plan,
        }.get(action, True)

    def action_report(self) -> None:
        self.app.show(self.feed, "report")

    def action_resume(self) -> None:
        self.app.resume(self.feed.id)

    def action_write(self) -> None:
        self.app.resume(self.feed.id, wrap_up=True)

    def action_trace_step(self) -> None:
        if isinstance(self.plan.key, int):
            self.trace.filter(self.plan.key)
            self.turn_to("trace")
