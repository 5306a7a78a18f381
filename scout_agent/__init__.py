"""Scout's agent: a question in, a cited report out."""

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scout_agent.journal.events import Event
    from scout_agent.mission import Mission
    from scout_agent.settings import Settings


def research(goal: str, settings: "Settings | None" = None, **options: Any) -> dict[str, Any]:
    """Run a mission and return what `scout run --json` prints. `options` are fields of Brief."""
    import asyncio

    from scout_agent.export.data import to_data

    return to_data(asyncio.run(_start(goal, settings, options).run()))


def events(goal: str, settings: "Settings | None" = None, **options: Any) -> "AsyncIterator[Event]":
    """Run a mission, yielding each event as it happens."""
    return _start(goal, settings, options).events()


def _start(goal: str, settings: "Settings | None", options: dict[str, Any]) -> "Mission":
    from scout_agent.journal.brief import Brief
    from scout_agent.mission import Mission
    from scout_agent.settings import Settings

    return Mission.start(Brief(goal, **options), settings or Settings.load())
