"""Which screen shows a mission. A new kind of mission gets its screen here."""

from scout_agent.journal.state import AgentState
from scout_tui.feeds import Feed, Live, Replay
from scout_tui.runner import View
from scout_tui.screens.base import ScoutScreen
from scout_tui.screens.control import LiveScreen, ReplayScreen
from scout_tui.screens.mission import MissionScreen, has_report
from scout_tui.screens.report import ReportScreen
from scout_tui.screens.table import TableScreen, is_table


def screen_for(feed: Feed, view: View) -> ScoutScreen:
    if view == "best" and not isinstance(feed, Replay) and is_table(feed):
        return TableScreen(feed)
    if view == "report" or (view == "best" and _opens_at_its_result(feed)):
        return ReportScreen(feed)
    return _progress_screen(feed)(feed, keeps_to_trace=view == "trace")


def _progress_screen(feed: Feed) -> type[MissionScreen]:
    if isinstance(feed, Replay):
        return ReplayScreen
    if isinstance(feed, Live) and feed.is_moving:
        return LiveScreen
    return MissionScreen


def _opens_at_its_result(feed: Feed) -> bool:
    """A turn runs beneath the report that it is about."""
    if isinstance(feed, Replay):
        return False
    return feed.is_turn or (feed.is_over and has_report(AgentState.fold(feed.events)))
