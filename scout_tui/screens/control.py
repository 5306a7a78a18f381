"""The Mission screen with its two sets of controls: over a live mission, and over a replay."""

from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from scout_agent.journal.plan import Step
from scout_agent.journal.state import AgentState
from scout_tui.feeds import Live, Replay
from scout_tui.look import ACCENT, KEY, MUTED, bar, ink, keys
from scout_tui.screens.base import BACK
from scout_tui.screens.dialogs import Prompt
from scout_tui.screens.mission import MissionScreen
from scout_tui.screens.review import PlanReview
from scout_tui.screens.table import TableScreen
from scout_tui.widgets.bars import Line


class LiveScreen(MissionScreen):
    feed: Live
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("s", "steer", "Steer", tooltip="Tell the replanner what to do differently"),
        Binding("x", "skip", "Skip step", tooltip="Leave out the step chosen in the plan"),
        Binding("escape", "stop", "Stop", tooltip="Press twice; the notes are kept"),
        BACK,
    ]

    def redraw(self, everything: bool) -> None:
        super().redraw(everything)
        if self.state.is_table:
            # Unless this is its trace, which lies over the grid, the grid takes this one's place.
            if not any(isinstance(s, TableScreen) for s in self.app.screen_stack):
                self.call_later(self.app.show, self.feed)
            return
        if self.feed.take_review(self.state):
            self.app.bell()
            self.app.push_screen(PlanReview(self.state), self._settle)

    def _settle(self, answer: list[Step] | str | None) -> None:
        if isinstance(answer, str):
            self.feed.mission.replan(answer)
        elif answer:
            self.feed.mission.approve(answer)
        else:
            self.feed.stop()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        live = self.feed.is_moving and not self.feed.stopping
        researching = live and self.state.phase in ("recall", "plan", "research")
        return {
            "steer": researching,
            "skip": researching and bool(self.state.steps),
            "stop": live,
            "write": (bool(self.state.notes) and researching) or super().check_action("write", ()),
        }.get(action, super().check_action(action, parameters))

    def action_steer(self) -> None:
        def steer(text: str) -> None:
            if self.check_action("steer", ()):
                self.feed.mission.steer(text)
            else:
                self.app.warn(f"The research ended before this could steer it: {text}")

        Prompt("Steer", "What should Scout do differently?", "send").ask(steer)

    def action_skip(self) -> None:
        step = self.plan.key
        if self.current != "plan":
            self.turn_to("plan")
            self.flash(ink("Choose the step:  ", keys(("↑↓", "move"), ("x", "skip it"))))
        elif isinstance(step, int) and self.state.steps[step].status in ("pending", "running"):
            self.feed.mission.skip(step)
        else:
            self.flash("Only a step that is waiting or running can be skipped.")

    def action_write(self) -> None:
        if not self.feed.is_moving:
            super().action_write()
        elif self.confirm("w", "ends the research and writes from the notes so far"):
            self.feed.mission.wrap_up()

    def action_stop(self) -> None:
        if self.confirm("esc", "stops the mission; its notes are kept"):
            self.feed.stop()


class Transport(Line):
    LABEL = 16

    def __init__(self, replay: Replay) -> None:
        super().__init__()
        self.replay = replay

    def render(self) -> Content:
        replay = self.replay
        sign = "▶ replay" if replay.is_moving else "■ end" if replay.is_over else "‖ paused"
        label = ink((f"{sign:<9}", KEY), (f"{replay.speed:g}×".ljust(self.LABEL - 9), MUTED))
        return ink(label, bar(replay.share, self.size.width - self.LABEL, ACCENT))

    async def on_click(self, event: events.Click) -> None:
        share = (event.x - 1 - self.LABEL) / (self.size.width - self.LABEL)
        await self.run_action("screen.pause" if share < 0 else f"screen.jump({share})")


class ReplayScreen(MissionScreen):
    feed: Replay
    ABOUT = "A stored mission, played back. The digits 0 to 9 jump to that tenth of it."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "pause", "Pause", tooltip="Or play"),
        Binding("right", "seek(0.1)", "Seek", key_display="←→", priority=True),
        Binding("left", "seek(-0.1)", show=False, priority=True),
        Binding("full_stop", "step(1)", "Step", key_display=",.", tooltip="One event back or on"),
        Binding("comma", "step(-1)", show=False),
        Binding("plus,equals_sign", "speed(1)", "Speed", key_display="-+"),
        Binding("minus", "speed(-1)", show=False),
        *(Binding(str(tenth), f"jump({tenth / 10})", show=False) for tenth in range(10)),
    ]

    def controls(self) -> ComposeResult:
        yield Transport(self.feed)

    def catch_up(self) -> None:
        super().catch_up()
        self.query(Transport).refresh()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action == "report" or super().check_action(action, parameters)

    def action_report(self) -> None:
        """The report is a key away at any point."""
        self.feed.seek(1)
        if AgentState.fold(self.feed.events).report:
            super().action_report()
        else:
            self.catch_up()

    def action_pause(self) -> None:
        self.feed.toggle()
        self.catch_up()

    def action_jump(self, share: float) -> None:
        self.feed.seek(share)
        self.catch_up()

    def action_seek(self, by: float) -> None:
        self.action_jump(self.feed.share + by)

    def action_step(self, by: int) -> None:
        self.feed.step(by)
        self.catch_up()

    def action_speed(self, by: int) -> None:
        self.feed.change_speed(by)
        self.catch_up()
