"""A report as one HTML file that loads nothing, and the index page of a site of them."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from functools import cache
from hashlib import sha256
from typing import NamedTuple

from scout_agent.export.appendix import Appendix
from scout_agent.export.captions import Citations, quotes_by_source
from scout_agent.export.cards import card_of, marked
from scout_agent.export.charts import to_svg
from scout_agent.export.elements import ReportLayout, Text
from scout_agent.export.layout import lay_out
from scout_agent.export.privacy import report_of
from scout_agent.export.templating import asset, template
from scout_agent.journal.state import AgentState
from scout_agent.report.blocks import runs
from scout_agent.report.evidence import Quote
from scout_agent.report.verdicts import VERDICTS


class IndexEntry(NamedTuple):
    link: str
    title: Text
    facts: list[str]
    text: str  # what a search looks through


class Asset(NamedTuple):
    text: str
    hash: str  # the page's policy names it by this, so nothing else can ever run or load


def to_bytes(state: AgentState, citations: Citations = "full") -> bytes:
    layout = lay_out(state, citations)
    return to_html(layout, pictures=_pictures(state) if citations == "full" else {}).encode()


def to_html(
    layout: ReportLayout, home: str = "", pictures: Mapping[Quote, bytes] | None = None
) -> str:
    appendix = Appendix(layout.report, layout.labels, layout.direction)
    has_cards = layout.citations == "full"
    return _page(
        "report.html",
        "citations.js",
        home=home,
        cards=[card_of(statement, appendix) for statement in layout.marked if has_cards],
        pictures={
            appendix.anchor(q): b64encode(png).decode() for q, png in (pictures or {}).items()
        },
        marked_pieces=marked,
        runs=runs,
        signs=VERDICTS,
        svg=to_svg,
        **vars(layout),
    )


def _pictures(state: AgentState) -> dict[Quote, bytes]:
    """The part of the page that each quote was read from, where this machine still has it."""
    cited = quotes_by_source(report_of(state)).values()
    if not (quotes := [q for own in cited for q in own if q.is_ocr and q.source in state.sources]):
        return {}
    from scout_agent.settings import Settings
    from scout_agent.sources.ocr.cache import picture_behind

    cache = Settings.load().cache_dir
    found = {q: picture_behind(state.sources[q.source].url, q, cache) for q in quotes}
    return {quote: png for quote, png in found.items() if png}


def to_index(entries: Sequence[IndexEntry]) -> str:
    return _page("index.html", "search.js", entries=entries, language="en", direction="ltr")


def _page(name: str, script: str, **values: object) -> str:
    return template(name).render(
        values, style=_asset("report.css", "chart.css"), script=_asset(script)
    )


@cache
def _asset(*names: str) -> Asset:
    text = "".join(map(asset, names))
    return Asset(text, f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}")
