"""The Internet Archive's copy of a page that is gone."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from scout_agent.errors import SourceError
from scout_agent.sources.api import Api, field, text
from scout_agent.sources.network import Network

SNAPSHOT = re.compile(r"https?://([^/]+)/web/((\d{4})(\d\d)(\d\d)\d*)[a-z_]*/(.+)")
# The unguessable part of a sharing link: a UUID, or a long run that is not all letters or digits.
UNGUESSABLE = re.compile(r"[\da-f-]{36}|(?<![a-z\d])(?=\d*[a-z])(?=[a-z]*\d)[a-z\d]{16,}", re.I)


@dataclass(frozen=True)
class Snapshot:
    url: str
    date: str


class Archive:
    def __init__(self, network: Network) -> None:
        self._base = network.settings.archive_url
        self._api = Api("The Internet Archive", network, at_once=3, seconds=15)

    async def find(self, url: str) -> Snapshot:
        """The latest good copy. Raises SourceError if there is none."""
        address = url.partition("#")[0]
        # The service often misses one spelling of an address and finds the other.
        for spelling in (address, address.partition("://")[2]):
            reply = await self._api.json(
                f"{self._base}/wayback/available", params={"url": spelling}
            )
            closest = field(reply, "archived_snapshots", "closest")
            match = SNAPSHOT.fullmatch(text(closest, "url"))
            if match and str(field(closest, "status")) == "200":
                host, stamp, year, month, day, original = match.groups()
                # "id_" asks for the page as it was, without the Archive's banner and links.
                copy = f"{urlsplit(self._base).scheme}://{host}/web/{stamp}id_/{original}"
                return Snapshot(copy, f"{year}-{month}-{day}")
        raise SourceError("the Internet Archive has none")


def may_be_sharing_link(url: str) -> bool:
    parts = urlsplit(url)
    return bool(UNGUESSABLE.search(f"{parts.path}?{parts.query}"))
