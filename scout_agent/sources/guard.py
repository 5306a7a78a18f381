"""Which addresses may be read: none on a private network unless allowed, none off a site list."""

import ipaddress
import re
import socket
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from scout_agent.errors import SourceError
from scout_agent.pacing import in_thread
from scout_agent.sources.addresses import is_on_the_web

# `is_global` passes these, although they can wrap a private IPv4 address.
WRAPPERS = [ipaddress.ip_network(n) for n in ("64:ff9b::/32", "2002::/16", "::/96", "fec0::/10")]
# Endings that only a private network's name server knows.
PRIVATE_NAME = re.compile(
    r".*\b(arpa|corp|home|internal|intra(net)?|lan|local(domain|host)?|onion|private|svc|test)"
)


class Refused(SourceError):
    """Scout's own rules forbid the address; that says nothing about the site."""


class Gone(SourceError):
    """The page or its host is gone, as against refusing or failing."""


class AddressGuard:
    def __init__(self, allowed: str = "") -> None:
        self.names = {entry.strip().lower() for entry in allowed.split(",")} - {""}
        self.networks = []
        for entry in self.names:
            with suppress(ValueError):
                self.networks.append(ipaddress.ip_network(entry, strict=False))

    def permits(self, host: str, address: str) -> bool:
        ip = ipaddress.ip_address(address)
        ip = getattr(ip, "ipv4_mapped", None) or ip
        if host.lower() in self.names or any(ip in network for network in self.networks):
            return True
        return ip.is_global and not ip.is_multicast and not any(ip in net for net in WRAPPERS)

    async def resolve(self, host: str) -> list[str]:
        """The host's addresses, all of them vetted. Raises OSError if it has none."""
        found = await in_thread(socket.getaddrinfo, host, None, 0, socket.SOCK_STREAM)
        addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
        if not all(self.permits(host, address) for address in addresses):
            raise Refused(f"{host} is a private address; SCOUT_ALLOW_HOSTS can allow it")
        return addresses

    async def is_private(self, host: str) -> bool:
        """Allowed or not. A name with no address, as when a VPN is down, is judged by its look."""
        if host in self.names or PRIVATE_NAME.fullmatch(host):
            return True
        try:
            await AddressGuard().resolve(host)
        except Refused:
            return True
        except OSError:
            return "." not in host
        return False


@dataclass(frozen=True)
class SiteFilter:
    """`--site` and `--exclude-site`: a domain stands for its subdomains too."""

    only: tuple[str, ...] = ()
    never: tuple[str, ...] = ()

    def permits(self, url: str) -> bool:
        host = domain_of(url) if is_on_the_web(url) else ""

        def among(domains: tuple[str, ...]) -> bool:
            return any(f".{host}".endswith(f".{domain}") for domain in domains)

        return bool(host) and not among(self.never) and (among(self.only) or not self.only)


ANY_SITE = SiteFilter()


def domain_of(text: str) -> str:
    """The site in an address or in a domain as people type it; empty if there is none."""
    return host_of(text).removeprefix("www.")


def host_of(text: str) -> str:
    text = text.strip()
    try:
        host = urlsplit(text if "//" in text else f"//{text}").hostname or ""
        return host.lstrip("*.").rstrip(".").encode("idna").decode()
    except ValueError:
        return ""
