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
from scout_tui.screens.base import BACK, Deck
from scout_tui.widgets.chrome import KeyBar, Line, Masthead
from scout_tui.widgets.document import Draft
from scout_tui.widgets.flow import Flow
from scout_tui.widgets.progress import memory_rows, plan_rows, reading_rows, setting, telemetry
from scout_tui.widgets.rows import Listing, Sheet
from scout_tui.widgets.trace import Trace

FRAME_SECONDS = 0.1
BATCH = 500  # events taken in between two looks at the keyboard
STREAMED = (ev.Thought, ev.Drafted, ev.ModelCalled, ev.ToolCalled, ev.ToolReturned)


def has_report(state: AgentState) -> bool:
    """Whether the report, rather than how the mission ended, is the first thing to see."""
    return bool(state.report) and state.status in ("done", "partial")


class MissionScreen(Deck):
    CSS_PATH = "mission.tcss"
    PANES = ("trace", "plan", "draft", "sources", "memory")
    ABOUT = "The mission as it unfolds. A loop in the diagram lights up when it is taken."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "report", "Report", tooltip="Read the finished report"),
        Binding("c", "resume", "Resume", tooltip="Go on from where it stopped"),
        Binding("w", "write", "Write now", tooltip="End the research and write from the notes"),
        Binding("enter", "trace_step", "Its trace", tooltip="Show only this step in the trace"),
        BACK,
    ]

    def __init__(self, feed: Feed) -> None:
        super().__init__()
        self.feed, self.state = feed, AgentState()
        self.trace, self.draft = Trace(), Draft()
        self.plan = Listing("Plan", "The steps appear here.", id="plan")
        self.sources = Sheet("Sources", "Pages appear here as they are read.", id="sources")
        self.memory = Sheet("Memory", id="memory")
        self._tokens: list[int] = []
        self._wait: ev.Indexing | ev.Waiting | None = None
        self._changed, self._was_moving, self._concluding = True, feed.is_moving, False

    def compose(self) -> ComposeResult:
        yield Masthead()
        yield Flow()
        yield Static(id="ending", classes="-absent")
        yield Line(id="tabs")
        with Horizontal(id="panes"):
            yield Vertical(self.plan, self.sources, self.memory, id="side", classes="column")
            yield Vertical(self.trace, self.draft.add_class("-absent"), id="main", classes="column")
        yield Line(id="telemetry")
        yield from self.controls()
        yield KeyBar()

    def controls(self) -> ComposeResult:
        yield from ()

    def on_mount(self) -> None:
        self.turn_to("trace")
        self._clock = self.set_interval(FRAME_SECONDS, self.catch_up)
        if isinstance(self.feed, Watched) and self.feed.is_moving:
            self.run_worker(self.feed.follow(self.app.library))
        self.catch_up()

    def arrange_panes(self) -> None:
        super().arrange_panes()
        self.set_present("sources", self.has_class("-solo") or self.app.size.height >= 32)
        self._draw_plan()
        self._draw_telemetry()

    def _draw_plan(self) -> None:
        roomy = self.has_class("-solo") or self.app.size.height > 50
        self.plan.show(plan_rows(self.state, summarise=roomy))
        if (running := self.state.steps_with("running")) and self.focused is not self.plan:
            self.plan.select(list(self.state.steps).index(running[0].id))

    def catch_up(self) -> None:
        # Asked in this order, a feed that has come to rest has handed over every event.
        moving = self.feed.is_moving
        due = self.feed.due()
        if due < self.state.events:
            self.state, self._tokens, self._changed = AgentState(), [], True
            self.trace.clear()
        events = self.feed.events[self.state.events : min(due, self.state.events + BATCH)]
        for event in events:
            self._take(event)
        if self.state.events < due:
            self.set_timer(0.001, self.catch_up)
            return
        if not moving and self.feed.is_over and self.state.status == "running":
            self.state.status = "interrupted"
        if events or self._changed or not moving:
            self.redraw(everything=self._changed or not moving)
        self._draw_telemetry()
        (self._clock.resume if moving else self._clock.pause)()
        came_to_rest, self._was_moving = self._was_moving and not moving, moving
        if came_to_rest and self.feed.is_over:
            self._concluding = True
            if isinstance(self.feed, Watched):
                self.app.announce(self.feed)
            self.on_screen_resume()

    def _take(self, event: ev.Event) -> None:
        self.state.apply(event)
        self.trace.add(event, self.state)
        self._changed |= not isinstance(event, STREAMED)
        self._wait = event if isinstance(event, ev.Indexing | ev.Waiting) else None
        if isinstance(event, ev.ModelCalled):
            self._tokens.append(event.input_tokens + event.output_tokens)

    def redraw(self, everything: bool) -> None:
        state, self._changed = self.state, False
        self.trace.sync()
        self.draft.sync(state)
        if not everything:
            return
        self.query_one(Masthead).show(ink(state.request.goal), setting(state, self.feed.is_demo))
        self.query_one(Flow).show(state)
        self._draw_plan()
        self.sources.show(reading_rows(state))
        self.memory.show(memory_rows(state))
        self.set_present("memory", bool(self.memory.items))
        drafting = bool(state.report or (state.outline and state.outline.sections))
        begins = drafting and "draft" not in self.panes
        self.set_present("draft", drafting)
        if begins and self.current == "trace" and self.trace.following:
            self.turn_to("draft")
        self._draw_ending()
        self.refresh_bindings()

    def _draw_ending(self) -> None:
        state, banner = self.state, self.query_one("#ending", Static)
        troubled = self.feed.error or (
            self.feed.is_over and state.status not in ("done", "running")
        )
        banner.set_class(not troubled, "-absent")
        if troubled:
            sign, tone = SIGNS[state.status]
            reason = self.app.settings.redact(str(self.feed.error or state.reason))
            ways = [("w", "write from what you have")] * self._allows("write")
            ways += [("c", "resume")] * self._allows("resume")
            ways += [("f2", "set-up")] * (state.status == "failed")
            head = (f"{sign} {state.status.title()}  ", f"bold {tone}")
            banner.update(ink(head, reason, "\n" if reason and ways else "", keys(*ways)))

    def _draw_telemetry(self) -> None:
        seconds = self.state.usage.seconds + self.feed.quiet()
        figures = telemetry(self.state, seconds, self._tokens, self.app.size.width)
        waiting = self._waiting_for(seconds) if self.feed.is_moving else BLANK
        self.query_one("#telemetry", Line).show(figures, waiting)

    def _waiting_for(self, now: float) -> Content:
        if not isinstance(self.feed, Running):
            return BLANK
        match self._wait:
            case ev.Indexing(done, total):
                return ink((f"reading documents, {done:,} of {total:,}", MUTED))
            case ev.Waiting(service):
                return ink((f"waiting for {service}", WARN))
        call = next(iter(self.trace.calls.values()), None)
        name, since = (call.tag, call.at) if call else ("the model", self.state.usage.seconds)
        name = "you" if self.state.plan == "proposed" else name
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
            "report": bool(state.report) and over,
            "resume": unfinished,
            "write": unfinished and bool(state.notes) and not state.report,
            "trace_step": self.focused is self.plan,
        }.get(action, True)

    def action_report(self) -> None:
        from scout_tui.screens.report import ReportScreen

        self.app.switch_screen(ReportScreen(self.feed, self.state))

    def action_resume(self) -> None:
        self.app.resume(self.feed.id)

    def action_write(self) -> None:
        self.app.resume(self.feed.id, wrap_up=True)

    def action_trace_step(self) -> None:
        if isinstance(self.plan.key, int):
            self.trace.filter(self.plan.key)
            self.turn_to("trace")
