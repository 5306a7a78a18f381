"""Short ways for a test to use the model client."""

from contextlib import asynccontextmanager

from scout_agent.journal import events as ev
from scout_agent.llm.client import Model
from scout_agent.llm.request import Request
from scout_agent.settings import Settings

TOOL = {"type": "function", "function": {"name": "f", "parameters": {"type": "object"}}}


def prompt(text="Hello"):
    return [{"role": "system", "content": "Be brief."}, {"role": "user", "content": text}]


def request(text="Hello", role="other", **more):
    return Request(role, prompt(text), **more)


def filling(line="a passage of text\n"):
    """A request whose prompt takes most of the room that it is given."""
    return Request("other", lambda room: prompt(line * (room * 3 // len(line))))


@asynccontextmanager
async def client(**settings):
    """A Model, with what it has emitted in `events`."""
    events = []
    async with Model(Settings.load(**settings), events.append) as model:
        model.events = events
        yield model


async def ask(asked=None, watch=None, **settings):
    async with client(**settings) as model:
        return await model.ask(asked or request(), watch), model.events


def notices(events):
    return [event.text for event in events if isinstance(event, ev.Noticed)]


def calls_in(events):
    return [event for event in events if isinstance(event, ev.ModelCalled)]
