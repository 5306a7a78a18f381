"""The Lister finds a table's rows in passages."""

from collections.abc import Sequence
from textwrap import shorten

from scout_agent.journal.state import AgentState
from scout_agent.llm.client import Model
from scout_agent.llm.parsing import Shape
from scout_agent.llm.request import Request
from scout_agent.roles.excerpts import Excerpts
from scout_agent.roles.prompting import fitted
from scout_agent.roles.tabulator import typed_words

CHARS_OF_NAMES = 3000


class Listed(Shape):
    name: str
    passage: str = ""
    also: list[str] = []


class ListedRows(Shape):
    rows: list[Listed]
    queries: list[str] = []


async def list_rows(
    state: AgentState, model: Model, each: str, found: Sequence[str], excerpts: Excerpts
) -> ListedRows:
    names = shorten("; ".join(found), CHARS_OF_NAMES, placeholder=" and more")
    messages = fitted(
        "lister",
        "passages",
        excerpts.text,
        goal=typed_words(state),
        each=each,
        found=f"Already found: {names}\n" if found else "",
    )
    return await model.ask_for(ListedRows, Request("lister", messages))
