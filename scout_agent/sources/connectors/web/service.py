"""What the web search services have in common."""

import re
from collections.abc import Mapping
from html import unescape
from urllib.parse import unquote

from scout_agent.journal.request import MissionRequest
from scout_agent.settings import key_field, variable_for
from scout_agent.sources.addresses import is_on_the_web
from scout_agent.sources.api import Api, Unusable, line, text
from scout_agent.sources.connectors.connector import Connector, Hit
from scout_agent.sources.reader import Reader

HITS = 10
LONGEST_SNIPPET = 300  # characters; a snippet only helps to choose a page, and is never quoted
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class WebSearch(Connector):
    """A value of SCOUT_SEARCH."""

    def __init__(self, reader: Reader, request: MissionRequest) -> None:
        super().__init__(reader)
        self.request, self.settings = request, reader.network.settings

    def with_sites(self, query: str) -> str:
        sites = " OR ".join(f"site:{site}" for site in self.request.sites)
        return f"{query} {sites}".strip()


class SearchApi(WebSearch):
    """A service that answers in JSON."""

    default_url = ""  # SCOUT_SEARCH_URL takes its place
    rate = (0, 0.0)  # calls, seconds; by default no limit

    def __init__(self, reader: Reader, request: MissionRequest) -> None:
        super().__init__(reader, request)
        self.url = self.settings.search_url or self.default_url
        self._key_field = key_field(self.settings.search)
        self.api = Api(self.name, reader.network, rate=self.rate, diagnose=self.diagnose)

    @property
    def key(self) -> str:
        return str(getattr(self.settings, self._key_field).get_secret_value())

    def diagnose(self, status: int, body: str) -> Unusable | None:
        """The error for a refusal that asking again cannot mend."""
        if self.is_out_of_credit(status, body):
            hint = "Add credit, or choose another service with SCOUT_SEARCH."
            return Unusable(f"{self.name} is out of credit (HTTP {status}).", hint)
        if self.refuses_key(status, body):
            hint = f"Check {variable_for(self._key_field)} and its plan."
            return Unusable(f"{self.name} refused its key (HTTP {status}).", hint)
        return None

    def is_out_of_credit(self, status: int, body: str) -> bool:
        return status == 402

    def refuses_key(self, status: int, body: str) -> bool:
        return status in (401, 403)


def hits_of(
    rows: list[object], url: str = "url", snippet: str = "", page: str = "", published: str = ""
) -> list[Hit]:
    """The other arguments name the fields of a row. One with no web address is no result."""
    hits = []
    for row in rows:
        address = line(row, url)
        if address.lower().startswith(("http%3a", "https%3a")):
            address = unquote(address)
        if is_on_the_web(address):
            title, summary = line(row, "title"), line(row, snippet)
            day = iso_date(text(row, published))
            hits.append(Hit(address, title[:300], summary[:LONGEST_SNIPPET], text(row, page), day))
    return hits


def iso_date(stamp: str) -> str:
    """Empty for the likes of "2 days ago", which leave the date to the page itself."""
    match = ISO_DATE.match(stamp)
    return match[0] if match else ""


def without_markup(snippet: str) -> str:
    return line(unescape(re.sub(r"</?[a-z][^<>]*>", "", snippet)))


def without_unset(fields: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value}
