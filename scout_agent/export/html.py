"""A report as one HTML file that loads nothing, and the index page of a site of them."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import NamedTuple

from scout_agent.export.captions import Citations
from scout_agent.export.elements import Layout, Text
from scout_agent.export.layout import lay_out
from scout_agent.export.templating import template
from scout_agent.journal.state import AgentState


class IndexEntry(NamedTuple):
    link: str
    title: Text
    facts: list[str]
    text: str  # what a search looks through


class Asset(NamedTuple):
    text: str
    hash: str  # the page's policy names it by this, so nothing else can ever run or load


def to_bytes(state: AgentState, citations: Citations = "full") -> bytes:
    return to_html(lay_out(state)).encode()


def to_html(layout: Layout, home: str = "") -> str:
    return _page("report.html", "citations.js", home=home, **vars(layout))


def to_index(entries: Sequence[IndexEntry]) -> str:
    return _page("index.html", "search.js", entries=entries, language="en", direction="ltr")


def _page(name: str, script: str, **values: object) -> str:
    return template(name).render(values, style=_asset("report.css"), script=_asset(script))


@cache
def _asset(name: str) -> Asset:
    text = (files(__package__) / "templates" / name).read_text(encoding="utf-8")
    return Asset(text, f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}")
